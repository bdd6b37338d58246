"""Times aiter beside this library on an MI355X. It has never been run against aiter: we have no such GPU.

Both sides start from bf16 A, so aiter's time includes its quantiser. Each is one graph of back-to-back calls,
every call on its own copy of the weights, and the graphs are replayed in alternation.
"""

import argparse
import importlib.util
import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "lib/python"))

SKIPPED = 77
CONTEST_SHAPES = ["4,2880,512", "16,2112,7168", "32,4096,512", "32,2880,512", "64,7168,2048", "256,3072,1536"]
COLD_BYTES = 640 << 20  # more than twice the MI355X's last-level cache
REPLAYS = 15


def skip(reason):
    print(f"aiter is not timed: {reason}")
    sys.exit(SKIPPED)


for module in ("aiter", "torch", "ml_dtypes"):
    if importlib.util.find_spec(module) is None:
        skip(f"{module} is not installed")

import torch  # noqa: E402

if not torch.cuda.is_available():
    skip("PyTorch sees no GPU")

import aiter  # noqa: E402
from aiter.ops.shuffle import shuffle_weight  # noqa: E402

import mxfp4_tuned  # noqa: E402

# The HIP quantiser, which engines put in front of gemm_a4w4. It rounds scales up, so ours must too.
quantize = aiter.get_hip_quant(aiter.QuantType.per_1x32)


def run_aiter(a, b, b_scale):
    codes, scales = quantize(a, shuffle=True)
    return aiter.gemm_a4w4(codes, b, scales, b_scale, bpreshuffle=True)


def run_ours(a, b, b_scale):
    return mxfp4_tuned.gemm(a, mxfp4_tuned.Operand(b, b_scale, layout="packed"), scale_rule="round-up")


def capture(run, a, copies):
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for weights in copies:
            run(a, *weights)
    return graph


def replay_microseconds(graph):
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    graph.replay()
    end.record()
    end.synchronize()
    return 1000 * start.elapsed_time(end)


def copy_of(tensor):
    return tensor.view(torch.uint8).clone().view(tensor.dtype)


def compare(m, n, k):
    """Returns microseconds a call, aiter's and ours, and whether the outputs agree."""
    a, b = (torch.randn(rows, k, dtype=torch.bfloat16, device="cuda") for rows in (m, n))
    codes, scales = quantize(b, shuffle=True)
    weights = shuffle_weight(codes, layout=(16, 16)), scales
    agree = torch.allclose(run_aiter(a, *weights), run_ours(a, *weights), rtol=1e-2, atol=1e-2)
    copies = [tuple(map(copy_of, weights)) for _ in range(COLD_BYTES // codes.numel() + 1)]
    graphs = [capture(run, a, copies) for run in (run_aiter, run_ours)]
    samples = [[replay_microseconds(graph) / len(copies) for graph in graphs] for _ in range(REPLAYS)]
    return *map(statistics.median, zip(*samples, strict=True)), agree


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="M,N,K", default=CONTEST_SHAPES)
    shapes = parser.parse_args().shapes
    print(
        f"{torch.cuda.get_device_name()}, microseconds a call\n{'M,N,K':>20} {'aiter':>9} {'ours':>9}  ratio"
    )
    ratios = []
    for shape in shapes:
        theirs, ours, agree = compare(*map(int, shape.split(",")))
        print(
            f"{shape:>20} {theirs:9.2f} {ours:9.2f} {theirs / ours:6.2f}{'' if agree else '  OUTPUTS DIFFER'}"
        )
        if agree:
            ratios.append(theirs / ours)
    if len(ratios) < len(shapes):
        return 1
    print(f"geometric mean of the ratios: {statistics.geometric_mean(ratios):.2f}")
    return 0


sys.exit(main())
