#!/usr/bin/env bash
# Estimates kernels' times on an MI355X, with a breakdown: see --help and docs/gfx950-estimate.md.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tests/gfx950/common.sh
source tests/gfx950/common.sh

use_simulator gfx950/estimate
export MXFP4_CACHE=${MXFP4_CACHE:-$PWD/build/cache}
exec "$build/gfx950/estimate" "$@"
