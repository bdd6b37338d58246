#!/usr/bin/env bash
# Installs the library each way that users do, and uses it from outside the checkout.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/python/environment.sh

root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r tests/install/consumer "$scratch"
strict=(-Wall -Wextra -Wpedantic -Werror)
mapfile -t targets < <(scripts/detect-toolchain.sh --targets)
# The builds from scratch share the checkout's kernels, and spend no time optimising the tuner.
export MXFP4_CACHE=${MXFP4_CACHE:-$root/build/cache}

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# with_pkg_config PREFIX TARGET
with_pkg_config() (
    cd "$scratch/consumer"
    read -ra flags < <(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs mxfp4_tuned)
    c++ -std=c++11 "${strict[@]}" -shared -fPIC -Wl,--no-undefined plugin.cpp "${flags[@]}" -o libplugin.so
    cc host.c ./libplugin.so -o host
    [[ $(./host) == "$2: "* ]] || fail "the shared object does not hold the $2 archive"
    [[ $2 == cpu ]] || return 0
    cc -std=c99 "${strict[@]}" frozen.c "${flags[@]}" -o frozen
    ./frozen
)

# with_cmake PREFIX
with_cmake() {
    rm -rf "$scratch/cmake"
    cmake -G Ninja -S "$scratch/consumer" -B "$scratch/cmake" -DCMAKE_PREFIX_PATH="$1" >/dev/null
    cmake --build "$scratch/cmake" >/dev/null
    "$scratch/cmake/frozen"
    [[ $("$scratch/cmake/host") == "cpu: opened" ]] || fail "the CMake build cannot open a context"
}

# with_pip NAME REQUIREMENT TARGET...
with_pip() (
    cd "$scratch"
    "$python" -m pip --quiet install --no-index --no-deps --no-build-isolation --no-cache-dir --target "$1" "$2"
    env -u MXFP4_TUNED_LIBRARY PYTHONPATH="$scratch/$1" "$python" consumer/installed.py "$scratch/$1" "${@:3}"
)

# tune_with NAME PYTEST_ARGUMENT...
tune_with() (
    cd "$scratch/consumer"
    env -u MXFP4_TUNED_LIBRARY PYTHONPATH="$scratch/$1" CHECKOUT="$root" \
        "$python" -m pytest --quiet -rs -p no:cacheprovider test_tuning.py "${@:2}"
)

for target in "${targets[@]}"; do
    echo "make install, $target"
    make -s install TARGET="$target" DESTDIR="$scratch/staged" PREFIX="/opt/$target"
    with_pkg_config "$scratch/staged/opt/$target" "$target"
done
with_cmake "$scratch/staged/opt/cpu"

echo "make dist"
tar -xf "$(scripts/dist.sh "$scratch")" -C "$scratch"
unpacked=$scratch/mxfp4-tuned-$(scripts/version.sh)
CFLAGS=-O0 make -s -C "$unpacked" install TARGET=cpu PREFIX="$scratch/from-dist" >/dev/null
with_pkg_config "$scratch/from-dist" cpu
with_cmake "$scratch/from-dist"

echo "make dist, after a first tune"
git -C "$unpacked" init --quiet
git -C "$unpacked" add --all
git -C "$unpacked" -c user.name=test -c user.email=test@localhost commit --quiet --no-gpg-sign --message=Source
mkdir "$unpacked/generated/new"
touch "$unpacked"/{generated/new/{results.csv,journal.csv},notes.txt}
listing=$(tar -tf "$("$unpacked/scripts/dist.sh" "$scratch/tuned")")
[[ $listing == *generated/new/results.csv* ]] || fail "the source archive lacks a new table's results"
[[ $listing != *generated/new/journal.csv* && $listing != *notes.txt* ]] || fail "the source archive holds stray files"

python=$(find_python numpy ml_dtypes pip hatchling pytest) || exit 0
export PIP_ROOT_USER_ACTION=ignore

echo "pip, from a wheel"
"$python" -m pip --quiet wheel --no-index --no-deps --no-build-isolation --wheel-dir "$scratch" .
with_pip "from wheel" "$scratch"/*.whl "${targets[@]}"
[[ ${targets[0]} != gfx950 ]] || make -s build TARGET=gfx950 GOALS=stand-in
tune_with "from wheel"

if [[ ${targets[0]} == gfx950 ]]; then
    echo "pip, on a machine whose ROCm cannot build gfx950"
    mkdir -p "$scratch/rocm/lib"
    refusal=$(ROCM_PATH=$scratch/rocm HIP_INCLUDE=$scratch/rocm with_pip broken "$root" 2>&1) && fail "gfx950 was left out"
    [[ $refusal == *"set up for gfx950"*"hip_runtime_api.h is not in"* ]] || fail "pip gave no reason: $refusal"
fi

echo "pip, from a git URL"
MXFP4_TARGETS=cpu CFLAGS=-O0 with_pip from-git "git+file://$unpacked" cpu
rm -rf "$unpacked"
tune_with from-git -k "next_process or left_out"
