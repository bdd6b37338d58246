# shellcheck shell=bash
# What this folder's scripts share. To be sourced from the repository's root.
# shellcheck source=scripts/compilers.sh
source scripts/compilers.sh

build=${BUILD:-build/gfx950}
tuner=$build/mxfp4-tune

fail() {
    echo "error: $*" >&2
    exit 1
}

# use_simulator GOAL... builds the goals, and puts the stand-in in HIP's place.
use_simulator() {
    make -s build TARGET=gfx950 BUILD="$build" GOALS="stand-in $*" >&2
    LD_LIBRARY_PATH=$(realpath "$build/stand-in")${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export LD_LIBRARY_PATH
    is_upstream_clang '20|22|23' || export MXFP4_UNVETTED_COMPILER=1
}

# is_upstream_clang PATTERN   of the kernel compiler's major version
is_upstream_clang() {
    local version
    version=$("$(kernel_compiler gfx950)" --version)
    grep -qE "^(Debian |Ubuntu )?clang version ($1)\." <<<"$version"
}

# code_object KERNEL prints where its compiled code is.
code_object() {
    "$tuner" kernel "$1" | cut -d ' ' -f 2
}

# instructions FILE prints a code object's instructions and entry points, without addresses or its name.
instructions() {
    "$(sed -n 's/^#define KERNEL_DISASSEMBLER "\(.*\)"$/\1/p' "$build/toolchain.h")" -d --mcpu=gfx950 --no-leading-addr - <"$1" |
        sed -E 's| *//.*||; s/<mxfp4_.*_(f[01]|n[0-9]+k[0-9]+)/</'
}
