#!/usr/bin/env bash
# Full size on a GPU; scaled down on cpu, under ThreadSanitizer, and on the gfx950 simulator.
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/compilers.sh

# A deadlock is one of the faults looked for.
run() {
    timeout 300 "$@"
}

run_target() {
    make -s build TARGET="$1" GOALS=load-tests
    run "build/$1/load/test_streams"
    # malloc counts what its thread caches hold as in use.
    GLIBC_TUNABLES=glibc.malloc.tcache_count=0 run "build/$1/load/test_contexts"
}

run_target cpu

make -s build TARGET=cpu SANITIZE=thread GOALS=load/test_streams
# Older ThreadSanitizers cannot place their shadow memory under recent kernels' address randomisation.
fixed_addresses=(setarch "$(uname -m)" --addr-no-randomize)
"${fixed_addresses[@]}" true 2>/dev/null || fixed_addresses=()
TSAN_OPTIONS=halt_on_error=1 run "${fixed_addresses[@]}" build/cpu-tsan/load/test_streams

present=$(scripts/pick-target.sh 2>/dev/null)
if [[ $present == cpu ]]; then echo "skipped: the full load, which needs a GPU"; else run_target "$present"; fi

if can_build gfx950; then
    make -s build TARGET=gfx950 GOALS=stand-in
    LD_LIBRARY_PATH=$PWD/build/gfx950/stand-in MXFP4_SIM_DEVICES=2 run_target gfx950
else
    echo "skipped: the simulator, since nothing here compiles gfx950"
fi
