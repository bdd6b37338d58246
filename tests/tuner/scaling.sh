#!/usr/bin/env bash
# scaling.sh [SHAPES...]   the tuner's own time and memory, on a mock timer, at 1,500 and 15,000 shapes.
# It tries 26 mock candidates a shape. With TARGET=sm_90 or gfx950 it lists and ranks that target's real candidates
# and, so as not to compile them all, tries only the default. It needs GNU time.
set -euo pipefail
cd "$(dirname "$0")/../.."
target=${TARGET:-cpu} config='return { trials = 1 }'
make -s build TARGET="$target" GOALS=tuner/mock-tune >/dev/null
tuner=$PWD/build/$target/tuner/mock-tune
if [[ $target == cpu ]]; then
    export MXFP4_ROOT=$PWD/tests/tuner/mock_root
    config='return { space = { toy = { split = { 1 } } } }'
else
    export MOCK_UNITS=132
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
echo "$config" >config.lua
"$tuner" tune config.lua --shape 1,16,32 --out warm &>log

# measure STEP WORDS...
measure() {
    command time -o figures -f '%U %S %M' "$tuner" "${@:2}" &>log || { cat log && exit 1; }
    awk -v shapes="$count" -v step="$1" '{ printf "%7d %-8s %8.2f %9.3f %7.1f\n", shapes, step, $1 + $2,
        1000 * ($1 + $2) / shapes, $3 / 1024 }' figures
}

printf '%7s %-8s %8s %9s %7s\n' shapes step 'CPU s' 'ms/shape' MiB
[[ $# != 0 ]] || set -- 1500 15000
for count; do
    awk -v count="$count" 'BEGIN { for (i = 0; i < count; i++) print 2 ^ (i % 10) "," 4096 + int(i / 10) ",4096" }' >shapes.csv
    measure tune tune config.lua --shapes shapes.csv --out "$count"
    measure resume tune config.lua --shapes shapes.csv --out "$count" --shape 1,1,32
    measure emit emit --out "$count"
    measure merge merge "$count" "$count" --out "merged-$count"
    measure report report "$count" --compare "merged-$count"
done
