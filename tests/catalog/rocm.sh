#!/usr/bin/env bash
# Finding ROCm, in the build and at run time, with this machine's tools laid out as AMD's wheels lay out theirs.
set -euo pipefail
# shellcheck source=scripts/compilers.sh
source scripts/compilers.sh
make -s build TARGET=gfx950 GOALS="stand-in mxfp4-probe"
compiler=$(kernel_compiler gfx950)
disassembler=$(gfx950_disassembler "$compiler")
unset KERNEL_CC KERNEL_OBJDUMP ROCM_PATH HIP_INCLUDE LD_LIBRARY_PATH
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT

expect() {
    [[ $2 == *"$1"* ]] || { echo "FAIL: expected '$1' in: $2" >&2 && exit 1; }
}

# make_rocm FOLDER
make_rocm() {
    mkdir -p "$1"/{lib/llvm/bin,include/hip}
    touch "$1/include/hip/hip_runtime_api.h"
    # shellcheck disable=SC2016 # the imitation expands it
    printf '#!/bin/sh\nexec %s "$@"\n' "$compiler" >"$1/lib/llvm/bin/amdclang++"
    chmod +x "$1/lib/llvm/bin/amdclang++"
    ln -s "$disassembler" "$1/lib/llvm/bin/llvm-objdump"
    cp build/gfx950/stand-in/libamdhip64.so.7 "$1/lib"
}

# detected VARIABLE=VALUE... prints the toolchain, or the error.
detected() {
    env "$@" scripts/detect-toolchain.sh gfx950 "$work" generated/gfx950 2>&1 && cat "$work"/toolchain.{ninja,h}
}

python3 -m venv --without-pip "$work/venv"
from_pip=$(echo "$work"/venv/lib/python3*/site-packages)/_rocm_sdk_core
make_rocm "$from_pip"
found=$(detected VIRTUAL_ENV="$work/venv")
expect "kernel_cc = $from_pip/lib/llvm/bin/amdclang++" "$found"
expect "-isystem $from_pip/include" "$found"
expect "-rpath,$from_pip/lib" "$found"

make_rocm "$work/chosen"
expect "kernel_cc = $work/chosen/lib/llvm/bin/amdclang++" "$(detected VIRTUAL_ENV="$work/venv" ROCM_PATH="$work/chosen")"
expect "MI355X (simulated)" "$(ROCM_PATH=$work/chosen build/gfx950/mxfp4-probe bench --limit 1 2>&1 | sed '/^device:/q')"

printf '#!/bin/sh\necho "libxml2.so.2: cannot open shared object file" >&2\nexit 127\n' >"$work/broken"
chmod +x "$work/broken"
expect "libxml2.so.2: cannot open" "$(detected KERNEL_CC="$work/broken")"
expect "The hazard scan needs an llvm-objdump" "$(detected KERNEL_OBJDUMP=true)"

# The Slurm script, with an sbatch that only takes notes.
mkdir "$work/bin"
# shellcheck disable=SC2016 # the imitation expands it
printf '#!/bin/sh\necho "$@" >>%s/sbatch.log\necho 1\n' "$work" >"$work/bin/sbatch"
chmod +x "$work/bin/sbatch"
# gpu_options TARGET OPTIONS   prints those that the array and the merge asked for.
gpu_options() {
    : >"$work/sbatch.log"
    PATH=$work/bin:$PATH SBATCH_OPTIONS=$2 scripts/slurm-tune.sh "build/$1/mxfp4-tune" 2 "$work/out" --shape 4,64,256 >/dev/null
    echo "[$(grep -oE -- '--(gres|gpus)\S*' "$work/sbatch.log")]"
}
expect "[--gres=gpu:1]" "$(gpu_options gfx950 --partition=gpu)"
expect "[--gpus-per-node=8]" "$(gpu_options gfx950 --gpus-per-node=8)"
expect "[]" "$(gpu_options cpu "")"
echo "ok gfx950: finding ROCm"
