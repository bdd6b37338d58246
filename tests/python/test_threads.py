"""The cpu target's threads follow the usual settings. Each case needs a process of its own."""

import ctypes.util
import json
import os
import subprocess
import sys

import pytest

from reference import ROOT

CORES = sorted(os.sched_getaffinity(0))
# PyTorch brings an OpenMP runtime in this way, but takes seconds to import.
PROGRAM = """
import ctypes, json, os, pathlib, sys, time
openmp = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL) if sys.argv[1] else None
import numpy as np, mxfp4_tuned as mx
a, weights = np.ones((64, 512), "bfloat16"), mx.quantize(np.ones((512, 512), "bfloat16"), layout="packed")
time.sleep(0.05)
tasks = pathlib.Path("/proc/self/task").iterdir()
pool = [task for task in tasks if (task / "comm").read_text() == "mxfp4\\n"]
def switches():
    return [line for task in pool for line in (task / "status").read_text().splitlines() if "ctxt" in line]
if openmp:
    openmp.omp_set_num_threads(1)
before = switches()
assert (mx.gemm(a, weights) == 512).all()
print(json.dumps([[sorted(os.sched_getaffinity(int(task.name))) for task in pool], switches() == before]))
"""


def run(openmp=False, **variables):
    """The cores of each thread beside the caller, and whether they all slept through a call."""
    runtime = ctypes.util.find_library("gomp") if openmp else ""
    if runtime is None:
        pytest.skip("there is no libgomp")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("OMP_", "MXFP4_NUM"))}
    environment = kept | {"PYTHONPATH": str(ROOT / "lib/python"), **variables}
    return json.loads(subprocess.check_output([sys.executable, "-c", PROGRAM, runtime], env=environment))


@pytest.mark.parametrize(
    ("variables", "threads"),
    [
        ({"OMP_NUM_THREADS": "1"}, 1),
        ({"OMP_NUM_THREADS": "3,2"}, 3),
        ({"OMP_NUM_THREADS": "1", "MXFP4_NUM_THREADS": "4"}, 4),
        ({"MXFP4_NUM_THREADS": "-1"}, min(len(CORES), 256)),
    ],
)
def test_the_environment_sets_the_count(variables, threads):
    assert len(run(**variables)[0]) + 1 == threads


def test_openmps_pinning_leaves_us_every_core_and_its_limit_holds():
    cores, slept = run(openmp=True, OMP_PROC_BIND="close")
    assert cores == [CORES] * (min(len(CORES), 256) - 1)
    assert slept


# OpenMP has run, and has a second thread, before the first call.
SHARING_PROGRAM = """
import ctypes, os, pathlib, signal, sys, time
openmp = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
openmp.GOMP_parallel(openmp.omp_get_thread_num, None, 0, 0)
if sys.argv[2] == "forked" and os.fork():
    sys.exit(os.wait()[1] != 0)
signal.alarm(60)
import numpy as np, mxfp4_tuned as mx
a, weights = np.ones((64, 512), "bfloat16"), mx.quantize(np.ones((512, 512), "bfloat16"), layout="packed")
tasks = pathlib.Path("/proc/self/task").iterdir()
(helper,) = [task for task in tasks if (task / "comm").read_text() == "mxfp4\\n"]
def switches_once_asleep():
    while "sleeping" not in (status := (helper / "status").read_text()):
        time.sleep(0.01)
    return [line for line in status.splitlines() if "ctxt" in line]
before = switches_once_asleep()
assert (mx.gemm(a, weights) == 512).all()
print("openmp" if switches_once_asleep() == before else "own")
"""


@pytest.mark.parametrize(("process", "threads"), [("started", "openmp"), ("forked", "own")])
def test_calls_share_openmps_threads_unless_a_fork_lost_them(process, threads):
    runtime = ctypes.util.find_library("gomp") or pytest.skip("there is no libgomp")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("OMP_", "MXFP4_NUM"))}
    environment = kept | {"PYTHONPATH": str(ROOT / "lib/python"), "OMP_NUM_THREADS": "2"}
    command = [sys.executable, "-c", SHARING_PROGRAM, runtime, process]
    assert subprocess.check_output(command, env=environment, text=True).strip() == threads
