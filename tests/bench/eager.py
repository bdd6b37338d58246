"""The host's time for an eager call of Linear, beside that of nn.Linear in bf16.

A sample is a run of calls that only enqueue, too few to fill the device's queue. The layers take turns, and
each time is the median of its samples. On cpu a call also does the product, so that only tests the script.
"""

import argparse
import statistics
import time

import torch

import mxfp4_tuned
from mxfp4_tuned.torch import Linear

SHAPES = ((1, 4096, 4096), (16, 4096, 4096), (1, 2880, 4096), (16, 14336, 4096), (128, 1024, 1024))
PRECISIONS = ("bf16", "mxfp8", "mxfp4")
CALLS = 100


def sample(layer: torch.nn.Module, x: torch.Tensor) -> float:
    if x.is_cuda:
        torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(CALLS):
        layer(x)
    return (time.perf_counter() - start) / CALLS * 1e6


def measure(m: int, n: int, k: int, bias: bool, options: argparse.Namespace) -> list[str]:
    dense = torch.nn.Linear(k, n, bias, options.device, torch.bfloat16)
    weights = mxfp4_tuned.quantize(dense.weight, layout="packed")
    layers = [dense, *(Linear.from_weights(weights, dense.bias, quantize_a=name) for name in PRECISIONS)]
    x = torch.randn(1, m, k, device=options.device).bfloat16()
    samples = [[sample(layer, x) for layer in layers] for _ in range(options.samples + 1)]
    theirs, *ours = map(statistics.median, zip(*samples[1:], strict=True))
    cells = [f"{m},{n},{k}", "yes" if bias else "no", f"{theirs:.1f}"]
    for layer, microseconds in zip(layers[1:], ours, strict=True):
        if not torch.equal(layer(x), mxfp4_tuned.gemm(x, weights, layer.bias, quantize_a=layer.quantize_a)):
            raise SystemExit(f"{layer} differs from gemm()")
        launches = mxfp4_tuned.explain(x, weights, quantize_a=layer.quantize_a).launches
        cells.append(f"{microseconds:.1f} ({microseconds / theirs:.2f}x, {launches})")
    return cells


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--samples", type=int, default=25)
    parser.add_argument(
        "--shapes",
        nargs="+",
        type=lambda text: tuple(map(int, text.split(","))),
        default=SHAPES,
        metavar="M,N,K",
    )
    options = parser.parse_args()
    torch.manual_seed(0)
    print(
        f"{torch.cuda.get_device_name() if options.device != 'cpu' else 'cpu'}, PyTorch {torch.__version__}"
    )
    print("Microseconds a call (against nn.Linear, launches)\n")
    print("| M,N,K | Bias | nn.Linear | W4A16 | W4A8 | W4A4 |\n|---|---|--:|--:|--:|--:|")
    for shape in options.shapes:
        for bias in (False, True):
            print(f"| {' | '.join(measure(*shape, bias, options))} |", flush=True)


if __name__ == "__main__":
    main()
