#!/usr/bin/env bash
# detect-toolchain.sh TARGET BUILD TABLE   writes BUILD/toolchain.ninja, toolchain.h and areas.ninja
# detect-toolchain.sh --targets            lists the targets that this machine can compile
# detect-toolchain.sh --obstacles TARGET   says why it cannot compile that one
# detect-toolchain.sh --expected           lists those whose device or ROCm is here, so that leaving one out is an error
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/compilers.sh
source "$root/scripts/compilers.sh"

fail() {
    echo "error: $*" >&2
    exit 1
}

# Quotes a path for a command in a ninja file.
ninja_word() {
    printf %q "$1" | sed 's/\$/$$/g'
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

if [[ ${1:-} == --obstacles ]]; then
    obstacles "$2"
    exit
fi
if [[ ${1:-} == --expected ]]; then
    "$root/scripts/pick-target.sh" 2>/dev/null
    [[ ! -d $rocm/lib ]] || echo gfx950
    exit
fi

[[ $# == 3 ]] || fail "usage: detect-toolchain.sh TARGET BUILD TABLE (no path may hold a space)"
target=$1 build=$2 table=$(realpath -m "$3")
[[ -f $root/lib/runtime_$target.c ]] || fail "unknown TARGET '$target': choose gfx950, sm_90 or cpu"
[[ $root$table =~ ^[[:alnum:]/._+@,=~-]+$ ]] ||
    fail "the checkout's and the table's paths may hold only letters, digits and /._+@,=~-: $root, $table"
disassembler='' runtime_ldflags=''
if ! compiler=$(kernel_compiler "$target") || ! runtime=$(runtime_cflags "$target") ||
    { [[ $target == gfx950 ]] && ! disassembler=$(gfx950_disassembler "$compiler"); }; then
    fail "cannot build for $target."$'\n'"$(obstacles "$target")"
fi
# The tuner and the probe then find the runtime of the ROCm that built them. The library names no such folder.
if [[ $target == gfx950 && -d $rocm/lib ]]; then
    runtime_ldflags="-Wl,--enable-new-dtags,-rpath,$(ninja_word "$rocm/lib")"
fi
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
runtime_ldflags = $runtime_ldflags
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
#define KERNEL_DISASSEMBLER "$disassembler"
#define KERNEL_COMPILER_VERSION "$("$compiler" --version | grep -m1 -E 'clang version|release|[0-9]+\.[0-9]+' | tr -d '"\134')"
END

for fragment in "$root"/tuner/build.ninja "$root"/tests/*/build.ninja; do
    if [[ -f $fragment ]]; then echo "subninja $fragment"; fi
done | write_if_changed "$build/areas.ninja"
