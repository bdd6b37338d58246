#!/usr/bin/env bash
# run.sh TARGET BUILD [OPTION...]   times the archive in BUILD, beside its peers where the target has any.
set -euo pipefail
cd "$(dirname "$0")/../.."
target=${1:?usage: run.sh TARGET BUILD} build=${2:?usage: run.sh TARGET BUILD}
# shellcheck source=tests/python/environment.sh
source tests/python/environment.sh
export PYTHONPATH=$PWD/lib/python${PYTHONPATH:+:$PYTHONPATH}

if [[ $target == sm_90 ]] && python=$(find_python torch triton ml_dtypes); then
    exec "$python" tests/bench/hopper.py "$build" "${@:3}"
fi
if [[ $target == cpu ]] && python=$(find_python torch ml_dtypes); then
    exec "$python" tests/bench/cpu.py "$build" "${@:3}"
fi
"$build/mxfp4-tune" bench
if [[ $target == gfx950 ]] && python=$(find_python torch aiter ml_dtypes); then
    MXFP4_TUNED_LIBRARY=$build "$python" tests/bench/aiter_peer.py || [[ $? == 77 ]]
fi
