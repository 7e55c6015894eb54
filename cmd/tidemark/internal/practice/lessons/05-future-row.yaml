title: One row from the future
skill: Diagnosing errors
habit: The mark is MAX(column)
data: {days: 6, faults: [future_row]}
task: |
  The load worked for a few nights. It still ends without an error, but the table has stopped growing.

  Find out why, and mend it. Every row delivered belongs in the table, even one with an odd date.
hints:
  - 'Look at the mark with `--query "SELECT * FROM control"`.'
  - Load the odd row, but do not let it move the mark. Take the maximum only of rows dated up to `TIMESTAMP '${run_start}'`.
takeaway: |
  The mark comes from data that somebody else typed. Cap it at the run's start, and watch it: a run can succeed and load nothing.
setup: |
  @time-control
load: |
  @stage-from-mark

  @merge

  -- Move the mark.
  MERGE INTO control c
  USING (
    SELECT max(updated_at) AS newest FROM stage
  >   WHERE updated_at <= TIMESTAMP '${run_start}'
  ) s ON c.source = 'orders'
  WHEN MATCHED AND s.newest > c.mark THEN UPDATE SET mark = s.newest;
checks: |
  @check-recent
