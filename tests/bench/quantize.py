"""Each variant of the quantiser beside a device copy, in bytes moved a second.

    PYTHONPATH=lib/python python tests/bench/quantize.py build/sm_90

Calls take turns with two inputs, each larger than the L2 cache. Some rows of every timed result are checked.
On cpu there is no graph and no time, so that only tests the script.
"""

import argparse
import functools
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from graphs import Graph, median_microseconds
from mx_values import rounded
from torch import Tensor
from torch.nn import functional

import mxfp4_tuned
from mxfp4_tuned import Operand, Quantized

EPSILON, REPLAYS, CHECKED_ROWS = 1e-6, 7, 16
TOLERANCE = 2**-8 + 2**-9  # rounding to bf16, and the widest bound before that
CODE_BYTES = {"mxfp4": 0.5, "mxfp8": 1}
GATES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "silu": lambda g, u: functional.silu(g) * u,
    "clamped": lambda g, u: functional.silu(g.clamp(max=10)) * u.clamp(-10, 10),
    "gpt-oss": lambda g, u: functional.silu(1.702 * g.clamp(max=7)) / 1.702 * (u.clamp(-7, 7) + 1),
    "situ": lambda g, u: 4 * (g / 4).tanh() * g.sigmoid() * 25 * (u / 25).tanh(),
}


class Inputs(NamedTuple):
    x: Tensor
    residual: Tensor
    gate_up: Tensor
    weight: Tensor


class Step(NamedTuple):
    name: str
    arrays: int  # of M x K bf16 values, read or written
    run: Callable[..., Quantized]  # takes Inputs, and the quantiser's options
    exact: Callable[[Inputs], Tensor]


def plain(inputs: Inputs, precision: Any, **_: bool) -> Quantized:
    return Quantized(mxfp4_tuned.quantize(inputs.x, precision=precision), inputs.x)


def norm(adds: bool, inputs: Inputs, **options: Any) -> Quantized:
    residual = inputs.residual if adds else None
    return mxfp4_tuned.norm_quantize(inputs.x, inputs.weight, EPSILON, residual, **options)


def exact_norm(adds: bool, inputs: Inputs) -> Tensor:
    total = (inputs.x + inputs.residual if adds else inputs.x).double()
    return functional.rms_norm(total, inputs.weight.shape, inputs.weight.double(), EPSILON)


def gate_step(name: str) -> Step:
    return Step(
        f"gate, {name}",
        2,
        lambda inputs, **options: mxfp4_tuned.gate_quantize(inputs.gate_up, name, **options),
        lambda inputs: GATES[name](*inputs.gate_up.double().chunk(2, -1)),
    )


STEPS = [
    Step("plain", 1, plain, lambda inputs: inputs.x.double()),
    Step("norm", 1, functools.partial(norm, False), functools.partial(exact_norm, False)),
    Step("add and norm", 3, functools.partial(norm, True), functools.partial(exact_norm, True)),
    Step(
        "add and norm, keeping bf16",
        4,
        functools.partial(norm, True, keep_unquantized=True),
        functools.partial(exact_norm, True),
    ),
    *map(gate_step, GATES),
]


class Variant:
    """A call that a Graph can take, and that remembers all of its last result."""

    def __init__(self, step: Step, precision: str) -> None:
        self.step, self.precision = step, precision
        self.name = f"{step.name} | {precision}"
        self.value_bytes = 2 * step.arrays + CODE_BYTES[precision] + 1 / 32

    def __call__(self, *inputs: Tensor) -> Tensor:
        self.last = self.step.run(Inputs(*inputs), precision=self.precision)
        return self.last.operand.values

    def is_right(self, inputs: Inputs) -> bool:
        """A call on a few rows gives their y, which must be right, and quantise to the last result."""
        stride = max(1, len(inputs.x) // CHECKED_ROWS - 1)
        few = Inputs(*(rows[::stride].contiguous() for rows in inputs[:3]), inputs.weight)
        y: Any = self.step.run(few, precision=self.precision, keep_unquantized=True).unquantized
        y, few = y.cpu(), Inputs(*(tensor.cpu() for tensor in few))
        parts: Any = self.last.operand[:2]
        codes, scales = (part.view(torch.uint8)[::stride].cpu().contiguous() for part in parts)
        actual = mxfp4_tuned.dequantize(Operand(codes.view(parts[0].dtype), scales), dtype=torch.float64)
        total = self.last.residual
        return (
            torch.allclose(y.double(), self.step.exact(few), rtol=TOLERANCE, atol=0)
            and torch.equal(actual, rounded(y, self.precision))
            and (total is None or torch.equal(total[::stride].cpu(), few.x + few.residual))
        )


def random_inputs(m: int, k: int, device: str) -> Inputs:
    x, residual, gate_up, weight = (
        torch.empty(shape, device=device, dtype=torch.bfloat16).normal_(std=3)
        for shape in ((m, k), (m, k), (m, 2 * k), (k,))
    )
    return Inputs(x, residual, gate_up, weight)


def copy_graphs(inputs: list[Inputs]) -> dict[str, Graph]:
    """The driver's copy, and a kernel that moves the same bytes. The faster one is the measure."""
    pairs = [(each.x.view(torch.int32), torch.empty_like(each.x).view(torch.int32)) for each in inputs]
    return {
        "copy, by the driver | bf16": Graph(lambda source, to: to.copy_(source), pairs),
        "copy, by a kernel | bf16": Graph(lambda source, to: torch.bitwise_not(source, out=to), pairs),
    }


def print_times(graphs: dict[str, Graph], variants: list[Variant], values: int) -> None:
    times = median_microseconds(graphs, REPLAYS)
    value_bytes = {variant.name: variant.value_bytes for variant in variants}
    speeds = {name: values * value_bytes.get(name, 4) / time / 1e6 for name, time in times.items()}
    copy_speed = max(speed for name, speed in speeds.items() if name not in value_bytes)
    print("| Step | Output | us | TB/s | Of a copy |\n|---|---|--:|--:|--:|")
    for name, time in times.items():
        print(f"| {name} | {time:.1f} | {speeds[name]:.2f} | {speeds[name] / copy_speed:.0%} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("build", help="the folder of libmxfp4_tuned.so")
    parser.add_argument("--shape", type=int, nargs=2, default=(8192, 8192), metavar=("M", "K"))
    options = parser.parse_args()
    on_gpu = mxfp4_tuned.use_library(options.build) != "cpu"
    m, k = options.shape
    if on_gpu:
        torch.cuda.set_stream(torch.cuda.Stream())
        print(f"{torch.cuda.get_device_name()}, {m} x {k}\n", flush=True)
    torch.manual_seed(0)
    inputs = [random_inputs(m, k, "cuda" if on_gpu else "cpu") for _ in range(2)]
    variants = [Variant(step, precision) for step in STEPS for precision in CODE_BYTES]
    if on_gpu:
        graphs = copy_graphs(inputs) | {variant.name: Graph(variant, inputs) for variant in variants}
        print_times(graphs, variants, m * k)
    wrong = []
    for variant in variants:
        if on_gpu:
            graphs[variant.name].result()
        else:
            variant(*inputs[-1])
        if not variant.is_right(inputs[-1]):
            wrong.append(variant.name)
    if wrong:
        sys.exit(f"WRONG, so their times mean nothing: {'; '.join(wrong)}")
    print(f"\nAll {len(variants)} results are right.")


if __name__ == "__main__":
    main()
