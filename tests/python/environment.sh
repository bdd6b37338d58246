# shellcheck shell=bash
# To be sourced from the root of the checkout.

export PYTHONDONTWRITEBYTECODE=1
export MXFP4_TUNED_HOME=$PWD/build/no-tuned-home # so that no library of your own is tested

# find_python MODULE...   prefers the environment that scripts/python-env.sh makes; PYTHON names another.
find_python() {
    local candidate
    for candidate in ${PYTHON:-"${MXFP4_VENV:-$PWD/build/venv}/bin/python" python3}; do
        "$candidate" -c 'import sys, importlib.util as u; sys.exit(not all(map(u.find_spec, sys.argv[1:])))' "$@" \
            2>/dev/null && echo "$candidate" && return
    done
    echo "skipped: no Python has all of $*; scripts/python-env.sh makes one" >&2
    return 1
}
