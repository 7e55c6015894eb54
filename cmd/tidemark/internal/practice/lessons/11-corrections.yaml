title: A file that replaces an earlier one
skill: Full and incremental loads
habit: Upsert only
data: {days: 6, faults: [correction], deletes: true, rows: 80}
task: |
  The sender finds mistakes in a file, and sends it again under the same name. Some rows have changed, and some are gone: they should never have been sent.

  The table must be what a full load of the folder would give. If a row that is gone had updated an order, the order goes back to its earlier version. The empty table `history` is yours to use.
hints:
  - No staged row says that an order was dropped. You have to know what the file held before, so append every staged row to `history`.
  - The orders to decide again are all those that `history` has under a staged file's name, in any version.
  - For each of them take the newest row of `history` whose `file` and `checksum` are still in `files`. Use a `LEFT JOIN`, and delete the order if there is none.
takeaway: |
  An upsert cannot see what is absent. Keep the rows of each file, and work out a key's winner again whenever one of its files changes. This is how tidemark load works.
setup: |
  @ledger

  @history
load: |
  @stage-new-files

  < -- Apply the newest staged row of each order.
  < MERGE INTO orders t
  < @newest-in-stage
  < WHEN MATCHED AND s.updated_at >= t.updated_at AND s.op = 'D' THEN DELETE
  < WHEN MATCHED AND s.updated_at >= t.updated_at THEN
  <   @update-with-op
  < WHEN NOT MATCHED AND s.op <> 'D' THEN
  <   @insert-with-op
  > -- Keep the rows of this version of each file.
  > INSERT INTO history
  > SELECT file, checksum, line, order_id, updated_at, customer, amount, op FROM stage;
  >
  > @merge-from-history

  @note-files
checks: |
  @check-nothing-new
