#!/bin/sh
# Makes the Python environment for the tests and linters, in build/venv or the folder that MXFP4_VENV names.
#
# With micromamba it includes a CPU build of PyTorch. Without, it sees the system's packages instead, since
# pip's PyTorch brings gigabytes of CUDA libraries: the tests use the PyTorch that they find, or say they skip.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
venv=${MXFP4_VENV:-$root/build/venv}
requirements=$root/tests/python/requirements.txt
installed=$venv/mxfp4-requirements.txt

cmp -s "$requirements" "$installed" && exit 0

if [ ! -x "$venv/bin/python" ]; then
    if command -v micromamba >/dev/null; then
        micromamba create --yes --quiet --prefix "$venv" --channel conda-forge \
            python=3.12 pip 'pytorch-cpu>=2.8' 'libblas=*=*openblas'
    else
        python3 -m venv --system-site-packages "$venv"
    fi
fi
"$venv/bin/python" -m pip install --quiet --requirement "$requirements"
cp "$requirements" "$installed"
