#!/usr/bin/env bash
# record.sh JOURNAL >FILE   makes a fixture for test_replay.c from the journal of an exhaustive tune.
# The fixture stands alone, so it outlasts the kernels that it was measured on.
set -euo pipefail
export LC_ALL=C
[[ $# == 1 && -f $1 ]] || { sed -n '2s/^# //p' "$0" >&2 && exit 1; }

echo shape,family,parameters,estimate_us,microseconds,default
# A tune asks for the default first, so a shape's first timed kernel stands for it.
awk -F, '
    $5 != 0 || $6 != "screen" || $12 ~ /partial_sums_bytes/ { next }
    {
        shape = $1 "x" $2 "x" $3 ($NF ? "x" $(NF - 1) "x" $NF : "") " " $4
        formats = $4
        sub(/^moe_/, "", formats)
        at = index($7, "_" formats "_")
        family = substr($7, 1, at - 1)
        sub(/.*_/, "", family)
        parameters = substr($7, at + length(formats) + 2)
        sub(/_n[0-9]+k[0-9]+$/, "", parameters)
        if ($8 == "ok" && !(shape in first)) first[shape] = $7
        line[shape, $7] = shape "," family "," parameters "," $11 "," $9 "," (shape in first && $7 == first[shape] ? 1 : "")
    }
    END { for (key in line) print line[key] }' "$1" | sort -t, -k1,1V -k4,4n -k2,3
