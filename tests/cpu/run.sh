#!/usr/bin/env bash
# The cpu kernels' parts. Whole kernels are swept in tests/core, under the sanitizers.
set -euo pipefail
cd "$(dirname "$0")/../.."

make -s build TARGET=cpu GOALS=cpu-tests
for part in numbers bf16 floats fp8 fp4; do
    build/cpu/cpu/test_$part
done
