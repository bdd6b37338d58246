#!/usr/bin/env bash
# Prints the simulator's counts for the archive's kernels as the tables of docs/gfx950.md, and fails where one
# misses its target. AITER_KERNELS, the folder hsa/gfx950/f4gemm of ROCm/aiter, adds its kernels beside ours.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tests/gfx950/common.sh
source tests/gfx950/common.sh

use_simulator mxfp4-tune gfx950/call gfx950/layer sim/run-aiter
export MXFP4_SIM_COUNTS=$build/gfx950/counts.txt
misses=()

# counted COMMAND...   runs it, leaving its launches' counts alone in the file.
counted() {
    : >"$MXFP4_SIM_COUNTS"
    "$@"
}

# count KEY [LAUNCH]   prints that count of the last launch, or of the one whose name ends in LAUNCH.
count() {
    grep -P "^kernel=\S*${2:-} " "$MXFP4_SIM_COUNTS" | tail -n 1 | grep -oP "\\b$1=\\K\\d+"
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

# loop_row LABEL SPILLS [LAUNCH]   describes a launch's main loop.
loop_row() {
    local instructions mfmas
    instructions=$(count loop_instructions "${3:-}")
    mfmas=$(count loop_mfmas "${3:-}")
    echo "| $1 | $instructions | $mfmas | $(ratio "$instructions" "$mfmas") | $(count loop_lds_conflicts "${3:-}") | $2 |"
}

ratio() {
    awk "BEGIN { printf \"%.2f\", $1 / $2 }"
}

# expect_loop LABEL KERNEL LIMIT [LAUNCH]   LIMIT is in instructions for 100 MFMAs.
expect_loop() {
    local spilled launch=${4:-}
    spilled=$(spills "$2")
    loop_row "$1" "$spilled" "$launch"
    expect "100 * $(count loop_instructions "$launch") <= $3 * $(count loop_mfmas "$launch")" \
        "$1: at most $3 instructions for 100 MFMAs"
    expect "$(count loop_lds_conflicts "$launch") == 0 && spilled == 0" "$1: no bank conflicts or spills"
}

# dense_loop_row FAMILY OPERATION TILE LIMIT   The tile is square.
dense_loop_row() {
    local kernel
    kernel=$(counted "$build/gfx950/call" "$3" "$3" 8192 "gfx950_$1_$2_m$3_n$3")
    expect_loop "$2, $1 $3x$3" "$kernel" "$4"
}

# expert_loop_rows OPERATION TILE_M LIMIT   Each product in turn gets the long K.
expert_loop_rows() {
    local kernel part=experts_prefill_$1_m$2_
    read -r kernel _ < <(counted "$build/gfx950/layer" "moe_$1" "$2" 32 4096 1 1 uniform "$part")
    expect_loop "moe_$1, gate and up, $2x256" "$kernel" "$3" "$kernel"
    counted "$build/gfx950/layer" "moe_$1" "$2" 4096 32 1 1 uniform "$part" >/dev/null
    expect_loop "moe_$1, down, $2x256" "$kernel" "$3" _down
}

# few_tokens_row OPERATION TOKENS ROUTING   The layer is gpt-oss-20b's on one of 8 devices. In each product
# the weights' codes are the largest array.
few_tokens_row() {
    local i=384 h=2880 kernel tiles launches spilled gate_up down
    read -r kernel tiles < <(counted "$build/gfx950/layer" "moe_$1" "$2" $i $h 32 4 "$3")
    launches=$(wc -l <"$MXFP4_SIM_COUNTS")
    spilled=$(spills "$kernel")
    gate_up=$(count largest_array_loaded "$kernel")
    down=$(count largest_array_loaded _down)
    expect "launches <= 2 && spilled == 0" "moe_$1, $2 tokens: two launches, no spills"
    expect "gate_up == tiles * i * h && down == tiles * i * h / 2" "moe_$1, $2 tokens: weights read once a tile"
    echo "| moe_$1 | $2 | $3 | $launches | $tiles | $(ratio $((gate_up + down)) $((tiles * i * h * 3 / 2))) |" \
        "$(count round_trips "$kernel") + $(count round_trips _down) | $spilled |"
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
dense_loop_row persistent w4a4 256 200
dense_loop_row persistent w4a4_prequant 256 200
dense_loop_row prefill w4a4 128 300
dense_loop_row prefill w4a8 256 300
dense_loop_row prefill w4a8_prequant 256 300
expert_loop_rows w4a4 256 190
expert_loop_rows w4a8 256 300
expert_loop_rows w4a16 128 300
if [[ -n ${AITER_KERNELS:-} ]]; then
    counted "$build/sim/run-aiter" fp4 256 256 256 256 16384
    loop_row "aiter 256x256" "-"
else
    echo "skipped: aiter's kernels, since AITER_KERNELS is not set" >&2
fi

echo
echo "| Layer | Tokens | Routing | Launches | Tiles | Reads of a tile's weights | Round trips | Spills |"
echo "|---|---|---|---|---|---|---|---|"
for operation in w4a16 w4a8 w4a4; do
    few_tokens_row $operation 1 uniform
done
few_tokens_row w4a4 16 uniform
few_tokens_row w4a4 16 one-expert

for miss in "${misses[@]}"; do
    echo "missed: $miss" >&2
done
((${#misses[@]} == 0))
