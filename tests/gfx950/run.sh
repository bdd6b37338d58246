#!/usr/bin/env bash
# run.sh [--all]   The gfx950 kernels, archive and tuner, on the simulator with every check on. The large tiles take
# seconds each to compile, and the archive has many of them, so only --all samples their families.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tests/gfx950/common.sh
source tests/gfx950/common.sh

can_build gfx950 || { echo "skipped: this machine has no gfx950 compiler, or no HIP headers" && exit 77; }
use_simulator mxfp4-tune mxfp4-probe gfx950-tests core/test-archive core/test-experts
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# expect_code NAME CODE PATTERN
expect_code() {
    grep -qE "$3" <<<"$2" || fail "$1 has no $3"
}

check_embedded_code() {
    local file name code
    "$build/gfx950/extract" "$scratch"
    for file in "$scratch"/*.co; do
        name=$(basename "$file" .co)
        code=$(instructions "$file")
        case $name in
        *_quantize_*) expect_code "$name" "$code" v_cvt_scalef32_pk_fp4_bf16 ;;
        *_w4a4_prequant_*) expect_code "$name" "$code" 'v_mfma_scale_f32_.*cbsz:4 blgp:4' ;;
        *_w4a4_*)
            expect_code "$name" "$code" 'v_mfma_scale_f32_.*cbsz:4 blgp:4'
            expect_code "$name" "$code" v_cvt_scalef32_pk_fp4_bf16
            ;;
        *_w4a8_prequant_*) expect_code "$name" "$code" 'v_mfma_scale_f32_.*cbsz:4$' ;;
        *_w4a8_*)
            expect_code "$name" "$code" 'v_mfma_scale_f32_.*cbsz:4$'
            expect_code "$name" "$code" v_cvt_scalef32_pk_fp8_bf16
            ;;
        *_w4a16_*) expect_code "$name" "$code" v_cvt_scalef32_pk_bf16_fp4 ;;
        esac
        [[ $name != *_prefill_* && $name != *_persistent_* ]] || expect_code "$name" "$code" 'buffer_load_dwordx4 .* lds'
        if grep -qE 'scratch_|v_writelane' <<<"$code"; then
            [[ -n ${MXFP4_UNVETTED_COMPILER:-} ]] || fail "$name spills"
            echo "warning: with this compiler $name spills"
        fi
    done
    echo "the archive's kernels use the scaled MFMA and the hardware conversions"
}

# check_tune TIMING   from a Lua config to results, a table, an archive and a right answer.
check_tune() {
    local table=$scratch/$1 winner
    "$tuner" tune tests/gfx950/small.lua --timing "$1" --out "$table"
    winner=$(grep -oP ",simulated,\\K\\w+(?=,.*,$1,)" "$table/results.csv") || fail "no simulated $1 result"
    ! grep -q ',measured,' "$table/results.csv" || fail "a simulated time is called measured"
    CFLAGS=-O0 make -s build TARGET=gfx950 BUILD="$build-tuned" TABLE="$table" GOALS=gfx950/call
    [[ $("$build-tuned/gfx950/call" 5 48 288) == "$winner" ]] || fail "the tuned archive does not run $winner"
}

# simulated COMMAND...   An unvetted compiler may emit an instruction that the simulator lacks, which says nothing
# about the kernel. A command that meets one is skipped.
simulated() {
    local status
    set +e
    (set -e && "$@") 2>&1 | tee "$scratch/output"
    status=${PIPESTATUS[0]}
    set -e
    [[ $status != 0 ]] || return 0
    [[ -n ${MXFP4_UNVETTED_COMPILER:-} ]] && grep -q 'unknown instruction' "$scratch/output" || exit 1
    echo "skipped: $*, since this compiler emits an instruction that the simulator lacks"
}

check_embedded_code
simulated "$tuner" check
simulated "$build/gfx950/test-kernels"
simulated "$build/gfx950/test-experts"
simulated "$build/core/test-archive"
simulated "$build/core/test-experts"
families=(decode middle quantize experts_decode experts_middle)
if [[ ${1:-} == --all ]]; then
    families+=(prefill persistent experts_prefill)
else
    echo "skipped: samples of the large tiles' families, which tests/gfx950/run.sh --all runs"
    # The archive's persistent kernels are all FP4.
    tests/gfx950/whole-space.sh --family persistent --match _w4a8_m128_n384_w4_d2_s1_i16_nt0_wt1_
fi
tests/gfx950/whole-space.sh --sample 1 --seed 1 "${families[@]/#/--family=}"
tests/gfx950/whole-space.sh --sample 1 --seed 1 --family scaled --operation fp8_fp32_1x128_by_fp8_fp32_128x128
tests/gfx950/knobs.sh
simulated tests/gfx950/estimate-test.sh
simulated tests/gfx950/defects.sh
if is_upstream_clang 22; then
    tests/gfx950/counts.sh
else
    echo "skipped: the counts, whose targets are set for clang 22; \`make counts\` prints them"
fi
simulated check_tune graph
simulated check_tune flush
