#!/usr/bin/env bash
# detect-toolchain.sh TARGET BUILD TABLE   writes BUILD/toolchain.ninja, toolchain.h and areas.ninja
#
# With one of these it only prints an answer:
#   --targets              the targets that this machine can compile
#   --obstacles TARGET     why it cannot compile that one
#   --expected             the targets whose device or ROCm is here, so that leaving one out is an error
#   --environment TARGET   the variables that a wheel's tuner needs, one a line
#   --rocm, --lua-header   where those are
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

# find_tools TARGET sets compiler, version and disassembler, or fails.
find_tools() {
    disassembler=
    compiler=$(kernel_compiler "$1") || return
    version=$("$compiler" --version | sed -nE '/clang version|release|[0-9]+\.[0-9]+/{s/["\]//g;p;q}')
    [[ $1 != gfx950 ]] || disassembler=$(gfx950_disassembler "$compiler")
}

# answer QUESTION [TARGET]
answer() {
    case $1 in
    --targets) for target in gfx950 sm_90 cpu; do if can_build $target; then echo $target; fi; done ;;
    --obstacles) obstacles "$2" ;;
    --expected)
        "$root/scripts/pick-target.sh" 2>/dev/null
        [[ ! -d $rocm/lib ]] || echo gfx950
        ;;
    --environment)
        command -v "$host_cc" >/dev/null || fail "there is no C compiler: install one, or set CC."
        find_tools "$2" || fail "$(obstacles "$2")"
        printf '%s\n' "MXFP4_HOST_CC=$host_cc" "MXFP4_KERNEL_CC=$compiler" "MXFP4_KERNEL_CC_VERSION=$version" \
            "MXFP4_KERNEL_OBJDUMP=$disassembler"
        ;;
    --rocm) echo "$rocm" ;;
    --lua-header)
        read -ra flags < <(pkg-config --cflags "$(lua_package)")
        "$host_cc" "${flags[@]}" -M -x c - <<<'#include <lua.h>' | grep -o '[^ ]*/lua\.h'
        ;;
    *) fail "unknown option $1" ;;
    esac
}

if [[ ${1:-} == --* ]]; then
    answer "$@"
    exit
fi

[[ $# == 3 ]] || fail "usage: detect-toolchain.sh TARGET BUILD TABLE (no path may hold a space)"
target=$1 build=$2 table=$(realpath -m "$3")
[[ -f $root/lib/runtime_$target.c ]] || fail "unknown TARGET '$target': choose gfx950, sm_90 or cpu"
[[ $root$table =~ ^[[:alnum:]/._+@,=~-]+$ ]] ||
    fail "the checkout's and the table's paths may hold only letters, digits and /._+@,=~-: $root, $table"
if ! find_tools "$target" || ! runtime=$(runtime_cflags "$target"); then
    fail "cannot build for $target."$'\n'"$(obstacles "$target")"
fi
# The tuner and the probe then find the runtime of the ROCm that built them. The library names no such folder.
runtime_ldflags=
if [[ $target == gfx950 && -d $rocm/lib ]]; then
    runtime_ldflags="-Wl,--enable-new-dtags,-rpath,$(ninja_word "$rocm/lib")"
fi
lua=$(lua_package) || fail "pkg-config finds no Lua 5.4"
# A wheel's tuner takes Lua along. RHEL has no archive of it, but always has the shared library, which rpm needs.
portable_lua_libs=$("$host_cc" -print-file-name="lib$lua.a")
[[ -f $portable_lua_libs ]] || portable_lua_libs=$(pkg-config --libs "$lua")

case ${SANITIZE:-} in
"") sanitizer=() ;;
thread) sanitizer=(-g1 -O1 -fsanitize=thread) ;;
address*) sanitizer=(-g1 -O1 "-fsanitize=address,undefined" -fno-sanitize-recover=all) ;;
*) fail "SANITIZE is address or thread, not '$SANITIZE'" ;;
esac
mapfile -t flags < <(kernel_flags "$target")
[[ $target != cpu ]] || flags+=("${sanitizer[@]}")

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
portable_lua_libs = $portable_lua_libs
cmocka_cflags = $(pkg-config --cflags cmocka 2>/dev/null || true)
cmocka_libs = $(pkg-config --libs cmocka 2>/dev/null || echo -lcmocka)
END

write_if_changed "$build/toolchain.h" <<END
/* Written by scripts/detect-toolchain.sh. */
#define MXFP4_TARGET "$target"
#define MXFP4_SOURCE_ROOT "$root"
#define HOST_CC "$host_cc"
#define KERNEL_CC "$compiler"
#define KERNEL_FLAGS $(printf '"%s", ' "${flags[@]}" | sed 's/, $//')
#define KERNEL_DISASSEMBLER "$disassembler"
#define KERNEL_COMPILER_VERSION "$version"
END

for fragment in "$root"/tuner/build.ninja "$root"/tests/*/build.ninja; do
    if [[ -f $fragment ]]; then echo "subninja $fragment"; fi
done | write_if_changed "$build/areas.ninja"
