#!/usr/bin/env bash
# staleness.sh TARGET   which edits outdate a row, with that target's real compiler and kernels.
set -euo pipefail
target=$1 source=$PWD tuner=$PWD/build/$1/mxfp4-tune
make -s tuner TARGET="$target"
compiler=$(sed -n 's/^#define KERNEL_COMPILER_VERSION "\(.*\)"$/\1/p' "build/$target/toolchain.h")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export MXFP4_CACHE=$work/cache MXFP4_ROOT=$work/root

fail() {
    echo "FAIL $target: $1" >&2
    cat log >&2
    exit 1
}

# keeps WHAT FOLDER   every measured or simulated row is still one in the header
keeps() {
    "$tuner" emit --out "$2" &>log || fail "$1 outdated a row"
    local kept
    kept=$(grep -cE '_(MEASURED|SIMULATED)' "$2/dispatch_table.h") || fail "$1 left no row"
    [[ $kept == $(grep -c "^1,$target," "$2/results.csv") ]] || fail "$1 lost a row"
}

# outdates WHAT FOLDER REASON
outdates() {
    ! "$tuner" emit --out "$2" &>log || fail "$1 outdated no row"
    grep -q "^stale: .*$3" log || fail "$1 gave another reason than '$3'"
}

under_another_compiler() {
    mkdir -p other
    sed "s/$compiler/another 1.0/" "$1/results.csv" >other/results.csv
}

add_declaration() {
    sed -i 's/^typedef struct mxfp4_kernel_args/extern int nobody_uses_this(int);\n&/' "$MXFP4_ROOT/kernels/abi.h"
    grep -q nobody_uses_this "$MXFP4_ROOT/kernels/abi.h"
}

change_code() {
    sed -i '/^#define OPTION_C_TYPE/s/>> 8/>> 9/' "$MXFP4_ROOT/kernels/abi.h"
}

# Today's kernels. There may be no device, so a default row is passed off as measured.
mkdir root
cp -r "$source/kernels" "$source/configs" root
"$tuner" emit --shape 4,64,512 --out today &>log
python3 - "$compiler" <<'END'
import csv, sys
(row,) = csv.DictReader(open("today/results.csv"))
row.update(origin="measured", device="Any", compute_units="8", median_us="1", compiler=sys.argv[1])
with open("today/results.csv", "w") as file:
    csv.writer(file, lineterminator="\n").writerows([row.keys(), row.values()])
END
keeps "recording the code hash" today
mv root "moved-to-a-longer-path"
MXFP4_ROOT=$work/moved-to-a-longer-path
add_declaration
under_another_compiler today
outdates "an edit under another compiler" other "can be compared only under another 1.0"
keeps "an unused declaration" today
under_another_compiler today
keeps "another compiler, after emit," other
change_code
outdates "new machine code" today "its machine code or launch geometry has changed"

# A file that the tuner of 0.1.0 wrote, and that version's kernels with an edited header.
MXFP4_ROOT=$work/root
mkdir -p root/tuner old
cp -r "$source/configs" root
cp -r "$source/tuner/store" root/tuner
tar -xzf root/tuner/store/kernels-0.1.0.tar.gz -C root
cp "$source/tests/catalog/results-0.1.0.csv" old/results.csv
add_declaration
under_another_compiler old
keeps "an unused declaration since 0.1.0, under another compiler," other
keeps "an unused declaration since 0.1.0" old
python3 - "$source/tests/catalog/results-0.1.0.csv" old/results.csv <<'END' || fail "a cell of the old file changed"
import csv, sys
before, after = ([row | {"source_hash": ""} for row in csv.DictReader(open(path))] for path in sys.argv[1:])
sys.exit(len(before) != len(after) or not all(old.items() <= new.items() for old, new in zip(before, after)))
END
if [[ $target == cpu ]]; then
    cp "$source/tests/catalog/results-0.1.0.csv" old/results.csv
    change_code
    outdates "new machine code since 0.1.0" old "has changed"
fi
echo "ok $target: staleness"
