#!/usr/bin/env bash
# record.sh DIR >tests/tuner/recorded.csv   makes test_replay.c's fixture from the folder of an exhaustive tune.
# The fixture stands alone, so it outlasts the kernels that it was measured on.
set -euo pipefail
export LC_ALL=C
[[ $# == 1 && -f $1/results.csv && -f $1/journal.csv ]] || { sed -n '2s/^# //p' "$0" >&2 && exit 1; }

awk -F, 'NR == 2 { printf "# An exhaustive tune on %s, with %s timing, on %s. See record.sh.\n", $3, $15, substr($NF, 1, 10) }' \
    "$1/results.csv"
echo shape,family,parameters,estimate_us,microseconds,default
awk -F, '
    FNR == 1 { next }
    NR == FNR { if ($6 == 0 && $10 == "measured") fallback[$7 "x" $8 "x" $9 " " $5] = $16; next }
    { shape = $1 "x" $2 "x" $3 " " $4 }
    $5 == 0 && $6 == "screen" && shape in fallback && $12 !~ /partial_sums_bytes/ {
        at = index($7, "_" $4 "_")
        family = substr($7, 1, at - 1)
        sub(/.*_/, "", family)
        parameters = substr($7, at + length($4) + 2)
        sub(/_n[0-9]+k[0-9]+$/, "", parameters)
        line[shape, $7] = shape "," family "," parameters "," $11 "," $9 "," ($7 == fallback[shape] ? 1 : "")
    }
    END { for (key in line) print line[key] }' "$1/results.csv" "$1/journal.csv" | sort -t, -k1,1V -k4,4n -k2,3
