#!/usr/bin/env bash
# The committed example output is what the generator writes today.
set -euo pipefail

go run ./gen/internal/example --check
