#!/usr/bin/env bash
# check-archive.sh ARCHIVE   proves from its symbols that it holds the library alone.
set -euo pipefail
archive=$1

refuse() {
    [[ -z $2 ]] || { echo "$archive $1: $2" >&2 && exit 1; }
}

defined=$(nm --defined-only --extern-only --format=posix "$archive" | awk 'NF > 1 { print $1 }' | sort -u)
needed=$(nm --undefined-only --format=posix "$archive" | awk 'NF > 1 { print $1 }' | sort -u)
grep -qx mxfp4_gemm <<<"$defined"
refuse "defines foreign symbols" "$(grep -v '^mxfp4_' <<<"$defined" || true)"
refuse "holds Lua, tuner or harness code" "$(nm "$archive" | grep -iE ' (lua|tuner|device_(open|time)|problem_|verify_)' || true)"

# With no more than these it cannot read a file, print, abort, start a compiler or need a C++ runtime.
allowed='mxfp4_.*|(c|m)alloc|free|qsort|(__)?(mem(cpy|set|move|cmp)|snprintf)(_chk)?|str(cmp|len|c?spn)|dl(open|sym)'
allowed+='|pthread_.*|sigfillset|getpid|clock_gettime|sched_yield|secure_getenv|getenv|(__isoc23_)?strtol|sched_getaffinity|__sched_cpucount|__cpu_model|__cpu_indicator_init'
allowed+='|__stack_chk_fail|_GLOBAL_OFFSET_TABLE_'
refuse "needs more than it should" "$(grep -vxE "$allowed" <<<"$needed" || true)"
refuse "needs symbols that it lacks" "$(comm -23 <(grep '^mxfp4_' <<<"$needed") <(echo "$defined"))"
echo "$archive holds only the library"
