#!/usr/bin/env bash
# run.sh TARGET BUILD [OPTION...]   times the archive in BUILD, beside its peers where the target has any.
set -euo pipefail
cd "$(dirname "$0")/../.."
target=${1:?usage: run.sh TARGET BUILD} build=${2:?usage: run.sh TARGET BUILD}
export PYTHONPATH=$PWD/lib/python${PYTHONPATH:+:$PYTHONPATH} PYTHONDONTWRITEBYTECODE=1
python=${PYTHON:-python3}

if [[ $target == sm_90 ]] && "$python" -c 'import importlib.util as u; exit(not all(map(u.find_spec, ["torch", "triton", "ml_dtypes"])))'; then
    exec "$python" tests/bench/hopper.py "$build" "${@:3}"
fi
"$build/mxfp4-tune" bench
case $target in
sm_90) echo "skipped: the peers, which need torch, triton and ml_dtypes in $python (set PYTHON for another)" ;;
gfx950) MXFP4_TUNED_LIBRARY=$build "$python" tests/bench/aiter_peer.py || [[ $? == 77 ]] ;;
esac
