"""Holds a readable file that is more likely a mistake than a delivery."""

from collections.abc import Callable
from itertools import pairwise

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from .delivery import Delivery, Outcome
from .history import History
from .ledger import Ledger
from .manifest import Source
from .order import file_order
from .reader import too_many_rejected

_VALID = "kind IN ('row', 'delete')"


def hold_mostly_rejected(source: Source, delivery: Delivery) -> None:
    for file in delivery.applied:
        rows = file.accepted + file.rejected + file.skipped
        if too_many_rejected(source, file.rejected, rows):
            file.held = (
                f"{file.rejected} of {rows} rows are rejected, more than max_rejected "
                f"({100 * source.max_rejected:g}%) allows; the first is on {file.first_reject}"
            )


def hold_shrunken_rewrites(source: Source, delivery: Delivery, ledger: Ledger, history: History) -> None:
    """One name overwritten with each day's changes would otherwise lose the earlier days."""
    rewritten = {f.file: f for f in delivery.applied if ledger.entry(f.file).digest not in (None, f.digest)}
    if not rewritten:
        return
    columns = ["file", *source.stored(source.key)]
    old = history.rows([version for path in rewritten for version in ledger.entry(path).versions]).select(*columns)
    new = old.limit(0) if delivery.records is None else delivery.records.where(_VALID).select(*columns)
    counts = _compare(old, new).groupBy("file").agg(F.count("*").alias("had"), F.count("lost").alias("lost"))
    for row in counts.collect():
        if 2 * row.lost > row.had:
            rewritten[row.file].held = (
                f"its new version drops {row.lost} of its {row.had} keys; set rewrites: replace if it corrects "
                "the old one, or rewrites: append if each version brings only changes"
            )


def hold_shrunken_snapshots(source: Source, delivery: Delivery, ledger: Ledger, history: History) -> None:
    """Compares each snapshot that would become the last with the last applied one, as runs of one file each would."""
    key = source.stored(source.key)
    last = ledger.last_file()
    stored = history.rows(ledger.counting()).where("NOT is_delete").select(*key)

    def keys_of(file: Outcome) -> DataFrame:
        if delivery.records is None:
            return stored.limit(0)
        return delivery.records.where((F.col("file") == file.file) & (F.col("kind") == "row")).select(*key)

    files = sorted(delivery.applied, key=lambda file: file_order(file.file))
    if last is None:
        _hold_parts(files, keys_of)
        return
    table = stored
    for file in files:
        if file_order(file.file) < file_order(last.file):
            continue
        if last.digest != file.digest:
            had, lost = _count_lost(table, keys_of(file))
            if 2 * lost > had:
                file.held = f"it would delete {lost} of the table's {had} rows; set rewrites: replace to allow that"
                continue
        table = keys_of(file)


def _hold_parts(files: list[Outcome], keys_of: Callable[[Outcome], DataFrame]) -> None:
    """A first run may find snapshots that lie months apart, so it holds only what looks like a part of one."""
    for before, file in reversed(list(pairwise(files))):
        had, lost = _count_lost(keys_of(before), keys_of(file))
        if had and lost == had:
            problem = f"it shares no key with {before.file}"
        elif 2 * file.accepted < before.accepted:
            problem = f"it has {file.accepted} rows, and {before.file} has {before.accepted}"
        else:
            return
        file.held = f"{problem}; set rewrites: replace if it is the whole table, or remove snapshot if it is a part"


def release_superseded(delivery: Delivery, ledger: Ledger) -> None:
    """Only the last snapshot counts, so a bad one before it keeps no row from the table."""
    stored = [path for path, entry in ledger.entries.items() if entry.versions and path not in delivery.forget]
    last = max(map(file_order, stored + [file.file for file in delivery.applied]), default=b"")
    delivery.superseded = [file for file in delivery.outcomes if file.held and file_order(file.file) < last]
    released = {file.file for file in delivery.superseded}
    delivery.outcomes = [file for file in delivery.outcomes if file.file not in released]


def _count_lost(old: DataFrame, new: DataFrame) -> tuple[int, int]:
    """Returns how many distinct rows are old, and how many of those the new ones lack."""
    had, lost = _compare(old, new).agg(F.count("*"), F.count("lost")).collect()[0]
    return had, lost


def _compare(old: DataFrame, new: DataFrame) -> DataFrame:
    """Returns the distinct old rows, with a column `lost` that is not NULL if the new ones lack the row."""
    both = old.withColumn("is_new", F.lit(False)).unionByName(new.withColumn("is_new", F.lit(True)))
    seen = both.groupBy(*old.columns).agg(F.min("is_new").alias("only_new"), F.max("is_new").alias("kept"))
    return seen.where("NOT only_new").withColumn("lost", F.when(~F.col("kept"), True))
