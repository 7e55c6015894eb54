"""What a run did to one source."""

import sys
from dataclasses import dataclass
from datetime import datetime

from .delivery import Outcome

_MOST_WARNINGS = 50


@dataclass
class Report:
    source: str
    run_id: str
    started_at: datetime
    status: str = "done"
    """done, held, refused or failed."""
    error: str | None = None
    files_read: int = 0
    files_unchanged: int = 0
    files_held: int = 0
    files_waiting: int = 0
    """Files in a folder that has no ready_file yet."""
    rows_read: int = 0
    rows_rejected: int = 0
    rows_skipped: int = 0
    rows_merged: int = 0
    inserted: int = 0
    updated: int = 0
    deleted: int = 0
    watermark: str | None = None
    last_watermark: str = ""
    """The watermark, or a value below any row's: what a Dataflow can filter on."""
    seconds: float = 0.0
    attempts: int = 0
    warnings: int = 0

    def __str__(self) -> str:
        return (
            f"{self.source}: {self.status} in {self.seconds:.1f} s; files: {self.files_read} read, "
            f"{self.files_unchanged} unchanged, {self.files_held} held"
            + (f", {self.files_waiting} waiting for ready_file" if self.files_waiting else "")
            + f"; rows: {self.inserted} inserted, {self.updated} updated, {self.deleted} deleted, "
            f"{self.rows_rejected} rejected"
            + (f", {self.rows_merged} merged" if self.rows_merged else "")
        )

    def warn(self, message: str) -> None:
        self.warnings += 1
        if self.warnings <= _MOST_WARNINGS:
            print(f"{self.source}: {message}", file=sys.stderr)

    def count(self, files: list[Outcome]) -> None:
        """Adds the files of a commit. A run that must repeat its later steps sees them again, as unchanged."""
        held = [f"{file.file} is held: {file.held}" for file in files if file.held]
        self.status, self.error = ("held", "\n".join(held[:_MOST_WARNINGS])) if held else ("done", None)
        self.files_held = len(held)
        for file in files:
            if file.applies:
                self._count_applied(file)
        self.files_unchanged = max(len(files) - self.files_held - self.files_read, 0)

    def _count_applied(self, file: Outcome) -> None:
        self.files_read += 1
        self.rows_read += file.accepted + file.rejected + file.skipped + file.footers
        self.rows_rejected += file.rejected
        self.rows_skipped += file.skipped + file.footers
        self.rows_merged += file.merged
        for notice in file.notices:
            self.warn(f"{file.file}: {notice}")
        if file.rejected:
            self.warn(f"{file.file}: {file.rejected} rejected; the first is on {file.first_reject}")
