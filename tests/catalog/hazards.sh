#!/usr/bin/env bash
# A gfx950 kernel with a missing wait state gets into no archive and no table.
set -euo pipefail
make -s build TARGET=gfx950 GOALS="mxfp4-tune stand-in"
source=$PWD tuner=$PWD/build/gfx950/mxfp4-tune
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$source/kernels" "$source/configs" .
export MXFP4_ROOT=$work LD_LIBRARY_PATH=$source/build/gfx950/stand-in

fail() {
    echo "FAIL: $1" >&2
    cat log >&2
    exit 1
}

# add_kernel FILE NOPS   whose MFMA result is read after a branch. Taken, the branch leaves only NOPS in between.
add_kernel() {
    cat "$source/$1" - >"$1" <<END
extern "C" __attribute__((global)) void added() {
    asm volatile("v_mfma_f32_16x16x32_bf16 a[0:3], v[0:3], v[0:3], 0\n $2\n s_cbranch_scc0 1f\n s_nop 15\n"
                 "1: v_accvgpr_read_b32 v0, a0" ::: "v0", "a0", "a1", "a2", "a3");
}
END
}

# shellcheck disable=SC2016 # the backquotes are the message's
reason='wait-state hazard on a0: `v_accvgpr_read_b32 v0, a0` .* needs 1 more wait state after `v_mfma'
"$tuner" emit --shape 4,64,256 --out table &>log

add_kernel kernels/gfx950/quantize.hip "s_nop 6"
"$tuner" embed --table table --out kernels.o &>log || fail "enough wait states were refused"
rm kernels.o
add_kernel kernels/gfx950/quantize.hip "s_nop 5"
for unvetted in 0 1; do # the second finds the kernel in the cache
    ! MXFP4_UNVETTED_COMPILER=$unvetted "$tuner" embed --table table --out kernels.o &>log || fail "a hazard was embedded"
    grep -q "quantize.* fails the resource gate: $reason" log || fail "the build gave no reason"
    grep -qE ': 1 of [0-9]+ kernels could' log || fail "other kernels were blamed too"
    [[ ! -e kernels.o ]] || fail "the refused build left an object"
done
quantizer=$(grep -om1 'mxfp4_gfx950_quantize\w*' log | head -n 1)
! "$tuner" scan "$("$tuner" kernel "$quantizer" 2>log | cut -d ' ' -f 2)" &>log || fail "scan passed a hazard"
grep -q "$reason" log || fail "scan gave no reason"
cp "$source/kernels/gfx950/quantize.hip" kernels/gfx950

# Cached kernels are listed in one run, whose failure must be put down to the right one.
"$tuner" embed --table table --list >embedded 2>log || fail "the repaired kernel was refused"
mkdir cache
while read -r _ path; do cp "$path" "$path".{log,hash} cache; done <embedded
read -r damaged path < <(sed -n 5p embedded)
truncate -s 100 "cache/${path##*/}"
! MXFP4_CACHE=$work/cache "$tuner" embed --table table --list &>log || fail "a damaged kernel was embedded"
grep -q "$damaged does not compile: the hazard scan could not run" log || fail "the damaged kernel was not named"

# Not even the default kernel, which is spared the gate's limits, may run in a tune.
default=$(grep -oP '\bmxfp4_gfx950_\w+' table/results.csv)
family=$(cut -d _ -f 3 <<<"$default")
add_kernel "kernels/gfx950/$family.hip" "s_nop 5"
! "$tuner" tune --shape 4,64,256 --match "$default" --out tuned &>log || fail "a tune accepted a hazard"
grep -q "$reason" tuned/journal.csv || fail "the journal has no reason"
! grep -qs ',simulated,' tuned/results.csv || fail "a kernel with a hazard won a row"
echo "ok gfx950: hazards"
