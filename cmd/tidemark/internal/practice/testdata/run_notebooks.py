"""Runs lessons' notebooks in one local Spark session, and prints a line of JSON for each.

python run_notebooks.py RUN_LOCAL.PY LAKEHOUSE < REQUESTS.json
"""

import json
import runpy
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

# For tables of a few hundred rows, compiling and planning cost far more than they save.
SETTINGS = {
    "spark.master": "local[1]",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.ui.explainMode": "simple",
    "spark.databricks.delta.stats.collect": "false",
    "spark.databricks.delta.stats.skipping": "false",
    "spark.databricks.delta.properties.defaults.checkpointInterval": "1000",
    "spark.sql.session.timeZone": "Asia/Tokyo",  # the notebook must not depend on it
}


def run(spark: Any, parameters: dict[str, Any]) -> None:
    scope = {"spark": spark}
    notebook = Path(parameters["folder"], "notebook.ipynb")
    for cell in json.loads(notebook.read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec(compile("".join(cell["source"]), cell["id"], "exec"), scope)  # noqa: S102
        if "parameters" in cell["metadata"].get("tags", []):
            scope.update(parameters)


def main() -> None:
    spark = runpy.run_path(sys.argv[1])["start_spark"](Path(sys.argv[2]), SETTINGS)
    for i, request in enumerate(json.load(sys.stdin)):
        spark.sql(f"CREATE SCHEMA lakehouse_{i}")
        spark.catalog.setCurrentDatabase(f"lakehouse_{i}")
        if request["before"]:
            spark.sql(request["before"])
        try:
            with redirect_stdout(sys.stderr):
                run(spark, request["parameters"])
            print(json.dumps(""), flush=True)
        except (AssertionError, RuntimeError) as error:
            print(json.dumps(str(error)[:2000]), flush=True)


if __name__ == "__main__":
    main()
