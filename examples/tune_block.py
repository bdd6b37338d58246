"""The whole loop on a Llama 8B block: quantise, run, record the misses, tune them, rebuild and run again.

Run it in a checkout: python examples/tune_block.py. It starts from an empty table, so every shape misses.
"""

import argparse
import functools
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor

import mxfp4_tuned
from llama_block import LAYERS, LLAMA_8B, SMALL, Block, Checker

ROOT = Path(__file__).resolve().parents[1]
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
TARGET = "cpu" if DEVICE == "cpu" else "gfx950" if torch.version.hip else "sm_90"
REPEATS = 10 if DEVICE == "cuda" else 1  # of the work, in one graph
SAMPLES = 15

Replay = Callable[[], object]


def run_command(*command: str) -> None:
    print("$", *command, flush=True)
    # The checkout's kernel cache, rather than a new one beside this example's build.
    subprocess.run(command, cwd=ROOT, env={"MXFP4_CACHE": f"{ROOT}/build/cache", **os.environ}, check=True)


def make(out: Path, *arguments: str) -> None:
    run_command("make", "-s", *arguments, f"TARGET={TARGET}", f"BUILD={out}/build", f"TABLE={out}/table")


def use_build(out: Path, name: str) -> None:
    """Through a copy, since a process loads a path only once."""
    mxfp4_tuned.use_library(shutil.copy(out / "build/libmxfp4_tuned.so", out / f"{name}.so"))


def build_untuned(out: Path) -> None:
    """With the general kernels alone."""
    make(out, "tuner")
    run_command(f"{out}/build/mxfp4-tune", "emit", "--out", f"{out}/table")
    make(out, "lib")


def capture(work: Callable[[], object]) -> Replay:
    """A graph of the work. A CPU has no graphs, so there it is the work itself."""
    work()
    if DEVICE == "cpu":
        return work
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(REPEATS):
            work()
    return graph.replay


def microseconds(replay: Replay) -> float:
    if DEVICE == "cpu":
        began = time.perf_counter()
        replay()
        return (time.perf_counter() - began) * 1e6
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    replay()  # keeps the GPU busy while the next is launched
    start.record()
    replay()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) * 1e3 / REPEATS


class Run:
    """One block at one M, captured with the build that is in use now: whole, and its linear layers alone."""

    def __init__(self, block: Block, x: Tensor) -> None:
        self.block, self.x = block, x
        self.library = mxfp4_tuned.libraries()[TARGET]
        self.whole = capture(self._forward)
        self.linears = capture(self._linears)

    def _forward(self) -> None:
        self.output, self.products = self.block(self.x)

    def _linears(self) -> None:
        for name, (x, _) in self.products.items():
            self.block.layers[name](x)

    def check(self, checker: Checker) -> None:
        for _, y in self.products.values():
            y.fill_(torch.nan)
        self.whole()
        checker.check(self.products)

    def sample(self) -> tuple[float, float]:
        mxfp4_tuned.use_library(self.library)  # matters on a CPU; a graph holds its kernels
        return microseconds(self.linears), microseconds(self.whole)


def print_times(runs: list[tuple[Run, Run, Run]]) -> None:
    name = torch.cuda.get_device_name() if DEVICE == "cuda" else "the CPU"
    print(f"\nMicroseconds on {name}: medians of {SAMPLES} samples, taken in turn.")
    print(f"{'':6}{'linear layers':>30}{'whole block':>30}\n{'M':>6}" + 2 * "      bf16   untuned     tuned")
    for variants in runs:
        samples = [[run.sample() for run in variants] for _ in range(SAMPLES)]
        medians = [statistics.median(turn[i][part] for turn in samples) for part in (0, 1) for i in range(3)]
        print(f"{len(variants[0].x):6}" + "".join(f"{median:10.1f}" for median in medians))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="a tiny block, for a CPU")
    parser.add_argument("--tokens", type=int, nargs="+", default=[1, 16, 64, 512], metavar="M")
    parser.add_argument("--budget", type=float, default=120, metavar="SECONDS", help="for the tuner")
    parser.add_argument("--trials", type=int, metavar="N", help="at most this many candidates a shape")
    parser.add_argument("--out", type=Path, help="a folder for its files (default: a new one in build/)")
    return parser.parse_args()


@torch.inference_mode()
def main() -> None:
    options = parse_arguments()
    (ROOT / "build").mkdir(exist_ok=True)
    out = Path(options.out or tempfile.mkdtemp(prefix="tune-block-", dir=ROOT / "build")).resolve()
    if (out / "table").exists():
        raise SystemExit(f"{out}/table exists, and this starts from nothing: remove it, or give --out")
    build_untuned(out)
    use_build(out, "untuned")

    torch.manual_seed(0)
    dense = Block.random(SMALL if options.small else LLAMA_8B, DEVICE)
    block = dense.quantized()
    checker = Checker(block)
    inputs = [torch.randn(m, dense.sizes.hidden, dtype=torch.bfloat16, device=DEVICE) for m in options.tokens]

    def run_and_check() -> list[Run]:
        mxfp4_tuned.record_misses(DEVICE)
        runs = [Run(block, x) for x in inputs]
        for run in runs:
            run.check(checker)
        misses = len(mxfp4_tuned.miss_report(DEVICE).splitlines()) - 1
        print(f"Checked the outputs of {len(runs) * len(LAYERS)} products; {misses} shapes missed the table.")
        return runs

    untuned = run_and_check()
    (out / "misses.csv").write_text(mxfp4_tuned.miss_report(DEVICE))
    flags = f"--trials {options.trials}" if options.trials else ""
    make(out, "tune", f"SHAPES={out}/misses.csv", f"BUDGET={options.budget}", f"TUNE_FLAGS={flags}")
    use_build(out, "tuned")
    tuned = run_and_check()
    print_times(list(zip(map(functools.partial(Run, dense), inputs), untuned, tuned, strict=True)))


if __name__ == "__main__":
    main()
