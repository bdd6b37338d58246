#!/usr/bin/env bash
# sizes.sh TARGET [TABLE]   The archive holds the operations of its table's rows, and none but those and the ones on
# packed MXFP4 weights. Each one's general kernels take at most 512 KiB, and the committed table's archive 4 MiB.
set -euo pipefail
target=$1 table=${2:-generated/$1}

python3 - "$target" "$table" <<'END'
import csv, re, subprocess, sys
from collections import defaultdict
from pathlib import Path

target, table = sys.argv[1], Path(sys.argv[2])

def tuner(*words):
    return subprocess.check_output([f"build/{target}/mxfp4-tune", *words], text=True).splitlines()

code_bytes = {name: Path(path).stat().st_size for name, path in map(str.split, tuner("embed", "--table", table, "--list"))}
general = defaultdict(set)
for operation, kernel in re.findall(r"\{op_(\w+), (\w+)_index,", (table / "dispatch_table.h").read_text()):
    general[operation].add(kernel)

results = table / "results.csv"
named = {row["operation"] for row in csv.DictReader(results.open())} if results.exists() else set()
expected = named | {operation for operation in tuner("operations") if "_by_" not in operation}
assert set(general) == expected, f"{table} differs in {set(general) ^ expected}"

sizes = {operation: sum(map(code_bytes.get, kernels)) for operation, kernels in general.items()}
largest = max(sizes, key=sizes.get)
print(f"{table}: {len(sizes)} operations; the general kernels of {largest} are the largest, at {sizes[largest]} bytes")
assert sizes[largest] <= 512 << 10, "that is over 512 KiB"
END

if [[ $# == 1 && -z $(git status --porcelain "$table" 2>/dev/null) ]]; then
    bytes=$(wc -c <"build/$target/libmxfp4_tuned.a")
    echo "build/$target/libmxfp4_tuned.a: $bytes bytes"
    ((bytes <= 4 << 20)) || { echo "that is over 4 MiB" >&2 && exit 1; }
elif [[ $# == 1 ]]; then
    echo "skipped: the limit on the $target archive's size, since its table has been tuned here"
fi
