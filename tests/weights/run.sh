#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")/../.."

make -s build TARGET=cpu GOALS="weights-tests weights/bench_pack"
build/cpu/weights/test_pack
