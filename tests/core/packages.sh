#!/usr/bin/env bash
# scripts/packages.sh on an imitation of a fresh machine, whose apt-get only takes notes.
set -euo pipefail
machine=$(mktemp -d)
trap 'rm -rf "$machine"' EXIT
mkdir "$machine/bin" "$machine/rocm"
for tool in bash env dirname mktemp cat rm cc ar pkg-config; do ln -s "$(command -v $tool)" "$machine/bin/"; done
printf '#!/bin/sh\necho "$@" >>%s/apt.log\n' "$machine" >"$machine/bin/apt-get"
printf '#!/bin/sh\nexec "$@"\n' >"$machine/bin/sudo"
# shellcheck disable=SC2016 # the imitation expands it
printf '#!/bin/sh\n[ "$2" != clang-22 ]\n' >"$machine/bin/apt-cache"
chmod +x "$machine"/bin/{apt-get,apt-cache,sudo}

# on_machine VARIABLE=VALUE... prints what the script said, then what apt-get was asked.
on_machine() {
    : >"$machine/apt.log"
    env -i PATH="$machine/bin" ROCM_PATH="$machine/none" HIP_INCLUDE="$machine/none" "$@" \
        scripts/packages.sh build gfx950 2>&1 || echo "it failed"
    cat "$machine/apt.log"
}

expect() {
    grep -qE "$2" <<<"$1" || { echo "expected /$2/ in: $1" >&2 && exit 1; }
}

refute() {
    ! grep -qE "$2" <<<"$1" || { echo "did not expect /$2/ in: $1" >&2 && exit 1; }
}

expect "$(on_machine)" '^install .* ninja-build clang-21 lld-21 llvm-21 libamdhip64-dev$'
refute "$(on_machine ROCM_PATH="$machine/rocm")" libamdhip64
opted_out=$(on_machine NO_INSTALL=1)
expect "$opted_out" 'Missing packages.*ninja-build'
expect "$opted_out" 'it failed'
refute "$opted_out" '^(install|update)'
rm "$machine/bin/apt-get"
expect "$(on_machine)" 'error: install them'
ln -s sudo "$machine/bin/dnf"
expect "$(on_machine)" 'dnf install .*ninja-build clang lld llvm rocm-hip-devel$'
echo "packages: every case holds"
