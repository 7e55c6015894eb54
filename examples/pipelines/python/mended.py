"""An incremental load that equals a full reload.

A ledger of hashes decides which files to read, a history keeps every file's
rows, and the table is the best row of each key. All of it commits at once.
"""

import csv
import hashlib
import io
import os
import re
import sqlite3
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

COLUMNS = ["order_id", "updated_at", "customer", "amount", "op"]
SCHEMA = """
CREATE TABLE IF NOT EXISTS ledger (file PRIMARY KEY, sha256);
CREATE TABLE IF NOT EXISTS history (order_id, updated_at, customer, amount, op, file, file_order, line);
CREATE VIEW IF NOT EXISTS orders AS
SELECT order_id, updated_at, customer, amount, op
FROM (
  SELECT *, row_number() OVER (PARTITION BY order_id ORDER BY updated_at DESC, file_order DESC, line DESC) AS place
  FROM history
)
WHERE place = 1 AND op <> 'D';
"""


def file_order(path: Path) -> str:
    """Pads numbers, so that part9 sorts before part10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.stem)


def read(path: Path, content: bytes) -> Iterator[tuple[object, ...]]:
    rows = csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    for line, row in enumerate(rows):
        at = datetime.fromisoformat(row["updated_at"])
        # In one zone and at one width, times sort as text.
        at = at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
        yield (int(row["order_id"]), at.isoformat(timespec="microseconds"), row["customer"], row["amount"], row["op"],
               path.name, file_order(path), line)


db = sqlite3.connect(Path(os.environ["TIDEMARK_STATE"], "orders.db"), timeout=60, isolation_level=None)
# This takes the write lock, so an overlapping run waits here.
db.executescript("BEGIN IMMEDIATE;" + SCHEMA)
ledger = dict(db.execute("SELECT file, sha256 FROM ledger"))

for path in Path(os.environ["TIDEMARK_FROM"]).glob("orders/*.csv"):
    content = path.read_bytes()
    sha256 = hashlib.sha256(content).hexdigest()
    if ledger.get(path.name) != sha256:
        db.execute("DELETE FROM history WHERE file = ?", [path.name])
        db.executemany("INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?)", read(path, content))
        db.execute("REPLACE INTO ledger VALUES (?, ?)", [path.name, sha256])

with open(os.environ["TIDEMARK_RESULT"], "w", newline="", encoding="utf-8") as file:
    csv.writer(file).writerows([COLUMNS, *db.execute("SELECT * FROM orders")])
db.execute("COMMIT")
