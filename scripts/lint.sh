#!/usr/bin/env bash
# lint.sh [FILE...]   formatters and linters, over those files or over every file of the project.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/compilers.sh
source scripts/compilers.sh

if [[ $# == 0 ]]; then
    mapfile -t files < <(git ls-files --cached --others --exclude-standard | grep -v '^generated/')
else
    files=("$@")
fi
failed=()

# lint NAME PATTERN COMMAND...   runs the command on the files that match, if any do
lint() {
    local name=$1 matches
    mapfile -t matches < <(printf '%s\n' "${files[@]}" | grep -E "$2")
    shift 2
    [[ ${#matches[@]} != 0 ]] || return 0
    echo "$name: ${#matches[@]} files"
    "$@" "${matches[@]}" || failed+=("$name")
}

# Each line of the input is one run's arguments. A trailing blank would make xargs join two.
# At its own limit of 225,000 nodes a function, the analyser takes five minutes more on two cores.
tidy_each() {
    local limit=(--extra-arg={-Xclang,-analyzer-config,-Xclang,"max-nodes=${ANALYZER_NODES:-15000}"})
    sed 's/ *$//' | xargs -L 1 -P "$(nproc)" clang-tidy-22 --quiet "${limit[@]}" 2>&1 |
        sed '/ generated\( when compiling .*\)\?\.$/d'
}

tidy_host_code() {
    make -s configure TARGET=cpu
    local flags
    flags="-std=c11 -D_GNU_SOURCE -Wall -Wextra -Ibuild/cpu -Igenerated/cpu -Ilib -Ikernels -Ituner -Ituner/harness"
    flags+=" -Itests -Itests/sim $(pkg-config --cflags "$(lua_package)" | sed 's/-I/-isystem /g') $(runtime_cflags gfx950)"
    if ! flags+=" $(runtime_cflags sm_90)"; then
        echo "skipped: clang-tidy on files that include cuda.h, since there is no CUDA toolkit"
        mapfile -t without_cuda < <(grep -L '<cuda' "$@")
        set -- "${without_cuda[@]}"
    fi
    printf "%s -- $flags\n" "$@" | tidy_each
}

tidy_emulator() {
    local cuda_flags
    cuda_flags=$(runtime_cflags sm_90) || { echo "skipped: there is no CUDA toolkit" && return; }
    printf "%s -- -std=c++20 -Wall -Wextra -Ikernels $cuda_flags\n" "$@" | tidy_each
}

# tidy_kernels TARGET FLAGS SOURCE...   a kernel compiles only as a configuration, so each gets two
tidy_kernels() {
    local target=$1 flags=$2 tuner=build/$1/mxfp4-tune source
    can_build "$target" || { echo "skipped: there is no compiler for $target" && return; }
    make -s tuner TARGET="$target" >/dev/null || return
    for source in "${@:3}"; do
        "$tuner" sweep --list --sample 2 --family "$(basename "${source%.*}")" 2>/dev/null | sed -n 1,2p
    done | xargs "$tuner" kernel --arguments | sed "s| | -- $flags |" | tidy_each
}

python_tool() {
    scripts/python-env.sh >/dev/null
    "${MXFP4_VENV:-build/venv}/bin/$1" "${@:2}"
}

# pyproject.toml says which files are source.
check_types() {
    local lenience=()
    if ! python_tool python -c 'import torch' 2>/dev/null; then
        echo "skipped: the types that come from PyTorch, which is not installed"
        lenience=(--allow-subclassing-any --allow-untyped-decorators --no-warn-return-any)
    fi
    python_tool mypy "${lenience[@]}"
}

# Under another compiler a row is judged by its source hash, so the committed ones must be up to date.
check_tables() {
    local table target copy status=0
    copy=$(mktemp -d)
    for table in generated/*/results.csv; do
        target=$(sed -n '2s/^[^,]*,\([^,]*\),.*/\1/p' "$table")
        can_build "$target" || { echo "skipped: $table, since there is no compiler for $target" && continue; }
        sed -E '2,$s/,("[^"]*"|[^,]*)(,[^,]*,[^,]+)$/,another compiler\2/' "$table" >"$copy/results.csv"
        make -s tuner TARGET="$target" >/dev/null
        "build/$target/mxfp4-tune" emit --out "$copy" &>/dev/null && continue
        echo "$table would not build under another compiler: run build/$target/mxfp4-tune emit --out ${table%/*}"
        status=1
    done
    rm -r "$copy"
    return $status
}

lint "folder includes" '^(lib|tuner|kernels)/.*\.(c|h|hip|cu)$' python_tool python scripts/check_includes.py
lint tables '^(kernels|tuner/catalog)/' check_tables
lint clang-format '\.(c|h|cc|cpp|hip|cu|cuh)$' clang-format-22 --dry-run --Werror
lint luacheck '\.lua$' luacheck --quiet
lint shellcheck '\.sh$|^\.ci/run$' shellcheck --external-sources
lint ruff '\.py$' python_tool ruff check --quiet
lint "ruff format" '\.py$' python_tool ruff format --check --quiet
lint mypy '\.py$' check_types
lint clang-tidy '^(lib|tuner|tests|examples)/.*\.c$' tidy_host_code
lint "clang-tidy, emulator" '^tests/sm_90/.*\.cpp$' tidy_emulator
lint "clang-tidy, cpu" '^kernels/cpu/.*\.c$' tidy_kernels cpu "-std=c11 -Wall -Wextra"
lint "clang-tidy, gfx950" '^kernels/.*\.hip$' tidy_kernels gfx950 "${gfx950_flags[*]/-Rpass*/}"
lint "clang-tidy, sm_90" '^kernels/.*\.cu$' tidy_kernels sm_90 "-x cuda --cuda-gpu-arch=sm_90a --cuda-device-only \
-nocudainc -nocudalib -Wno-unknown-cuda-version -std=c++17 -Wall -Wextra"

if [[ ${#failed[@]} != 0 ]]; then
    echo "lint failed: ${failed[*]}" >&2
    exit 1
fi
