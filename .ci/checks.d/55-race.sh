#!/usr/bin/env bash
# Runs the concurrent code under the race detector. It is slow, so the tests are picked.
set -euo pipefail

race() { go test -vet=off -race -short "$@"; }

# shellcheck disable=SC2046 # each package is a word; those under internal start no goroutine
race -skip '^(TestMalformedRows|TestScanAllocatesNothingPerRow)$' ./csvfile ./internal/records $(go list ./load/... | grep -v /internal/)
race -run '^TestASourceIgnoresItsNeighbours$' ./sim
