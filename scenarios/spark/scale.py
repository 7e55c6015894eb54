"""Measures how the notebook's time grows with size, on a local cluster of two executor processes.

    python scenarios/spark/scale.py [ROWS ...]

For each size it times a first load of the example's transactions, a day of 200,000 inserts
and 5,000 updates on top of it, and a run with nothing to do. It checks each result.
It needs Go, to generate the notebook.
CPU seconds cover the driver, the executors and their Python workers, and need Linux's /proc.
"""

import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]
SIZES = [500_000, 1_000_000, 2_500_000, 5_000_000]
FILE_ROWS, INSERTS, UPDATES = 100_000, 200_000, 5_000
CLUSTER = {
    "spark.master": "local-cluster[2,1,4096]",
    "spark.executor.memory": "4g",
    # The driver could not hold the rows, even if it were sent them.
    "spark.driver.memory": "1g",
    "spark.driver.maxResultSize": "16m",
}


def deliver(folder: Path, name: str, ids: Iterable[int], day: int) -> None:
    """Writes a file in which each row's amount is its day."""
    with (folder / f"{name}.csv").open("w") as file:
        file.write("transaction_id,transaction_date,updated_at,amount,customer,op\n")
        for i in ids:
            clock = f"{i // 3600 % 24:02}:{i // 60 % 60:02}:{i % 60:02}Z"
            file.write(f"{i},2025-07-01T{clock},2025-07-{day:02}T{clock},{day}.00,Customer {i * 7919 % 100_003},I\n")


def deliver_range(folder: Path, first: int, end: int, day: int) -> None:
    for start in range(first, end, FILE_ROWS):
        deliver(folder, f"{day}-{start}", range(start, min(start + FILE_ROWS, end)), day)


def cpu_seconds() -> float:
    """Sums this process and its descendants, living or reaped."""
    stats = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            stats[path.parent.name] = path.read_text().rpartition(")")[2].split()
    family = [str(os.getpid())]
    for pid in family:
        family += [child for child, stat in stats.items() if stat[1] == pid]
    return sum(int(ticks) for pid in family for ticks in stats[pid][11:15]) / os.sysconf("SC_CLK_TCK")


def timed_run(local: dict[str, Any], landing: Path, inserted: int, updated: int) -> str:
    start, cpu = time.monotonic(), cpu_seconds()
    with redirect_stdout(sys.stderr):
        parameters = {"landing": str(landing), "sources": "transactions"}
        report = json.loads(local["run_notebook"](local["HERE"] / "tidemark_load.ipynb", parameters))["transactions"]
    if (report["inserted"], report["updated"]) != (inserted, updated):
        sys.exit(f"expected {inserted} inserts and {updated} updates: {report}")
    return f"{time.monotonic() - start:.0f} s, {cpu_seconds() - cpu:.0f} CPU s"


def measure(local: dict[str, Any], spark: Any, landing: Path, rows: int) -> str:
    folder = landing / "transactions"
    folder.mkdir(parents=True)
    spark.sql(f"CREATE SCHEMA {landing.name}")
    spark.catalog.setCurrentDatabase(landing.name)
    deliver_range(folder, 0, rows, 1)
    first = timed_run(local, landing, rows, 0)
    deliver_range(folder, rows, rows + INSERTS, 2)
    deliver(folder, "2-updates", range(0, rows, rows // UPDATES)[:UPDATES], 2)
    day, idle = timed_run(local, landing, INSERTS, UPDATES), timed_run(local, landing, 0, 0)
    found = tuple(spark.sql("SELECT count(DISTINCT transaction_id), sum(amount) FROM transactions").first())
    if found != (rows + INSERTS, rows + 2 * INSERTS + UPDATES):
        sys.exit(f"wrong count and sum: {found}")
    return f"| {rows:,} | {first} | {day} | {idle} | {os.getloadavg()[0]:.1f} |"


def main() -> None:
    os.environ.setdefault("SPARK_SCALA_VERSION", "2.13")  # a worker cannot tell it from pip's layout
    with tempfile.TemporaryDirectory() as folder:
        generated = Path(folder, "generated")
        subprocess.run(["go", "run", "./cmd/tidemark-gen", "--out", generated], cwd=REPOSITORY, check=True)
        local = runpy.run_path(str(generated / "spark" / "run_local.py"))
        spark = local["start_spark"](Path(folder), CLUSTER)
        measure(local, spark, Path(folder, "warm_up"), UPDATES)
        print("| Rows | First load | Next day | Nothing new | Load average |\n|--:|--:|--:|--:|--:|")
        for i, rows in enumerate([int(text) for text in sys.argv[1:]] or SIZES):
            print(measure(local, spark, Path(folder, f"size{i}"), rows), flush=True)
        print(f"Executors: {spark.sparkContext._jsc.sc().getExecutorMemoryStatus().size() - 1}")
        spark.stop()


if __name__ == "__main__":
    main()
