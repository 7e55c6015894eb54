title: Deletes that stay deleted
skill: Late-arriving data
habit: Deletes leave no trace
data: {days: 6, faults: [late_after_delete], deletes: true}
task: |
  The feed now has a column `op`: `I` for an insert, `U` for an update and `D` for a delete. Sometimes an old update arrives after its order was deleted.

  A deleted order must stay out of the table, unless a newer row brings it back. The empty table `tombstones` is yours to use.
hints:
  - Once the row is gone, the late update looks like a new order. Remember each delete, with its time.
  - Insert the staged deletes into `tombstones`. In the `USING`, leave out rows that are older than a tombstone of their order.
takeaway: |
  A delete is a version like any other, and has to be remembered for as long as an older row may still come.
setup: |
  @ledger

  -- Empty, for you to use.
  CREATE OR REPLACE TABLE tombstones (order_id BIGINT, deleted_at TIMESTAMP);
load: |
  @stage-new-files

  > -- Remember the deletes.
  > INSERT INTO tombstones SELECT order_id, updated_at FROM stage WHERE op = 'D';
  >
  -- Apply the newest staged row of each order.
  MERGE INTO orders t
  USING (
    SELECT * FROM (
      SELECT *, row_number() OVER (PARTITION BY order_id ORDER BY updated_at DESC) AS n FROM stage
    ) r
    WHERE n = 1
  >     AND NOT EXISTS (SELECT 1 FROM tombstones x WHERE x.order_id = r.order_id AND x.deleted_at > r.updated_at)
  ) s ON t.order_id = s.order_id
  WHEN MATCHED AND s.updated_at >= t.updated_at AND s.op = 'D' THEN DELETE
  WHEN MATCHED AND s.updated_at >= t.updated_at THEN
    @update-with-op
  WHEN NOT MATCHED AND s.op <> 'D' THEN
    @insert-with-op

  @note-files
checks: |
  @check-nothing-new
