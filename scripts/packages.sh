#!/usr/bin/env bash
# packages.sh NEED...   names the missing packages, and installs them on Debian and Ubuntu.
# A need is build, test, lint or a target. NO_INSTALL=1 only lists them.
set -euo pipefail
# shellcheck source=scripts/compilers.sh
source "$(dirname "$0")/compilers.sh"

missing=()  # the need cannot be met without these
optional=() # suites that lack these are reported as skipped

has() {
    command -v "$1" >/dev/null
}

# need_tools COMMAND:PACKAGE...
need_tools() {
    local pair
    for pair; do has "${pair%%:*}" || missing+=("${pair##*:}"); done
}

# Debian's HIP must never land on top of an installed ROCm.
gfx950_packages() {
    local compiler
    if compiler=$(kernel_compiler gfx950); then
        gfx950_disassembler "$compiler" >/dev/null || [[ -n ${KERNEL_OBJDUMP:-} ]] || echo llvm-LLVM
    elif [[ -z ${KERNEL_CC:-} ]]; then
        printf '%s\n' clang-LLVM lld-LLVM llvm-LLVM
    fi
    runtime_cflags gfx950 >/dev/null || [[ -d $rocm ]] || has hipconfig || echo libamdhip64-dev
}

# Where RHEL 9 and its relatives call a package something else.
declare -A rpm_names=([build-essential]="gcc gcc-c++" [pkg-config]=pkgconf-pkg-config [liblua5.4-dev]=lua-devel
    [libcmocka-dev]=libcmocka-devel [python3-venv]=python3-pip [clang-LLVM]=clang [lld-LLVM]=lld [llvm-LLVM]=llvm
    [libamdhip64-dev]=rocm-hip-devel [clang-format-22]=clang-tools-extra [clang-tidy-22]=clang-tools-extra
    [lua-check]=luacheck [shellcheck]=ShellCheck)

for need; do
    case $need in
    build)
        need_tools "$host_cc:build-essential" ar:binutils ninja:ninja-build pkg-config:pkg-config
        lua_package >/dev/null || missing+=(liblua5.4-dev)
        ;;
    gfx950) mapfile -t -O "${#missing[@]}" missing < <(gfx950_packages) ;;
    sm_90)
        can_build sm_90 || {
            echo "error: $(obstacles sm_90)" >&2
            exit 1
        }
        ;;
    test)
        need_tools c++:build-essential cmake:cmake git:git python3:python3
        pkg-config --exists cmocka 2>/dev/null || missing+=(libcmocka-dev)
        python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)
        mapfile -t optional < <(gfx950_packages)
        ;;
    lint)
        need_tools clang-format-22:clang-format-22 clang-tidy-22:clang-tidy-22 luacheck:lua-check shellcheck:shellcheck
        ;;
    esac
done
[[ ${#missing[@]} != 0 || ${#optional[@]} != 0 ]] || exit 0

wanted="${missing[*]} ${optional[*]}"
[[ " $* " != *" gfx950 "* ]] || obstacles gfx950
if has dnf; then
    names=()
    for package in $wanted; do names+=("${rpm_names[$package]:-$package}"); done
    echo "Missing packages, some of them in the CRB and EPEL repositories: dnf install ${names[*]}"
else
    echo "Missing packages, by their Debian names: ${wanted//LLVM/22}"
fi
as_root=()
[[ $EUID == 0 ]] || as_root=(sudo)
if [[ -n ${NO_INSTALL:-} ]] || ! has apt-get || ! has "${as_root[0]:-true}"; then
    [[ ${#missing[@]} != 0 ]] || exit 0
    echo "error: install them, and run this again" >&2
    exit 1
fi

echo "Installing them with apt-get (NO_INSTALL=1 turns this off)."
"${as_root[@]}" apt-get update -qq
llvm=
for version in 22 21 20; do
    if [[ -z $llvm ]] && apt-cache show "clang-$version" &>/dev/null; then llvm=$version; fi
done
packages=()
for package in $wanted; do
    if apt-cache show "${package//LLVM/$llvm}" &>/dev/null && [[ -n $llvm || $package != *LLVM ]]; then
        packages+=("${package//LLVM/$llvm}")
    elif [[ " ${missing[*]} " == *" $package "* ]]; then
        echo "error: this system's repositories have no ${package//LLVM/22}" >&2
        exit 1
    else
        echo "This system's repositories have no ${package//LLVM/22}; the suites that need it will be skipped."
    fi
done
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
