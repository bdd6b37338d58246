#!/usr/bin/env bash
# Shows that each knob of each family changes the machine code, by compiling two configurations that differ
# in it alone.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tests/gfx950/common.sh
source tests/gfx950/common.sh

use_simulator mxfp4-tune
all_names=$("$tuner" sweep --list --family decode --family middle --family prefill --operation w4a4 --shape 16,72,2880 2>/dev/null)

# check_knob FAMILY OFF ON [MARK]   OFF and ON are the knob's parts of a name. MARK is what only ON's code has.
check_knob() {
    local family=$1 off=$2 on=$3 mark=${4:-} names name without with
    names=$(grep "^mxfp4_gfx950_${family}_" <<<"$all_names")
    for name in $(grep "$on" <<<"$names" || true) ""; do
        grep -qx "${name/$on/$off}" <<<"$names" && break
    done
    [[ -n $name ]] || fail "$family has no pair of configurations that differ only in $on"
    without=$(instructions "$(code_object "${name/$on/$off}")")
    with=$(instructions "$(code_object "$name")")
    [[ $with != "$without" ]] || fail "$on does not change the code of $name"
    if [[ -n $mark ]]; then
        grep -qE "$mark" <<<"$with" || fail "$name lacks '$mark'"
        ! grep -qE "$mark" <<<"$without" || fail "${name/$on/$off} has '$mark' too"
    fi
    echo "$family: $on changes the code"
}

for family in decode middle prefill; do
    check_knob $family _i16_ _i32_ 'v_mfma_scale_f32_32x32x64'
    check_knob $family _nt0_ _nt1_ 'buffer_load.* nt'
    check_knob $family _wt0_ _wt1_ 'buffer_store.* sc0 sc1'
    check_knob $family _f0 _f1_n72k2880
    check_knob $family _s1_ _s4_ '_reduce>:'
    check_knob $family _p0_ _p1_ s_trap
done
check_knob decode _x0_ _x16_
check_knob middle _x0_ _x16_
check_knob prefill _x0_ _x4_
check_knob decode _l1_ _l4_ v_mov_b32_dpp
