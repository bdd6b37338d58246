#!/usr/bin/env bash
# The library and the harness under ASan and UBSan, the cpu kernels, and every target's archive.
set -euo pipefail
# shellcheck source=scripts/compilers.sh
source scripts/compilers.sh

make -s build TARGET=cpu SANITIZE=address GOALS="core-tests mxfp4-probe"
for suite in reference harness expert_harness arguments expert_arguments quantize_arguments dispatch picks archive experts; do
    build/cpu-asan/core/test-$suite
done
build/cpu-asan/mxfp4-tune check
build/cpu-asan/mxfp4-tune sweep --family dot --sample 9
build/cpu-asan/mxfp4-tune sweep --family fma --sample 3
build/cpu-asan/mxfp4-tune sweep --family experts --sample 3

for target in cpu gfx950 sm_90; do
    if can_build $target; then
        make -s lib TARGET=$target
        tests/core/check-archive.sh build/$target/libmxfp4_tuned.a
        tests/catalog/sizes.sh $target
    else
        echo "skipped: the $target archive, for which this machine has no compiler"
    fi
done

for example in gemm experts; do
    "$host_cc" -std=c11 -Wall -Wextra -Werror -Ilib examples/$example.c build/cpu/libmxfp4_tuned.a -pthread -ldl \
        -o build/cpu/example
    build/cpu/example
done
tests/core/packages.sh
