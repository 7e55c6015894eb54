title: A file lands during the run
skill: Incremental loads of files
habit: The mark is the clock at the run's end
data: {days: 7, faults: [mid_run_file, late_file]}
task: |
  This load picks files, not rows, as a Data Factory pipeline does with Get Metadata and `lastModified`. It lists the folder when it starts, works for ten minutes, and saves the time as its mark.

  One night the sender is slow, and the file lands during those ten minutes. Load that file too.
hints:
  - The mark claims that every file up to that time is loaded. Up to what time has the run looked?
  - Save `${run_start}`, taken before the folder is listed. The newest `modified_at` staged would also do.
takeaway: |
  A mark may only claim what the run has seen. In a pipeline, take the time once, before listing, and save that value.
setup: |
  @time-control
load: |
  @stage-modified-files

  @merge

  -- Save the time of this run.
  < UPDATE control SET mark = TIMESTAMP '${run_end}';
  > UPDATE control SET mark = TIMESTAMP '${run_start}';
checks: |
  @check-recent
