#!/usr/bin/env bash
# run.sh [SUITE...]   runs tests/SUITE/run.sh, several at a time. A suite exits 77 to say that it was skipped.
set -euo pipefail
cd "$(dirname "$0")/.."

# The suites choose their own targets and folders.
unset MAKEFLAGS MAKELEVEL TARGET BUILD TABLE SUITES
logs=build/test-logs

run_suite() {
    local start=$SECONDS status=0 word
    "tests/$1/run.sh" >"$logs/$1.log" 2>&1 </dev/null || status=$?
    case $status in
    0) word=passed ;;
    77) word=skipped ;;
    *) word=failed ;;
    esac
    echo "$1: $word in $((SECONDS - start)) s" | tee "$logs/$1.result"
    if [[ $word == failed ]]; then tail -n 80 "$logs/$1.log"; else grep -i 'skip' "$logs/$1.log" | grep -v ' 0 skipped' || true; fi
}

if [[ $# == 0 ]]; then
    suites=(tests/*/run.sh)
    suites=("${suites[@]#tests/}")
    # tests/bench holds benchmarks, which `make bench` runs.
    mapfile -t suites < <(printf '%s\n' "${suites[@]%/run.sh}" | grep -vx -e bench -e tuner)
    # The tuner's suite keeps one processor busy for minutes: run last, it would leave the others idle.
    set -- tuner "${suites[@]}"
fi
for suite; do
    [[ -x tests/$suite/run.sh ]] || { echo "error: there is no suite tests/$suite" >&2 && exit 1; }
done

rm -rf $logs && mkdir -p $logs
[[ -n ${NO_INSTALL:-} ]] || scripts/python-env.sh || echo "No Python environment: its tests will be skipped."
for suite; do
    while (($(jobs -rp | wc -l) >= $(nproc))); do wait -n; done
    run_suite "$suite" &
done
wait

count() {
    cat $logs/*.result | grep -c ": $1 in" || true
}
echo "Each suite's output is in $logs."
echo "suites: $(count passed) passed, $(count failed) failed, $(count skipped) skipped"
(($(count passed) + $(count skipped) == $#))
