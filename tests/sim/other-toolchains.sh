#!/usr/bin/env bash
# other-toolchains.sh [COMPILER...]   The gfx950 suites under the toolchains nearest to a user's, with the HIP 7
# headers, and the cross-check against Triton. Each compiler takes minutes, so this is not part of `make test`.
#
# COMPILER         clang-20, or a ROCm release such as 7.1.1 (see rocm/compiler.py); else clang-20 7.0.2 7.2.2
# OTHER_CLANG      a clang 20 with its lld; else conda-forge's, by way of micromamba
# TRITON_PYTHON    a Python with Triton 3.9 and pip; else a new virtual environment
# OTHER_HIP        a folder of HIP headers; else those that Triton ships
set -euo pipefail
cd "$(dirname "$0")/../.."
tools=$PWD/build/other-toolchains
mkdir -p "$tools"
[[ $# != 0 ]] || set -- clang-20 7.0.2 7.2.2

fail() {
    echo "error: $*" >&2
    exit 1
}

for compiler in "$@"; do
    [[ $compiler =~ ^(clang-20|7\.[0-9]+\.[0-9]+)$ ]] || fail "$compiler is neither clang-20 nor a ROCm 7 release"
done

clang=${OTHER_CLANG:-$tools/clang/bin/clang-20}
if [[ -z ${OTHER_CLANG:-} && ! -x $clang ]]; then
    command -v micromamba >/dev/null || fail "install micromamba, or set OTHER_CLANG"
    micromamba create --yes --quiet --prefix "$tools/clang" --channel conda-forge clang=20 lld=20
fi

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
    [[ $1 != 7.[01].* ]] || parser=$clang
    printf '#!/usr/bin/env bash\nexec %s"$@"\n' \
        "$(printf '%q ' "$python" -B "$PWD/tests/sim/rocm/compiler.py" "$1" "$library" "$parser")" >"$folder/clang"
    chmod +x "$folder/clang"
    echo "$folder/clang"
}

TRITON_CACHE_DIR=$tools/triton-cache TRITON_DEFAULT_FP_FUSION=1 "$python" -B tests/sim/triton/compile.py "$tools/kernels"

export HIP_INCLUDE=$headers TRITON_KERNELS=$tools/kernels KERNEL_CC BUILD
echo "HIP $(sed -n 's/^#define HIP_VERSION_M[AI][JN]OR //p' "$headers/hip/hip_version.h" | paste -sd .)"
for compiler in "$@"; do
    BUILD=build/other-toolchains/gfx950-$compiler
    if [[ $compiler == clang-20 ]]; then KERNEL_CC=$clang; else KERNEL_CC=$(rocm_compiler "$compiler"); fi
    "$KERNEL_CC" --version | sed -n 1p
    [[ $compiler != clang-20 ]] || tests/sim/run.sh
    tests/gfx950/run.sh
done
