#!/usr/bin/env bash
# dbt and dlt, for the tests of examples/pipelines.
set -euo pipefail
source .ci/lib.sh

pip_install pipelines --requirement examples/pipelines/requirements.txt

set_env TIDEMARK_TEST_PIPELINES "$TOOLS/pipelines/bin"
require_engine pipelines
