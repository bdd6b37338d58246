#!/usr/bin/env bash
# emulate.sh COMMAND...   runs it with the emulator as the CUDA driver and the kernel compiler. There,
# `make ... TARGET=sm_90` builds in build/sm_90-emulated.
set -euo pipefail
cd "$(dirname "$0")/../.."
export BUILD=build/sm_90-emulated KERNEL_CC=$PWD/tests/sm_90/emulator/nvcc
make -s build TARGET=sm_90 GOALS="sm_90/emulator/libcuda.so.1 mxfp4-tune"
LD_LIBRARY_PATH=$PWD/$BUILD/sm_90/emulator exec "$@"
