"""An incremental load as it is usually written: upsert the rows above a watermark."""

import csv
import os
import sqlite3
from pathlib import Path

COLUMNS = ["order_id", "updated_at", "customer", "amount", "op"]

db = sqlite3.connect(Path(os.environ["TIDEMARK_STATE"], "orders.db"))
db.execute("CREATE TABLE IF NOT EXISTS orders (order_id PRIMARY KEY, updated_at, customer, amount, op)")
(mark,) = db.execute("SELECT coalesce(max(updated_at), '') FROM orders").fetchone()

for path in sorted(Path(os.environ["TIDEMARK_FROM"]).glob("orders/*.csv")):
    with path.open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["updated_at"] <= mark:
                continue
            if row["op"] == "D":
                db.execute("DELETE FROM orders WHERE order_id = ?", [row["order_id"]])
            else:
                db.execute("REPLACE INTO orders VALUES (?, ?, ?, ?, ?)", [row[name] for name in COLUMNS])
db.commit()

with open(os.environ["TIDEMARK_RESULT"], "w", newline="", encoding="utf-8") as file:
    csv.writer(file).writerows([COLUMNS, *db.execute("SELECT * FROM orders")])
