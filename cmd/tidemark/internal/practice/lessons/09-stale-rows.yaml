title: An old version after a new one
skill: Late-arriving data
habit: MERGE updates whatever matches
data: {seed: 1, days: 6, faults: [stale_row]}
task: |
  A queue at the sender retries a message a day late. So an older version of an order arrives after the newer one is in your table.

  The table must hold each order's newest version, whatever the order of arrival.
hints:
  - "`row_number()` picks the newest row in this batch. Nothing compares it with the row in the table."
  - Give `WHEN MATCHED` a condition on `s.updated_at` and `t.updated_at`.
takeaway: |
  The last row to arrive need not be the newest. Let a column from the source decide, in the batch and against the table.
setup: |
  @ledger
load: |
  @stage-new-files

  -- Apply the newest staged row of each order.
  MERGE INTO orders t
  @newest-in-stage
  < WHEN MATCHED THEN
  > WHEN MATCHED AND s.updated_at >= t.updated_at THEN
    @update
  WHEN NOT MATCHED THEN
    @insert

  @note-files
checks: |
  @check-nothing-new
