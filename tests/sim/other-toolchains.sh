#!/usr/bin/env bash
# The gfx950 suites under the toolchain nearest to a user's ROCm 7: clang 20 and the HIP 7 headers. It also runs
# the cross-check against Triton. This takes minutes, and is not part of `make test`.
#
# OTHER_CLANG      a clang 20 with its lld; else conda-forge's, by way of micromamba
# TRITON_PYTHON    a Python with Triton 3.9; else a new virtual environment
# OTHER_HIP        a folder of HIP headers; else those that Triton ships
set -euo pipefail
cd "$(dirname "$0")/../.."
tools=$PWD/build/other-toolchains
mkdir -p "$tools"

clang=${OTHER_CLANG:-$tools/clang/bin/clang-20}
if [[ -z ${OTHER_CLANG:-} && ! -x $clang ]]; then
    command -v micromamba >/dev/null || { echo "error: install micromamba, or set OTHER_CLANG" >&2 && exit 1; }
    micromamba create --yes --quiet --prefix "$tools/clang" --channel conda-forge clang=20 lld=20
fi

python=${TRITON_PYTHON:-$tools/triton/bin/python}
if [[ -z ${TRITON_PYTHON:-} ]] && ! "$python" -c 'import triton' 2>/dev/null; then
    python3 -m venv "$tools/triton"
    "$python" -m pip install --quiet 'triton==3.9.*'
fi
headers=${OTHER_HIP:-$("$python" -c 'import triton; print(triton.__path__[0])')/backends/amd/include}
[[ -f $headers/hip/hip_version.h ]] || { echo "error: $headers holds no HIP headers" >&2 && exit 1; }

TRITON_CACHE_DIR=$tools/triton-cache TRITON_DEFAULT_FP_FUSION=1 "$python" -B tests/sim/triton/compile.py "$tools/kernels"

export KERNEL_CC=$clang HIP_INCLUDE=$headers TRITON_KERNELS=$tools/kernels BUILD=build/other-toolchains/gfx950
"$clang" --version | head -n 1
echo "HIP $(sed -n 's/^#define HIP_VERSION_M[AI][JN]OR //p' "$headers/hip/hip_version.h" | paste -sd .)"
tests/sim/run.sh
tests/gfx950/run.sh
