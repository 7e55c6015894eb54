#!/usr/bin/env bash
# PgBouncer, which the scenarios start in front of PostgreSQL.
set -euo pipefail
source .ci/lib.sh

apt_install pgbouncer
set_env TIDEMARK_TEST_PGBOUNCER /usr/sbin/pgbouncer
require_engine pgbouncer
