"""Load one file of transactions with dlt: dlt_load.py append|merge FILE [SQL].

Any SQL runs after the load, on dlt's own connection.

BENCH_DB names the database. Arrow tables are dlt's fast path: they skip its
row-by-row normalizer, and reach both databases as Parquet. For PostgreSQL that
means binary COPY through ADBC, which is faster than its CSV format.
"""

import os
import sys
from typing import Any

import dlt
import pyarrow as pa
from pyarrow import csv

COLUMNS = {
    "transaction_id": pa.int64(),
    "transaction_date": pa.timestamp("us", "UTC"),
    "updated_at": pa.timestamp("us", "UTC"),
    "amount": pa.decimal128(18, 2),
    "customer": pa.string(),
    "op": pa.string(),
}

# Unlike the default strategy, this one does not deduplicate.
UPSERT: Any = {"disposition": "merge", "strategy": "upsert"}

# Several files, so that every core loads one.
PART = 500_000
SETTINGS = {
    "DATA_WRITER__FILE_MAX_ITEMS": str(PART),
    "LOAD__DELETE_COMPLETED_JOBS": "true",
}


def main(disposition: str, path: str, afterwards: str = "") -> None:
    os.environ.update(SETTINGS)
    url = os.environ["BENCH_DB"]
    if url.startswith("duckdb:"):
        destination = dlt.destinations.duckdb(url.removeprefix("duckdb:"))
    else:
        destination = dlt.destinations.postgres(url.replace("postgres:", "postgresql:", 1))
    table = csv.read_csv(path, convert_options=csv.ConvertOptions(column_types=COLUMNS))
    parts = [table.slice(start, PART) for start in range(0, len(table), PART)]
    pipeline = dlt.pipeline("bench", destination=destination, dataset_name="feed")
    pipeline.run(
        iter(parts),
        table_name="transactions",
        primary_key="transaction_id",
        write_disposition=UPSERT if disposition == "merge" else "append",
        loader_file_format="parquet",
    )
    if afterwards:
        with pipeline.sql_client() as client:
            client.execute_sql(afterwards)


if __name__ == "__main__":
    main(*sys.argv[1:])
