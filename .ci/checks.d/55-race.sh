#!/usr/bin/env bash
# Runs the concurrent code under the race detector. It is slow, so the tests are picked.
set -euo pipefail

race() { go test -vet=off -race -short "$@"; }

race -skip '^(TestMalformedRows|TestScanAllocatesNothingPerRow)$' ./csvfile ./internal/records ./load/...
race -run '^TestASourceIgnoresItsNeighbours$' ./sim
