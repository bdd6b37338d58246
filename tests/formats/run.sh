#!/usr/bin/env bash
# run.sh [--all]   the block-scaled formats: every operation on cpu and on a GPU that is present, ten on the
# gfx950 simulator and four on the sm_90 emulator. With --all those two take every operation as well.
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/compilers.sh
source tests/python/environment.sh

deepseek=fp8_fp32_1x128_by_fp8_fp32_128x128
every_operation=$PWD/configs/block_scaled.lua
if [[ ${1:-} == --all ]]; then
    simulated=$every_operation sample=(--sample 160 --full) prefill_sample=(--sample 20 --full)
else
    simulated=$PWD/tests/formats/modes.lua
    sample=(--sample 8 --operation "$deepseek" --operation int4_fp8_1x128_by_fp8
        --operation bf8_by_int4_bf8_1x128 --operation bf16_by_bf8_e8m0_1x32)
    prefill_sample=(--operation "$deepseek" --match n256_cm2_cn1_b4_t1_pf2)
fi

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# test_target TARGET CONFIG
test_target() {
    FORMATS_CONFIG=$2 make -s build TARGET="$1" GOALS=formats-tests
    tests/catalog/sizes.sh "$1" "build/$1/formats/table"
    "build/$1/formats/test_formats"
    "build/$1/mxfp4-tune" sweep --family scaled "${sample[@]}"
}

# object_of BUILD NAME   compiles a configuration, and prints where the cache holds it
object_of() {
    "$1/mxfp4-tune" kernel "$2" | cut -d' ' -f2
}

# refused TARGET REASON NAME
refused() {
    local output
    if output=$("build/$1/mxfp4-tune" kernel "$3" 2>&1); then fail "$1 compiled $3"; fi
    [[ $output == *"$2"* ]] || fail "$1 refused $3 without saying '$2': $output"
}

# The default table must not bring in any of these kernels.
check_default_table() {
    make -s lib TARGET="$1"
    if grep -q _scaled_ "build/$1/libmxfp4_tuned.a"; then fail "the default $1 archive has block-scaled kernels"; fi
}

test_target cpu "$every_operation"
check_default_table cpu
diff <(build/cpu/mxfp4-tune operations | grep _by_ | sort) \
    <(grep -o '[a-z0-9_]*_by_[a-z0-9_]*' build/cpu/formats/table/results.csv | grep -v ^mxfp4 | sort -u) ||
    fail "configs/block_scaled.lua does not name every operation"

cpu_kernel=mxfp4_cpu_scaled_${deepseek}_m16_n16
make -s tuner TARGET=cpu SANITIZE=address
plain=$(object_of build/cpu $cpu_kernel) sanitized=$(object_of build/cpu-asan $cpu_kernel)
if ! grep -q __asan "$sanitized" || grep -q __asan "$plain"; then fail "the cache mixed up two sets of flags"; fi

if python=$(find_python numpy ml_dtypes); then
    build/cpu/formats/print_codes | "$python" tests/formats/check_decoders.py
    MXFP4_TUNED_LIBRARY=build/cpu/formats PYTHONPATH=lib/python "$python" examples/block_scaled.py
else
    echo "skipped: the decoders against ml_dtypes, and examples/block_scaled.py"
fi

if can_build gfx950; then
    make -s build TARGET=gfx950 GOALS=stand-in
    LD_LIBRARY_PATH=$PWD/build/gfx950/stand-in test_target gfx950 "$simulated"
    check_default_table gfx950
    refused gfx950 "each wave needs 16 rows" "mxfp4_gfx950_scaled_${deepseek}_m16_n16_wn4_wk1_sk1_d2"
    refused gfx950 "too much LDS" "mxfp4_gfx950_scaled_${deepseek}_m128_n128_wn1_wk8_sk1_d2"
    refused gfx950 "no family has" $cpu_kernel # though the cache holds it
    object=$(object_of build/gfx950 "mxfp4_gfx950_scaled_${deepseek}_m16_n16_wn1_wk1_sk1_d4")
    grep -q amdgcn-amd-amdhsa--gfx950 "$object" || fail "the cache gave another architecture's code"
else
    echo "skipped: gfx950, for which this machine has no compiler"
fi

if can_build sm_90; then
    tests/sm_90/emulate.sh build/sm_90-emulated/mxfp4-tune sweep --family scaled "${sample[@]}"
    tests/sm_90/emulate.sh build/sm_90-emulated/mxfp4-tune sweep --family scaled_prefill "${prefill_sample[@]}"
    check_default_table sm_90
    refused sm_90 "too few registers" "mxfp4_sm_90_scaled_${deepseek}_m64_n128_sl2_sk1_r1_p0"
    refused sm_90 "no stage for each loader" "mxfp4_sm_90_scaled_${deepseek}_m128_n128_sl1_sk1_r3_p0"
else
    echo "skipped: sm_90, for which this machine has no compiler"
fi

gpu=$(scripts/pick-target.sh 2>/dev/null)
if [[ $gpu == cpu ]]; then
    echo "skipped: the formats on a real GPU"
else
    test_target "$gpu" "$every_operation"
    [[ $gpu != sm_90 ]] || build/sm_90/mxfp4-tune sweep --family scaled_prefill --sample 40 --full
fi
