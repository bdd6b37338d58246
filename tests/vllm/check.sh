#!/usr/bin/env bash
# check.sh [PYTEST_ARGUMENT...]   the plugin inside the vLLM that PYTHON has. Most cases start a server.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/python/environment.sh

python=$(find_python vllm ml_dtypes pytest) || exit 77
make -s build TARGET=cpu GOALS=library
target=$(scripts/pick-target.sh 2>/dev/null)
[[ $target == cpu ]] || make -s build TARGET="$target" GOALS=library

PYTHONPATH=$PWD/tests/python${PYTHONPATH:+:$PYTHONPATH} "$python" -m pytest -q tests/vllm "$@"
