#!/usr/bin/env bash
# A program written against the release still compiles. The release's API is a
# committed file, so that a clone without history can check it; see docs/testing.md.
set -euo pipefail

changes=$("$TOOLS/apidiff/apidiff" -m -incompatible .ci/api/released.export "$(go list -m)" 2> >(grep -v '^Ignoring internal' >&2))

# The example's SQL text may change, and scenarios/lessons held only tests.
allowed='^- \./generated/\w+\.\w+Merge: value changed from "|^- package \S+/scenarios/lessons: removed$'
if grep -vE "$allowed|^$" <<<"$changes"; then
	echo "FAIL: these changes break programs written against the release" >&2
	exit 1
fi
