#!/usr/bin/env bash
# The tests of the gfx950 simulator and of the stand-in HIP runtime. BUILD chooses the build folder.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=scripts/compilers.sh
source scripts/compilers.sh

if ! can_build gfx950; then
    echo "skipped: this machine has no gfx950 compiler, or no HIP headers"
    exit 77
fi
build=${BUILD:-build/gfx950}
make -s build TARGET=gfx950 BUILD="$build" GOALS=sim-tests

status=0
for source in tests/sim/test_*.c; do
    "$build/sim/$(basename "$source" .c)" || status=1
done
exit $status
