#!/usr/bin/env bash
# emulate.sh COMMAND...   runs it with the emulator as the CUDA driver and the kernel compiler. There,
# `make ... TARGET=sm_90` builds in build/sm_90-emulated.
set -euo pipefail
cd "$(dirname "$0")/../.."
export BUILD=build/sm_90-emulated KERNEL_CC=$PWD/tests/sm_90/emulator/nvcc
export TABLE=$BUILD/table
mkdir -p "$TABLE"
make -s build TARGET=sm_90 GOALS="sm_90/emulator/libcuda.so.1 mxfp4-tune"

# Emulated kernels are slow to compile, so the table has only a few of each operation's general kernels: the
# first of each family, and one that serves whatever those do not.
awk -F, -v OFS=, '
    !/mxfp4_/ { print; next }
    { split($2, name, "_") }
    $3 == 1 && $5 $6 $7 $8 == "" && !unbounded[$1]++ { $4 = ""; print; next }
    !families[$1, name[4]]++' kernels/sm_90/general.csv >"$TABLE/general.csv"
"$BUILD/mxfp4-tune" emit --out "$TABLE" 2>"$TABLE/emit.log" || { cat "$TABLE/emit.log" >&2 && exit 1; }
LD_LIBRARY_PATH=$PWD/$BUILD/sm_90/emulator exec "$@"
