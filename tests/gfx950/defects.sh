#!/usr/bin/env bash
# Plays chips that break what the kernels assume. `check` must name the assumption, and on firmware that
# mishandles preloaded arguments both the default archive and a tuned one must be right.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tests/gfx950/common.sh
source tests/gfx950/common.sh

use_simulator mxfp4-tune mxfp4-probe gfx950/call
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
caught=()

# expect_failures DEFECT PROBE...
expect_failures() {
    local defect=$1 output failed
    shift
    ! output=$(MXFP4_SIM_DEFECT=$defect "$tuner" check 2>&1) || fail "check passes despite $defect"
    failed=$(grep -oP '^FAILED +probe_\K\w+' <<<"$output" | xargs)
    [[ $failed == "$*" ]] || fail "under $defect, check blames '$failed' and not '$*': $output"
    caught+=("$@")
}

expect_failures load-bounds load_bounds
expect_failures store-bounds store_bounds
expect_failures lds-load-address lds_load
expect_failures lds-load-bounds lds_load_bounds
expect_failures v_cvt_scalef32_pk_fp4_bf16 fp4_packing
expect_failures v_cvt_scalef32_pk_fp8_bf16 fp8_packing
expect_failures v_cvt_scalef32_pk_bf16_fp4 fp4_unpacking
expect_failures v_cvt_pk_bf16_f32 bf16_rounding
expect_failures v_mfma_scale_f32_16x16x128_f8f6f4 mfma_scales mfma_sums mfma_fp8
expect_failures v_permlane16_swap_b32 lane_swaps
expect_failures v_exp_f32 sigmoid

# tune_into FOLDER   tunes among kernels that preload, and builds the archive.
tune_into() {
    "$tuner" tune tests/gfx950/small.lua --match _w4_k128_l1_s1_i16_nt0_wt0_x0_p1_ --out "$1"
    CFLAGS=-O0 make -s build TARGET=gfx950 BUILD="$build-tuned" TABLE="$1" GOALS="mxfp4-probe gfx950/call" >&2
}

"$tuner" embed --list >"$scratch/kernels"
! grep _p1_ "$scratch/kernels" || fail "the default archive preloads"

tune_into "$scratch/sound"
[[ $("$build-tuned/gfx950/call" 5 48 288) == *_p1_* ]] || fail "on sound firmware no preloading kernel wins"
export MXFP4_SIM_DEFECT=preload
! "$build-tuned/gfx950/call" 5 48 288 || fail "a kernel with stale arguments does not fail its launch"
! "$build-tuned/mxfp4-probe" check >"$scratch/check" || fail "check passes an archive that preloads"
grep -E '^FAILED +probe_preload' "$scratch/check" || fail "check does not blame preloading"
caught+=(preload)

tune_into "$scratch/defective"
[[ $("$build-tuned/gfx950/call" 5 48 288) == *_p0_* ]] || fail "a preloading kernel wins on defective firmware"

probes=$(grep -oP '^ +X\(\K\w+' kernels/gfx950/assumptions.h | xargs)
[[ $probes == "${caught[*]}" ]] || fail "not every probe was made to fail: $probes"
echo "every probe fails on a chip that breaks its assumption"
