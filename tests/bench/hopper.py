"""The sm_90 library beside its peers, in one run: random data, cold weights, every result checked.

Our times, and Triton's, count the quantising of A and every launch. cuBLAS reads wider weights and quantises
nothing. The floor reads the MXFP4 weights' bytes and does nothing with them. "overlapped" is w4a4 with
overlap_previous; in no other column of ours does a call overlap the one before.
"""

import argparse
import csv
import json
import statistics
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
import triton
import triton_peers
from graphs import Graph, cold_copies, median_microseconds

import mxfp4_tuned

CONTEST = [
    (4, 2880, 512),
    (16, 2112, 7168),
    (32, 4096, 512),
    (32, 2880, 512),
    (64, 7168, 2048),
    (256, 3072, 1536),
]
DECODE = [(1, 8192, 8192), (16, 57344, 8192), (16, 8192, 28672)]
SHAPES = [*CONTEST, *DECODE, (128, 7168, 16384), (4096, 8192, 8192)]
COLUMNS = ["w4a4", "overlapped", "w4a16", "floor", "cublas_bf16", "cublaslt_fp8", "triton"]
OUR_OPTIONS = {"w4a4": {}, "overlapped": {"overlap_previous": True}, "w4a16": {"keep_a": True}}
TRITON_WINNERS = Path(__file__).with_name("triton_winners.json")
REPLAYS, SCREENING_REPLAYS = 11, 3
FP4_VALUES = [0, 0.5, 1, 1.5, 2, 3, 4, 6]


def dequantized(codes, scales):
    values = torch.tensor(FP4_VALUES + [-value for value in FP4_VALUES], device="cuda", dtype=torch.float64)
    elements = values[torch.stack((codes & 15, codes >> 4), -1).int()].view(*scales.shape, 32)
    return elements.mul_(torch.exp2(scales.double() - 127)[..., None]).flatten(1)


def rounded_to_mxfp4(a):
    """The even rule, written apart from the library's quantiser and from Triton's."""
    blocks = a.view(len(a), -1, 32)
    scale = torch.exp2((((blocks.abs().amax(-1, True).view(torch.int16) + 0x20) >> 7) - 129).double())
    x = blocks.double() / scale
    spacing = 0.5 + 0.5 * (x.abs() >= 2) + 1.0 * (x.abs() >= 4)
    return ((x / spacing).round() * spacing * scale).flatten(1)


class Problem:
    def __init__(self, m, n, k):
        self.name = f"{m},{n},{k}"
        self.a = torch.randn(m, k, device="cuda", dtype=torch.bfloat16)
        self.b = torch.randn(n, k, device="cuda", dtype=torch.bfloat16) / k**0.5
        self.c = torch.empty(m, n, device="cuda", dtype=torch.bfloat16)
        self.plain = mxfp4_tuned.quantize(self.b)
        self.b_values = dequantized(self.plain.values, self.plain.scales)
        self.w4a4 = self.answer(rounded_to_mxfp4(self.a), self.b_values)

    @staticmethod
    def answer(a, b, slack=None):
        """The exact product, and the error that the numerical contract allows."""
        exact = a @ b.T
        slack = slack or max(2**-18, a.shape[1] * 2**-27)
        return exact, 2**-8 * exact.abs() + slack * (a.abs() @ b.abs().T)

    def checked(self, name, call, copies, answer):
        self.c.fill_(float("nan"))
        call(*copies[-1])
        if not ((self.c - answer[0]).abs() <= answer[1]).all():
            raise SystemExit(f"{name} is wrong at {self.name}")
        return Graph(call, copies)


def fastest(graphs):
    times = median_microseconds(graphs, SCREENING_REPLAYS)
    return min(times, key=times.get)


def ours(problem):
    packed = mxfp4_tuned.pack_weights(problem.plain.values, problem.plain.scales)
    copies, graphs = cold_copies(packed.values, packed.scales), {}
    for name, options in OUR_OPTIONS.items():
        keep_a = options.get("keep_a", False)
        explanation = mxfp4_tuned.explain(problem.a, packed, keep_a=keep_a)
        print(f"{problem.name} {name}: {explanation.kernel} ({explanation.origin})")
        workspace = problem.a.new_empty(explanation.workspace_bytes + 16, dtype=torch.uint8)

        def call(values, scales, options=options, workspace=workspace):
            weights = packed._replace(values=values, scales=scales)
            mxfp4_tuned.gemm(problem.a, weights, out=problem.c, workspace=workspace, **options)

        answer = problem.answer(problem.a.double(), problem.b_values) if keep_a else problem.w4a4
        graphs[name] = problem.checked(name, call, copies, answer)
    return graphs


def floor(problem):
    words = torch.cat((problem.plain.values.flatten(), problem.plain.scales.flatten())).view(torch.int32)
    copies, graphs, found = cold_copies(words), {}, torch.empty_like(words)
    words[-1] = triton_peers.MARK
    for config in triton_peers.READ_CONFIGS:
        found[-1] = 0
        triton_peers.read(words, found, *config)
        if found[-1].item() != triton_peers.MARK:
            raise SystemExit(f"the floor's kernel stops short at {problem.name}")
        graphs[config] = Graph(lambda copy, c=config: triton_peers.read(copy, found, *c), copies)
    return graphs[fastest(graphs)]


def cublas_bf16(problem):
    def call(b):
        torch.mm(problem.a, b.T, out=problem.c)

    # It may round partial sums to bf16.
    answer = problem.answer(problem.a.double(), problem.b.double(), 2**-10)
    return problem.checked("cuBLAS", call, cold_copies(problem.b), answer)


def cublaslt_fp8(problem):
    a, b = problem.a.to(torch.float8_e4m3fn), (64 * problem.b).to(torch.float8_e4m3fn)
    one = torch.ones((), device="cuda")

    def call(weights):
        torch._scaled_mm(a, weights.T, one, one, out_dtype=torch.bfloat16, out=problem.c)

    return problem.checked("cuBLASLt", call, cold_copies(b), problem.answer(a.double(), b.double(), 2**-10))


def triton_product(problem, winners, tune):
    configs = (
        triton_peers.candidates(*problem.c.shape, problem.a.shape[1]) if tune else [winners[problem.name]]
    )
    products = [
        triton_peers.Product(problem.a, problem.c, triton_peers.Config(*config)) for config in configs
    ]
    copies = cold_copies(problem.plain.values, problem.plain.scales)
    with ThreadPoolExecutor() as pool, triton.AsyncCompileMode(pool):
        for product in products:
            product.multiply(*copies[0], compile_only=True)
    graphs = {
        product.config: problem.checked("Triton", product, copies, problem.w4a4) for product in products
    }
    winners[problem.name] = fastest(graphs)
    return graphs[winners[problem.name]]


def report(results):
    results = {
        **results,
        "contest mean": {
            column: statistics.geometric_mean(results[name][column] for name in list(results)[: len(CONTEST)])
            for column in COLUMNS
        },
    }
    print(f"\n| M,N,K | {' | '.join(COLUMNS)} | w4a4 against cuBLAS bf16 | of the floor's speed |")
    print("|---" * (len(COLUMNS) + 3) + "|")
    for name, times in results.items():
        cells = " | ".join(f"{times[column]:.2f}" for column in COLUMNS)
        shares = ", ".join(f"{times['floor'] / times[column]:.0%}" for column in ("w4a4", "w4a16"))
        print(f"| {name} | {cells} | {times['cublas_bf16'] / times['w4a4']:.2f}x | {shares} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "build", type=Path, help="the folder of libmxfp4_tuned.so; bench.csv is written there"
    )
    parser.add_argument(
        "--tune-triton", action="store_true", help=f"search again, into {TRITON_WINNERS.name}"
    )
    options = parser.parse_args()
    mxfp4_tuned.use_library(options.build)
    card = torch.cuda.get_device_name()
    print(f"{card}, CUDA {torch.version.cuda}, PyTorch {torch.__version__}, Triton {triton.__version__}")
    winners, results = json.loads(TRITON_WINNERS.read_text()), {}
    for shape in SHAPES:
        torch.manual_seed(0)
        problem = Problem(*shape)
        graphs = ours(problem)
        graphs.update({peer.__name__: peer(problem) for peer in (floor, cublas_bf16, cublaslt_fp8)})
        graphs["triton"] = triton_product(problem, winners, options.tune_triton)
        results[problem.name] = median_microseconds(graphs, REPLAYS)
    report(results)
    with (options.build / "bench.csv").open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["card", "shape", *COLUMNS])
        table.writerows(
            [card, name, *(f"{row[column]:.2f}" for column in COLUMNS)] for name, row in results.items()
        )
    if options.tune_triton:
        lines = (f"  {json.dumps(name)}: {json.dumps(config)}" for name, config in winners.items())
        TRITON_WINNERS.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    with torch.cuda.stream(torch.cuda.Stream()):
        main()
