"""Rows of one file, or of one member of a zip, with equal key and sequence_by, of which the later line wins."""

from pyspark.sql import functions as F

from .delivery import Delivery
from .manifest import Source


def judge(source: Source, delivery: Delivery) -> None:
    """Counts the rows that lose. If one differs from its winner, `duplicate_keys` says what becomes of the file."""
    files = {file.file: file for file in delivery.applied if file.accepted > 1}
    if delivery.records is None or not files:
        return
    cells = F.struct("kind", *(column.stored for column in source.columns)).alias("cells")
    rows = delivery.records.where(F.col("kind").isin("row", "delete"))
    ties = rows.groupBy("file", "member", *source.stored(source.key + source.sequence_by)).agg(
        (F.count("*") - 1).alias("losers"),
        F.max(F.struct("line", cells)).alias("winner"),
        F.min(F.struct(cells, "line")).alias("least"),
        F.max(F.struct(cells, "line")).alias("greatest"),
    )
    # If any row differs from the winner, then the least or the greatest does.
    loser = F.coalesce(
        *(F.when(F.col(f"{end}.cells") != F.col("winner.cells"), F.col(f"{end}.line")) for end in ("least", "greatest"))
    )
    pair = F.when(loser.isNotNull(), F.array("member", loser, "winner.line"))
    totals = ties.where("losers > 0").groupBy("file").agg(F.sum("losers").alias("merged"), F.min(pair).alias("pair"))
    for row in totals.where(F.col("file").isin(*files)).collect():
        file = files[row.file]
        file.merged = row.merged
        if row.pair is None or source.duplicate_keys == "last":
            continue
        identity = "key and sequence_by" if source.sequence_by else "key"
        member, earlier, later = row.pair
        clash = f"lines {earlier} and {file.locate(member, later)} differ, but have the same {identity}"
        if source.duplicate_keys == "hold":
            file.held = f"{clash}, and duplicate_keys is hold; correct the file, or add a column to the key"
        else:
            file.notices = (
                *file.notices,
                f"{clash}, so only the later is kept; add a column to the key, or set duplicate_keys to last or hold",
            )
