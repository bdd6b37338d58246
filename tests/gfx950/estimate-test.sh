#!/usr/bin/env bash
# The estimate command, on the general kernels: its figures keep to bounds that no kernel can break.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tests/gfx950/common.sh
source tests/gfx950/common.sh

use_simulator gfx950/estimate
estimate=$build/gfx950/estimate

# expect_between LEAST MOST ARGUMENT...   in microseconds
expect_between() {
    local time
    time=$("$estimate" --csv "${@:3}" | awk -F, 'NR == 2 { print $3 }')
    awk "BEGIN { exit !($1 < $time && $time < $2) }" || fail "${*:3} is estimated at $time us, not from $1 to $2"
}

# expect_refusal PATTERN ARGUMENT...
expect_refusal() {
    local message
    ! message=$("$estimate" "${@:2}" 2>&1) || fail "estimate ${*:2} was not refused"
    grep -q "$1" <<<"$message" || fail "estimate ${*:2} said: $message"
}

# The lower bounds are advertised: reads at 8 TB/s (writes may stay in the cache), 10 PFLOP/s in FP4 and 2.5 in bf16.
expect_between 31 120 1,57344,8192
expect_between 109 330 8192,8192,8192
expect_between 436 1300 --operation w4a16 8192,8192,8192
expect_between 16.7 64 --operation quantize 8192,1,8192
expect_between 211 630 256,2880,2880,128,4 # every expert gets a token
# Four launches, of which the sort has waves without a slot.
expect_between 7 30 --operation w4a16 --kernel mxfp4_gfx950_experts_prefill_w4a16_m16_n256_w4_dn128_d3_nt0 1,256,2048,32,4
[[ $("$estimate" 16,2112,7168) == *"not measured"*"spent: launch"*"limits:"* ]] || fail "no breakdown"

expect_refusal 'not a shape' 16,x,512
expect_refusal 'multiple of 32' 16,64,100
expect_refusal 'has no kernel' --kernel nonsense 16,64,128
expect_refusal 'no such kernel suits' --kernel '*nonsense*' 16,64,128
echo "the clock's estimates keep to the chip's advertised bounds"
