"""Reads files with the notebook's reader and no Spark, for the tests that compare it with Go's.

python read.py GENERATED/spark < FILES.json
"""

import base64
import importlib
import json
import re
import sys
from pathlib import Path
from typing import Any


def read(source: Any, path: str, content: bytes) -> dict[str, Any]:
    scan, cells, errors = (importlib.import_module(f"tidemark_spark.{name}") for name in ("scan", "cells", "errors"))
    rows = []
    try:
        file = scan.Scan(source, path, content)
        for member, item in file.rows():
            place = f"{file.members[member]}:{item.line}"
            if isinstance(item, cells.Reject):
                rows.append([place, "rejected", item.column or "", item.raw])
            else:
                values = ["<null>" if value is None else cells.spell(value) for value in item.values]
                rescued = json.loads(item.rescued or "{}")
                extras = [f"{name}={rescued[name]}" for name in sorted(rescued)]
                rows.append([place, "delete" if item.is_delete else "row", *values, *extras])
    except errors.FileError as error:
        return {"held": str(error)}
    rows += [[f"{member}:{doubt.line}", doubt.kind] for member, doubt in file.doubts]
    return {"rows": rows, "footers": file.footers}


def spell_place(place: Any) -> str:
    """Returns text that sorts as the place does."""
    first, second = (day.isoformat(timespec="microseconds") for day in (place.snapshot_date, place.file_date))
    return f"{first} {place.glob:03} {second} {place.path.hex()}"


def main() -> None:
    generated = Path(sys.argv[1])
    sys.path.insert(0, str(generated))
    cells = ("".join(cell["source"]) for cell in json.loads((generated / "tidemark_load.ipynb").read_bytes())["cells"])
    scope: dict[str, Any] = {}
    exec(next(cell for cell in cells if "\nSOURCES = " in cell), scope)  # noqa: S102
    sources = {source.name: source for source in scope["SOURCES"]}
    orders = {name: importlib.import_module("tidemark_spark.order").Order(source) for name, source in sources.items()}
    results = []
    for file in json.load(sys.stdin):
        source, path = sources[file["Source"]], file["Path"]
        levels = path.removeprefix(source.folder).lstrip("/").count("/")
        found = re.fullmatch(source.files, path) and path.startswith(source.folder)
        found = found and not 0 <= source.subfolders < levels
        result = read(source, path, base64.b64decode(file["Content"] or ""))
        order = orders[source.name]
        result |= {"order": spell_place(order.place(path)), "snapshot": spell_place(order.snapshot(path))}
        results.append(result | {"found": bool(found), "undated": bool(order.undated(path))})
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
