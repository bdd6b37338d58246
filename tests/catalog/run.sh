#!/usr/bin/env bash
# The catalog with real compilers: which edits outdate a row, the hazard scan, and finding ROCm.
set -euo pipefail

targets=$(scripts/detect-toolchain.sh --targets)
for target in cpu gfx950 sm_90; do
    if grep -qx $target <<<"$targets"; then
        tests/catalog/staleness.sh $target
    else
        echo "skipped: the catalog on $target, since there is no compiler for it"
    fi
done
if grep -qx gfx950 <<<"$targets"; then
    tests/catalog/hazards.sh
    tests/catalog/rocm.sh
fi
