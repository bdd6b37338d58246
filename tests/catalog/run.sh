#!/usr/bin/env bash
# The catalog with real compilers: which edits outdate a row.
set -euo pipefail

for target in cpu gfx950 sm_90; do
    if scripts/detect-toolchain.sh --targets | grep -x $target >/dev/null; then
        tests/catalog/staleness.sh $target
    else
        echo "skipped: staleness on $target, since there is no compiler for it"
    fi
done
