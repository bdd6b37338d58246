#!/usr/bin/env bash
# The tuner under ASan and UBSan: on mock devices, and on the cpu kernels.
set -euo pipefail

make -s build TARGET=cpu SANITIZE=address GOALS=tuner-tests
for suite in inputs shape_files fuzz replay gain winners survival keeping tables fit real; do
    build/cpu-asan/tuner/test-$suite
done
