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
    reader, cells, errors = (
        importlib.import_module(f"tidemark_spark.{name}") for name in ("reader", "cells", "errors")
    )
    rows, rejected = [], 0
    try:
        file = reader.FileReader(source, path, content)
        for item in file.rows():
            if isinstance(item, cells.Reject):
                rejected += 1
                rows.append([str(item.line), "rejected", item.column or "", item.raw])
            else:
                values = ["<null>" if value is None else cells.spell(value) for value in item.values]
                rescued = json.loads(item.rescued or "{}")
                extras = [f"{name}={rescued[name]}" for name in sorted(rescued)]
                rows.append([str(item.line), "delete" if item.is_delete else "row", *values, *extras])
    except errors.FileError as error:
        return {"held": str(error)}
    if reader.too_many_rejected(source, rejected, len(rows)):
        return {"held": "max_rejected"}
    return {"rows": rows + [[str(doubt.line), doubt.kind] for doubt in file.doubts]}


def main() -> None:
    generated = Path(sys.argv[1])
    sys.path.insert(0, str(generated))
    cells = ("".join(cell["source"]) for cell in json.loads((generated / "tidemark_load.ipynb").read_bytes())["cells"])
    scope: dict[str, Any] = {}
    exec(next(cell for cell in cells if "\nSOURCES = " in cell), scope)  # noqa: S102
    sources = {source.name: source for source in scope["SOURCES"]}
    file_order = importlib.import_module("tidemark_spark.order").file_order
    results = []
    for file in json.load(sys.stdin):
        source, path = sources[file["Source"]], file["Path"]
        levels = path.removeprefix(source.folder).lstrip("/").count("/")
        found = re.fullmatch(source.files, path) and path.startswith(source.folder)
        found = found and not 0 <= source.subfolders < levels
        result = read(source, path, base64.b64decode(file["Content"] or ""))
        results.append(result | {"found": bool(found), "order": file_order(path).hex()})
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
