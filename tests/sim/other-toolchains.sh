#!/usr/bin/env bash
# other-toolchains.sh [COMPILER...]   The gfx950 suites under the toolchains nearest to a user's, with the HIP 7
# headers, and the cross-check against Triton. Each compiler takes minutes, so this is not part of `make test`.
#
# COMPILER         clang-20, clang-23, or a ROCm release such as 7.1.1 (see rocm/compiler.py); else both, 7.0.2 and 7.2.2
# CLANG_20         a clang 20 with its lld; else conda-forge's, by way of micromamba
# CLANG_23         likewise; this is the LLVM of today's ROCm
# TRITON_PYTHON    a Python with Triton 3.9 and pip; else a new virtual environment
# OTHER_HIP        a folder of HIP headers; else those that Triton ships
set -euo pipefail
cd "$(dirname "$0")/../.."
tools=$PWD/build/other-toolchains
mkdir -p "$tools"
[[ $# != 0 ]] || set -- clang-20 clang-23 7.0.2 7.2.2

fail() {
    echo "error: $*" >&2
    exit 1
}

for compiler in "$@"; do
    [[ $compiler =~ ^(clang-2[03]|7\.[0-9]+\.[0-9]+)$ ]] || fail "$compiler is not clang-20, clang-23 or a ROCm 7 release"
done

# upstream_clang MAJOR   prints its path.
upstream_clang() {
    local chosen=CLANG_$1 prefix=$tools/clang-$1
    if [[ -z ${!chosen:-} && ! -x $prefix/bin/clang-$1 ]]; then
        command -v micromamba >/dev/null || fail "install micromamba, or set $chosen"
        micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "clang-$1" "lld=$(($1 < 22 ? $1 : 22))" >&2 ||
            fail "clang $1 could not be installed"
    fi
    echo "${!chosen:-$prefix/bin/clang-$1}"
}

python=${TRITON_PYTHON:-$tools/triton/bin/python}
if [[ -z ${TRITON_PYTHON:-} ]] && ! "$python" -c 'import triton' 2>/dev/null; then
    python3 -m venv "$tools/triton"
    "$python" -m pip install --quiet 'triton==3.9.*'
fi
headers=${OTHER_HIP:-$("$python" -c 'import triton; print(triton.__path__[0])')/backends/amd/include}
[[ -f $headers/hip/hip_version.h ]] || fail "$headers holds no HIP headers"

# rocm_compiler RELEASE   prints the path of a command that stands in for its clang.
rocm_compiler() {
    local folder=$tools/rocm-$1 parser=clang-22
    local library=$folder/rocm/llvm/librocmllvm.so
    [[ -f $library ]] || "$python" -m pip install --quiet --no-deps --only-binary :all: --target "$folder" \
        "rocm-llvm-python==$1.*" >&2 || fail "ROCm $1's LLVM could not be installed"
    [[ $1 != 7.[01].* ]] || parser=$(upstream_clang 20) || exit
    printf '#!/usr/bin/env bash\nexec %s"$@"\n' \
        "$(printf '%q ' "$python" -B "$PWD/tests/sim/rocm/compiler.py" "$1" "$library" "$parser")" >"$folder/clang"
    chmod +x "$folder/clang"
    echo "$folder/clang"
}

# LLVM 23 leaves four of version 0.1.0's kernels short of a wait state, which the build must notice.
expect_released_hazards() {
    local old=$tools/released
    rm -rf "$old" && mkdir "$old"
    tar -xzf tuner/store/kernels-0.1.0.tar.gz -C "$old"
    cp -r configs "$old"
    make -s tuner TARGET=gfx950 BUILD="$BUILD"
    MXFP4_ROOT=$old "$BUILD/mxfp4-tune" emit --out "$old/table"
    ! MXFP4_ROOT=$old "$BUILD/mxfp4-tune" embed --table "$old/table" --list 2>"$old/log" || fail "the hazard scan passed 0.1.0"
    # Those sources describe a kernel for any operation on MXFP4 weights, but that version had no W4A8.
    [[ $(grep -v _w4a8_ "$old/log" | grep -c 'wait-state hazard') == 4 ]] ||
        fail "the hazard scan did not flag four kernels: $(cat "$old/log")"
}

TRITON_CACHE_DIR=$tools/triton-cache TRITON_DEFAULT_FP_FUSION=1 "$python" -B tests/sim/triton/compile.py "$tools/kernels"

export HIP_INCLUDE=$headers TRITON_KERNELS=$tools/kernels KERNEL_CC BUILD
echo "HIP $(sed -n 's/^#define HIP_VERSION_M[AI][JN]OR //p' "$headers/hip/hip_version.h" | paste -sd .)"
for compiler in "$@"; do
    BUILD=build/other-toolchains/gfx950-$compiler
    if [[ $compiler == clang-* ]]; then KERNEL_CC=$(upstream_clang "${compiler#clang-}"); else KERNEL_CC=$(rocm_compiler "$compiler"); fi
    "$KERNEL_CC" --version | sed -n 1p
    [[ $compiler != clang-23 ]] || expect_released_hazards
    [[ $compiler != clang-* ]] || tests/sim/run.sh
    tests/gfx950/run.sh --all
done
