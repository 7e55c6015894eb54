"""A dlt pipeline as it is usually written: a cursor column, and a merge by key."""

import csv
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"

import dlt

STATE = Path(os.environ["TIDEMARK_STATE"])
CURSOR = dlt.sources.incremental[str]("updated_at")


@dlt.resource(
    primary_key="order_id",
    write_disposition="merge",
    columns={"updated_at": {"dedup_sort": "desc"}, "deleted": {"hard_delete": True}},
)
def orders(cursor: Any = CURSOR) -> Iterator[list[dict[str, Any]]]:
    for path in sorted(Path(os.environ["TIDEMARK_FROM"]).glob("orders/*.csv")):
        with path.open(newline="", encoding="utf-8") as file:
            yield [{**row, "deleted": row["op"] == "D"} for row in csv.DictReader(file)]


pipeline = dlt.pipeline("usual", str(STATE), destination=dlt.destinations.duckdb(str(STATE / "shop.duckdb")))
pipeline.run(orders())

with pipeline.sql_client() as client:
    client.native_connection.table("orders").write_csv(os.environ["TIDEMARK_RESULT"])
