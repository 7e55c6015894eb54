title: File times that lie
skill: Missing and duplicate data
habit: Trusting a file's time
data: {days: 6, faults: [old_mtime, "kind:resend"]}
task: |
  A new file is copied from another server, and keeps a time from weeks ago. An old file is uploaded again, and gets today's.

  Stop asking when a file was modified, and ask whether you have loaded it. The empty table `ledger` is there for that, and each row of `landing` has its file's `checksum`. A run with nothing new must stage nothing.
hints:
  - Stage the rows whose `file` and `checksum` are not in `ledger`, with `NOT EXISTS`.
  - In place of saving the time, `MERGE` the distinct `file` and `checksum` of `stage` into `ledger`.
takeaway: |
  A ledger of files needs no clock and no window. It takes every row of a new file, so ties, late rows and future dates stop mattering too.
setup: |
  @time-control

  @ledger
load: |
  < @stage-modified-files
  > @stage-new-files

  @merge

  < @save-run-start
  > @note-files
checks: |
  @check-nothing-new
