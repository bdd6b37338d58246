#!/usr/bin/env bash
# Prints the simulator's counts for the archive's kernels as the tables of docs/gfx950.md, and fails where one
# misses its target. AITER_KERNELS, the folder hsa/gfx950/f4gemm of ROCm/aiter, adds its kernels beside ours.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tests/gfx950/common.sh
source tests/gfx950/common.sh

use_simulator mxfp4-tune gfx950/call sim/run-aiter
export MXFP4_SIM_COUNTS=$build/gfx950/counts.txt
misses=()

# counted COMMAND...   runs it, leaving its launches' counts alone in the file.
counted() {
    : >"$MXFP4_SIM_COUNTS"
    "$@"
}

# count KEY   prints that count of the last launch.
count() {
    tail -n 1 "$MXFP4_SIM_COUNTS" | grep -oP "\\b$1=\\K\\d+"
}

spills() {
    "$tuner" kernel "$1" | grep -oP '\bspills=\K\d+'
}

# expect CONDITION WHAT
expect() {
    (($1)) || misses+=("$2")
}

short_name() {
    sed -E 's/^mxfp4_gfx950_([a-z]+)_.*_(m[0-9]+_n.*)_s[0-9]+_i.*/\1 \2/; s/_/ /g' <<<"$1"
}

contest_row() {
    local m=$1 n=$2 k=$3 kernel launches groups spilled wave trips theirs="not run | not run"
    kernel=$(counted "$build/gfx950/call" "$m" "$n" "$k")
    launches=$(wc -l <"$MXFP4_SIM_COUNTS")
    groups=$(count workgroups)
    wave=$(count longest_wave)
    trips=$(count round_trips)
    spilled=$(spills "$kernel")
    expect "launches == 1 && groups >= 128 && spilled == 0" "$m,$n,$k: one launch, 128 workgroups, no spills"
    expect "$(count argument_trips) <= 1" "$m,$n,$k: one wait for its arguments"
    expect "k != 512 || trips == 1" "$m,$n,$k: one round trip"
    if [[ -n ${AITER_KERNELS:-} ]]; then
        counted "$build/sim/run-aiter" fp4 32 128 "$m" "$n" "$k"
        theirs="$(count longest_wave) | $(count round_trips)"
        expect "trips < $(count round_trips)" "$m,$n,$k: fewer round trips than aiter"
    fi
    echo "| $m,$n,$k | $(short_name "$kernel") | $launches | $groups | $spilled | $wave | $trips | $theirs |"
}

# loop_row LABEL SPILLS   describes the last launch's main loop.
loop_row() {
    local ratio
    ratio=$(awk "BEGIN { printf \"%.2f\", $(count loop_instructions) / $(count loop_mfmas) }")
    echo "| $1 | $(count loop_instructions) | $(count loop_mfmas) | $ratio | $(count loop_lds_conflicts) | $2 |"
}

# prefill_row OPERATION LIMIT
prefill_row() {
    local kernel spilled
    kernel=$(counted "$build/gfx950/call" 256 256 16384 "prefill_$1_m256_n256")
    spilled=$(spills "$kernel")
    loop_row "$1, $(short_name "$kernel")" "$spilled"
    expect "100 * $(count loop_instructions) <= $2 * $(count loop_mfmas)" "$1: at most $2 instructions in 100 MFMAs"
    expect "$(count loop_lds_conflicts) == 0 && spilled == 0" "$1: no bank conflicts or spills"
}

echo "| M,N,K | Kernel | Launches | Workgroups | Spills | Longest wave | Round trips |" \
    "aiter 32x128: longest wave | Round trips |"
echo "|---|---|---|---|---|---|---|---|---|"
shapes=$("$tuner" shapes configs/contest.lua)
while IFS=, read -r m n k; do
    contest_row "$m" "$n" "$k"
done <<<"$shapes"

echo
echo "| Main loop | Instructions | MFMAs | Instructions an MFMA | LDS bank conflicts | Spills |"
echo "|---|---|---|---|---|---|"
prefill_row w4a4 200
prefill_row w4a4_prequant 200
prefill_row w4a8 300
prefill_row w4a8_prequant 300
if [[ -n ${AITER_KERNELS:-} ]]; then
    counted "$build/sim/run-aiter" fp4 256 256 256 256 16384
    loop_row "aiter 256x256" "-"
else
    echo "skipped: aiter's kernels, since AITER_KERNELS is not set" >&2
fi

for miss in "${misses[@]}"; do
    echo "missed: $miss" >&2
done
((${#misses[@]} == 0))
