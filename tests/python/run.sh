#!/usr/bin/env bash
# run.sh [PYTEST_ARGUMENT...]   the Python package and its examples, on cpu and on any GPU that PyTorch sees.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/python/environment.sh

python=$(find_python numpy ml_dtypes pytest) || exit 77
target=$(scripts/pick-target.sh 2>/dev/null)
make -s build TARGET=cpu GOALS=library
[[ $target == cpu ]] || make -s build TARGET="$target" GOALS=library

unset MXFP4_TUNED_LIBRARY
export MXFP4_CACHE=${MXFP4_CACHE:-$PWD/build/cache}
"$python" -m pytest -q tests/python "$@"
