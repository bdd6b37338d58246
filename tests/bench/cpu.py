"""The cpu library beside PyTorch's bf16 and llama.cpp's MXFP4, in one run: the same threads, cold weights,
calls made from Python, and every result checked.

Activations are normal, but for the down projections, which get SwiGLU's wider spread: our time depends on it.
"""

import argparse
import csv
import functools
import itertools
import statistics
import time
from pathlib import Path

import torch
from ggml_peer import Ggml, gguf_blocks
from torch.nn.functional import linear, silu

import mxfp4_tuned

LINEAR_LAYERS = {  # N, K
    "SmolLM2 up": (1536, 576),
    "SmolLM2 down": (576, 1536),
    "gpt-oss qkv": (5120, 2880),
    "Llama-8B o": (4096, 4096),
    "Llama-8B up": (14336, 4096),
    "Llama-8B down": (4096, 14336),
}
EXPERT_LAYERS = {"granite-1b experts": (512, 1024, 32, 8), "gpt-oss-20b experts": (2880, 2880, 32, 4)}
PRECISIONS = {"w4a16": "bf16", "w4a8": "mxfp8", "w4a4": "mxfp4"}
COLUMNS = [*PRECISIONS, "torch_bf16", "llama_cpp"]
# How far each may be from fp32 on the same weights, by norm. Those that round A need the most.
ERROR_LIMITS = {"w4a16": 0.006, "w4a8": 0.07, "w4a4": 0.35, "torch_bf16": 0.015, "llama_cpp": 0.03}
COLD_BYTES = 256 << 20
ROUNDS, BURST_SECONDS = 5, 0.03
ROUTINGS = 16


def random_weights(*shape):
    """Codes and scales, whose values keep a product near its input's size."""
    *rows, k = shape
    scale = round(127 - torch.tensor(9.0 * k).log2().item() / 2)
    codes = torch.randint(256, (*rows, k // 2), dtype=torch.uint8)
    return codes, torch.randint(scale - 1, scale + 2, (*rows, k // 32), dtype=torch.uint8)


def dequantized(codes, scales):
    values = torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6], dtype=torch.bfloat16)
    values = torch.cat((values, -values))
    pairs = torch.cartesian_prod(values, values).flip(1).contiguous().view(torch.int32).flatten()
    elements = pairs[codes.int()].view(torch.bfloat16).view(*scales.shape, 32)
    return elements.mul_(torch.exp2(scales - 127.0).bfloat16()[..., None]).flatten(-2)


def cold_copies(make, size):
    return [make() for _ in range(-(-COLD_BYTES // size))]


class LinearLayer:
    def __init__(self, name, ggml):
        self.name, self.ggml, (self.n, self.k) = name, ggml, LINEAR_LAYERS[name]
        plain = random_weights(self.n, self.k)
        values, blocks = dequantized(*plain), gguf_blocks(*plain)[None]
        self.ours = cold_copies(lambda: mxfp4_tuned.pack_weights(*plain), blocks.nbytes)
        self.bf16 = cold_copies(values.clone, values.nbytes)
        self.repacked = cold_copies(lambda: ggml.weights(blocks), blocks.nbytes) if ggml else []

    def calls(self, tokens):
        """The answer to each contender's first call, and its calls."""
        a = torch.randn(tokens, self.k)
        a = (silu(a) * torch.randn_like(a) if "down" in self.name else a).bfloat16()
        calls = {
            column: [functools.partial(mxfp4_tuned.gemm, a, b, quantize_a=precision) for b in self.ours]
            for column, precision in PRECISIONS.items()
        }
        calls["torch_bf16"] = [functools.partial(linear, a, b) for b in self.bf16]
        calls["llama_cpp"] = [self.ggml.linear(a, b, self.n) for b in self.repacked]
        return linear(a.float(), self.bf16[0].float()), calls


def torch_moe(x, gate_up, down, ids, weights):
    y = torch.zeros_like(x)
    for expert in ids.unique().tolist():
        tokens, slots = torch.where(ids == expert)
        gate, up = linear(x[tokens], gate_up[expert].to(x.dtype)).chunk(2, -1)
        result = linear(silu(gate) * up, down[expert].to(x.dtype))
        y.index_add_(0, tokens, result * weights[tokens, slots, None].to(x.dtype))
    return y


class ExpertLayer:
    def __init__(self, name, ggml):
        self.ggml, (intermediate, self.hidden, self.experts, self.top_k) = ggml, EXPERT_LAYERS[name]
        gate_up = random_weights(self.experts, 2 * intermediate, self.hidden)
        down = random_weights(self.experts, self.hidden, intermediate)
        values, blocks = ([convert(*gate_up), convert(*down)] for convert in (dequantized, gguf_blocks))
        size = sum(part.nbytes for part in blocks)
        self.ours = cold_copies(lambda: mxfp4_tuned.pack_experts(*gate_up, *down), size)
        self.bf16 = cold_copies(
            lambda: [part.clone() for part in values], sum(part.nbytes for part in values)
        )
        self.repacked = cold_copies(lambda: [ggml.weights(part) for part in blocks], size) if ggml else []

    def calls(self, tokens):
        """Tokens choose their experts uniformly, and afresh from call to call."""
        x = torch.randn(tokens, self.hidden).bfloat16()
        chosen = (
            torch.randn(tokens, self.experts).topk(self.top_k) for _ in range(max(2, ROUTINGS // tokens))
        )
        routings = [(ids.int(), logits.softmax(-1)) for logits, ids in chosen]

        def each(copies):
            return [(copy, routing) for routing in routings for copy in copies]

        calls = {
            column: [
                functools.partial(mxfp4_tuned.moe, x, copy, *routing, quantize_a=precision)
                for copy, routing in each(self.ours)
            ]
            for column, precision in PRECISIONS.items()
        }
        calls["torch_bf16"] = [
            functools.partial(torch_moe, x, *copy, *routing) for copy, routing in each(self.bf16)
        ]
        calls["llama_cpp"] = [self.ggml.moe(x, *copy, *routing) for copy, routing in each(self.repacked)]
        return torch_moe(x.float(), *self.bf16[0], *routings[0]), calls


def check(case, column, result, answer):
    result = result() if callable(result) else result  # ggml's is fetched apart
    error = (result.float() - answer).norm() / answer.norm()
    if not error <= ERROR_LIMITS[column]:
        raise SystemExit(f"{column} is wrong at {case}: a relative error of {error:.3g}")


def microseconds(calls, clock):
    """Each call's time. The contenders take turns, so that a busy spell of the machine falls on all."""
    turns, times = {column: itertools.cycle(calls[column][::-1]) for column in calls}, {c: [] for c in calls}
    for _, column in itertools.product(range(ROUNDS), calls):
        end = clock() + BURST_SECONDS
        while (start := clock()) < end:
            next(turns[column])()
            times[column].append(1e6 * (clock() - start))
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "build", type=Path, help="the folder of libmxfp4_tuned.so; bench.csv is written there"
    )
    parser.add_argument("--ggml", type=Path, help="the folder of llama.cpp's libggml-cpu.so")
    parser.add_argument("--tokens", type=int, nargs="+", default=[1, 16, 256])
    parser.add_argument("--layers", default="", help="only those whose name has this in it")
    parser.add_argument("--fastest", action="store_true", help="in place of the median, for a busy machine")
    options = parser.parse_args()
    mxfp4_tuned.use_library(options.build)
    threads, statistic = torch.get_num_threads(), min if options.fastest else statistics.median
    clock = time.thread_time if threads == 1 else time.perf_counter  # the first leaves out other programs
    ggml = options.ggml and Ggml(options.ggml, threads)
    peer = f"ggml {ggml.version().decode()}" if ggml else "skipped: llama.cpp, which --ggml finds"
    print(f"{threads} threads, {statistic.__name__} microseconds; PyTorch {torch.__version__}; {peer}")
    rows = [["layer", "tokens", *COLUMNS]]
    print(f"{'layer':20}", *(f"{heading:>10}" for heading in rows[0][1:]))
    for name in (name for name in LINEAR_LAYERS | EXPERT_LAYERS if options.layers in name):
        torch.manual_seed(0)
        layer = (LinearLayer if name in LINEAR_LAYERS else ExpertLayer)(name, ggml)
        for tokens in options.tokens:
            answer, calls = layer.calls(tokens)
            calls = {column: each for column, each in calls.items() if each}
            for column, each in calls.items():
                check(f"{name}, {tokens} tokens", column, each[0](), answer)
            times = microseconds(calls, clock)
            rows.append(
                [name, tokens, *(f"{statistic(times[c]):.0f}" if c in times else "" for c in COLUMNS)]
            )
            print(f"{name:20}", *(f"{cell:>10}" for cell in rows[-1][1:]), flush=True)
        if ggml:
            ggml.release()
    with (options.build / "bench.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()
