"""A dlt pipeline that equals a full reload.

dlt merges by file into a history, so a corrected file replaces its rows. The
table is the best row of each key.
"""

import csv
import fcntl
import hashlib
import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"

import dlt

STATE = Path(os.environ["TIDEMARK_STATE"])
COLUMNS = {name: {"data_type": "text"} for name in ["order_id", "updated_at", "customer", "amount", "op"]}
ORDERS = r"""
SELECT order_id, updated_at, customer, amount, op
FROM history
WHERE order_id IS NOT NULL
QUALIFY op <> 'D' AND 1 = row_number() OVER (
  PARTITION BY order_id::BIGINT
  ORDER BY updated_at::TIMESTAMPTZ DESC,
    -- Numbers are padded, so that part9 sorts before part10.
    [if(part ~ '\d+', lpad(part, 20, '0'), part) FOR part IN regexp_extract_all(file, '\d+|\D')] DESC,
    line DESC
)
"""


@dlt.resource(merge_key="file", write_disposition="merge", columns=COLUMNS)
def history() -> Iterator[list[dict[str, Any]]]:
    # dlt commits this state together with the rows.
    ledger = dlt.current.resource_state().setdefault("ledger", {})
    for path in Path(os.environ["TIDEMARK_FROM"]).glob("orders/*.csv"):
        content = path.read_bytes()
        sha256 = hashlib.sha256(content).hexdigest()
        if ledger.get(path.name) != sha256:
            rows = csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""))
            # The blank row lets a file that is now empty replace its rows too.
            yield [{**row, "file": path.stem, "line": line} for line, row in enumerate([{}, *rows])]
            ledger[path.name] = sha256


with open(STATE / "lock", "w") as lock:
    fcntl.flock(lock, fcntl.LOCK_EX)
    pipeline = dlt.pipeline("mended", str(STATE), destination=dlt.destinations.duckdb(str(STATE / "shop.duckdb")))
    # After a crash, a run only finishes the pending load, and would pass over the new files.
    if pipeline.has_pending_data:
        pipeline.run()
    pipeline.run(history())
    with pipeline.sql_client() as client:
        client.execute("SET TimeZone = 'UTC'")
        client.native_connection.sql(ORDERS).write_csv(os.environ["TIDEMARK_RESULT"])
