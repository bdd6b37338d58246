#!/usr/bin/env bash
# sanitize.sh [SWEEP OPTION...]   compute-sanitizer's memcheck and racecheck, on a sample of every family that
# covers each value of each parameter. Needs a Hopper GPU.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tests/sm_90/whole-tiles.sh
source tests/sm_90/whole-tiles.sh
make -s tuner TARGET=sm_90
for tool in memcheck racecheck; do
    sweep=(compute-sanitizer --tool "$tool" --target-processes all --error-exitcode 1
        build/sm_90/mxfp4-tune sweep --sample 1 --timeout 60)
    "${sweep[@]}" "$@"
    [[ $# != 0 ]] || "${sweep[@]}" "${whole_tiles[@]}"
done
