#!/usr/bin/env bash
# model-error.sh CSV   prints how far the cost model's estimates are from the MI355X times in
# aiter/configs/a4w4_blockscale_tuned_gemm.csv of ROCm/aiter.
set -euo pipefail
[[ $# == 1 ]] || { echo "usage: $0 CSV" >&2 && exit 2; }
times=$(realpath "$1")
cd "$(dirname "$0")/../.."

make -s build TARGET=gfx950 GOALS=gfx950/model-error >&2
build/gfx950/gfx950/model-error tests/gfx950/model_error.lua "$times"
