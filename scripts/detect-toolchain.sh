#!/usr/bin/env bash
# detect-toolchain.sh TARGET BUILD TABLE   writes BUILD/toolchain.ninja, toolchain.h and areas.ninja
# detect-toolchain.sh --targets            lists the targets that this machine can compile
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/compilers.sh
source "$root/scripts/compilers.sh"

fail() {
    echo "error: $*" >&2
    exit 1
}

# Keeps the old file, and so its time, where nothing has changed.
write_if_changed() {
    cat >"$1.new"
    if cmp -s "$1.new" "$1"; then rm "$1.new"; else mv "$1.new" "$1"; fi
}

if [[ ${1:-} == --targets ]]; then
    for target in gfx950 sm_90 cpu; do
        if can_build $target; then echo $target; fi
    done
    exit
fi

[[ $# == 3 ]] || fail "usage: detect-toolchain.sh TARGET BUILD TABLE (no path may hold a space)"
target=$1 build=$2 table=$(realpath -m "$3")
[[ -f $root/lib/runtime_$target.c ]] || fail "unknown TARGET '$target': choose gfx950, sm_90 or cpu"
[[ $root$table =~ ^[[:alnum:]/._+@,=~-]+$ ]] ||
    fail "the checkout's and the table's paths may hold only letters, digits and /._+@,=~-: $root, $table"
compiler=$(kernel_compiler "$target") || fail "no compiler for $target${KERNEL_CC:+: $KERNEL_CC cannot build it}"
runtime=$(runtime_cflags "$target") || fail "no runtime headers for $target: set HIP_INCLUDE or CUDA_PATH"
lua=$(lua_package) || fail "pkg-config finds no Lua 5.4"

case ${SANITIZE:-} in
"") sanitizer=() ;;
thread) sanitizer=(-g -fsanitize=thread) ;;
address*) sanitizer=(-g -O1 "-fsanitize=address,undefined" -fno-sanitize-recover=all) ;;
*) fail "SANITIZE is address or thread, not '$SANITIZE'" ;;
esac
mapfile -t command < <(echo "$compiler" && kernel_flags "$target")
[[ $target != cpu ]] || command+=("${sanitizer[@]}")

write_if_changed "$build/toolchain.ninja" <<END
root = $root
target = $target
table = $table
cc = $host_cc
kernel_cc = $compiler
werror = ${WERROR:+-Werror}
variant_flags = ${sanitizer[*]} ${CFLAGS:-}
runtime_cflags = $runtime
lua_cflags = $(pkg-config --cflags "$lua" | sed 's/-I/-isystem /g')
lua_libs = $(pkg-config --libs "$lua")
cmocka_cflags = $(pkg-config --cflags cmocka 2>/dev/null || true)
cmocka_libs = $(pkg-config --libs cmocka 2>/dev/null || echo -lcmocka)
END

write_if_changed "$build/toolchain.h" <<END
/* Written by scripts/detect-toolchain.sh. */
#define MXFP4_TARGET "$target"
#define MXFP4_SOURCE_ROOT "$root"
#define HOST_CC "$host_cc"
#define KERNEL_COMMAND $(printf '"%s", ' "${command[@]}" | sed 's/, $//')
#define KERNEL_COMPILER_VERSION "$("$compiler" --version | grep -m1 -E 'clang version|release|[0-9]+\.[0-9]+' | tr -d '"\134')"
END

for fragment in "$root"/tuner/build.ninja "$root"/tests/*/build.ninja; do
    if [[ -f $fragment ]]; then echo "subninja $fragment"; fi
done | write_if_changed "$build/areas.ninja"
