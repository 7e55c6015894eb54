title: Rows that arrive late
skill: Late-arriving data
habit: No window, or one too short
data: {days: 16, faults: [late_row]}
task: |
  Some tills are offline for days. Their orders turn up in a later file, with the time at which they were placed: up to ten days before that file's day.

  The starter looks back three days from the mark. Lose no order, and stage nothing that is over 14 days old.
hints:
  - Compare a row's `updated_at` with its file's `modified_at` to see how late rows come. `--query` runs any `SELECT`.
  - Widen the window to `INTERVAL 11 DAY`. Leave the mark itself alone; it must never move back.
takeaway: |
  A window is a bet on how late rows come, and every run pays for its width. A row beyond it vanishes uncounted. The lesson file-ledger removes the bet.
setup: |
  @time-control
load: |
  -- Stage the new rows, and a window before the mark.
  CREATE OR REPLACE TABLE stage AS
  SELECT * FROM landing
  < WHERE updated_at >= (SELECT mark FROM control) - INTERVAL 3 DAY;
  > WHERE updated_at >= (SELECT mark FROM control) - INTERVAL 11 DAY;

  @merge

  @move-mark
checks: |
  SELECT concat('The load is not incremental: stage holds ', count(*), ' rows that are over 14 days old.')
  FROM stage WHERE updated_at < TIMESTAMP '${run_start}' - INTERVAL 14 DAY HAVING count(*) > 0;
