#!/usr/bin/env bash
# The MXFP4 kernels for Hopper: their logic in the emulator, and on a Hopper GPU the real thing.
set -euo pipefail
# shellcheck source=scripts/compilers.sh
source scripts/compilers.sh
can_build sm_90 || {
    echo "skipped: there is no CUDA toolkit"
    exit 77
}
families=(--family direct --family burst --family brief --family decode --family pipeline --family prefill
    --family experts_streamed --family experts --family experts_prefill --family quantize)
# shellcheck source=tests/sm_90/whole-tiles.sh
source tests/sm_90/whole-tiles.sh

make -s lib TARGET=sm_90
tests/sm_90/emulate.sh make -s build TARGET=sm_90 GOALS=sm_90-tests
tests/sm_90/emulate.sh build/sm_90-emulated/sm_90/test-numbers
tests/sm_90/emulate.sh build/sm_90-emulated/mxfp4-tune sweep "${families[@]}" --sample 6
tests/sm_90/emulate.sh build/sm_90-emulated/mxfp4-tune sweep "${whole_tiles[@]}" --sample 6

if [[ $(scripts/pick-target.sh 2>/dev/null) != sm_90 ]]; then
    echo "skipped: running the machine code, which needs a Hopper GPU"
    exit
fi
make -s build TARGET=sm_90 GOALS="sm_90-tests core/test-archive core/test-experts"
build/sm_90/sm_90/test-numbers
build/sm_90/core/test-archive
build/sm_90/core/test-experts
build/sm_90/mxfp4-tune check
build/sm_90/mxfp4-tune sweep "${families[@]}" --sample 40 --full
build/sm_90/mxfp4-tune sweep "${whole_tiles[@]}" --sample 40
