#!/usr/bin/env bash
# fuzz.sh [SECONDS]   fuzzes the tuner's parsers with libFuzzer. It needs clang-22 and libclang-rt-22-dev.
set -euo pipefail
cd "$(dirname "$0")/../.."

CC=${FUZZ_CC:-clang-22} CFLAGS=-fsanitize=fuzzer-no-link \
    make -s build TARGET=cpu SANITIZE=address BUILD=build/fuzz GOALS=tuner/libfuzzer
mkdir -p build/fuzz/corpus
build/fuzz/tuner/libfuzzer build/fuzz/corpus tests/tuner/seeds -max_total_time="${1:-60}" -max_len=2048 \
    -timeout=5 -close_fd_mask=2 -artifact_prefix=build/fuzz/
