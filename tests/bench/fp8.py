"""Times DeepSeek-R1's FP8 layers (tensor-parallel 8) against cuBLASLt, on a Hopper GPU.

Each time is that of one CUDA graph of back-to-back calls, each on its own copy of the weights, so that the
weights are cold: the median over replays, which alternate between the contenders. Every result is checked.

cuBLASLt runs through torch._scaled_mm in two ways. With one scale a tensor it does less work than we do, and
is the peer to beat. With our scales it computes the same function, but takes only some shapes.
"""

import argparse
import statistics

import torch
from graphs import Graph, median_microseconds

import mxfp4_tuned

LAYERS = [
    (2112, 7168),
    (3072, 1536),
    (4096, 512),
    (7168, 2048),
    (4608, 7168),
    (7168, 2304),
    (512, 7168),
    (7168, 256),
]
DECODE, PREFILL = (1, 16, 64), (4096,)
GROUP = 128
COLD_BYTES = 256 << 20
REPLAYS = 15
OURS, PER_TENSOR, PER_GROUP = "mxfp4-tuned", "cuBLASLt", "cuBLASLt, groups"


def random_fp8(*shape):
    return torch.randn(shape, device="cuda", dtype=torch.bfloat16).to(torch.float8_e4m3fn)


def random_scales(*shape):
    return torch.rand(shape, device="cuda") + 0.5


class Weights:
    def __init__(self, n, k):
        self.copies = -(-COLD_BYTES // (n * k))
        self.values = random_fp8(self.copies, n, k)
        self.scales = random_scales(self.copies, -(-n // GROUP), k // GROUP)


def scaled(values, scales, group_rows):
    spread = scales.repeat_interleave(group_rows, 0).repeat_interleave(GROUP, 1)
    return values.double() * spread[: len(values)].double()


def check(name, c, a, b):
    exact = a @ b.T
    allowed = 2**-8 * exact.abs() + 2**-10 * (a.abs() @ b.abs().T)
    if not ((c.double() - exact).abs() <= allowed).all():
        raise SystemExit(f"{name} is wrong at {len(a)},{len(b)},{a.shape[1]}")


def contenders(m, weights):
    """Each checked call, as a function of the copy that it reads; and where our kernel came from."""
    _, n, k = weights.values.shape
    # By columns, the one order of A's scales that cuBLASLt takes.
    a, a_scales = random_fp8(m, k), random_scales(k // GROUP, m).T
    one, c = torch.ones((), device="cuda"), torch.empty(m, n, device="cuda", dtype=torch.bfloat16)

    def operands(copy):
        b = mxfp4_tuned.Operand(weights.values[copy], weights.scales[copy], group=(GROUP, GROUP))
        return mxfp4_tuned.Operand(a, a_scales), b

    def cublas(copy, scale_a, scale_b):
        return torch._scaled_mm(a, weights.values[copy].T, scale_a, scale_b, out_dtype=c.dtype, out=c)

    calls = {
        OURS: lambda copy: mxfp4_tuned.gemm(*operands(copy), out=c),
        PER_TENSOR: lambda copy: cublas(copy, one, one),
    }
    if m % 4 == 0 and n % GROUP == 0 and k % (4 * GROUP) == 0:
        calls[PER_GROUP] = lambda copy: cublas(copy, a_scales, weights.scales[copy].T)
    exact = scaled(a, a_scales, 1), scaled(weights.values[0], weights.scales[0], GROUP)
    for name, call in list(calls.items()):
        c.fill_(float("nan"))
        try:
            call(0)
        except (RuntimeError, ValueError) as error:
            if name != PER_GROUP:
                raise
            print(f"skipped: {name} at {m},{n},{k}: {str(error).splitlines()[0]}")
            del calls[name]
            continue
        check(name, c, *((a.double(), weights.values[0].double()) if name == PER_TENSOR else exact))
    return calls, mxfp4_tuned.explain(*operands(0)).origin


def microseconds(calls, copies):
    arguments = [(copy,) for copy in range(copies)]
    return median_microseconds({name: Graph(call, arguments) for name, call in calls.items()}, REPLAYS)


def summarize(label, rows):
    for peer in (PER_TENSOR, PER_GROUP):
        if both := [times for times in rows if peer in times]:
            ours, theirs = (statistics.geometric_mean(times[name] for times in both) for name in (OURS, peer))
            print(
                f"{label}: {ours:.2f} us, {theirs / ours:.2f}x {peer} ({theirs:.2f} us), {len(both)} shapes"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="a shared build of generated/sm_90-deepseek-fp8, or its folder")
    mxfp4_tuned.use_library(parser.parse_args().library)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, CUDA {torch.version.cuda}")
    print(f"| M, N, K | Row | {OURS} | {PER_TENSOR} | {PER_GROUP} | Speed-up | TFLOP/s |\n{'|---' * 7}|")
    results = {m: [] for m in DECODE + PREFILL}
    for n, k in LAYERS:
        weights = Weights(n, k)
        for m, rows in results.items():
            calls, origin = contenders(m, weights)
            times = microseconds(calls, weights.copies)
            rows.append(times)
            cells = " | ".join(
                f"{times[name]:.2f}" if name in times else "" for name in (OURS, PER_TENSOR, PER_GROUP)
            )
            ratio, rate = times[PER_TENSOR] / times[OURS], 2e-6 * m * n * k / times[OURS]
            print(f"| {m}, {n}, {k} | {origin} | {cells} | {ratio:.2f} | {rate:.0f} |")
    for m, rows in results.items():
        summarize(f"M = {m}", rows)
    summarize("decode", [times for m in DECODE for times in results[m]])


if __name__ == "__main__":
    with torch.cuda.stream(torch.cuda.Stream()):  # the default stream cannot be captured
        main()
