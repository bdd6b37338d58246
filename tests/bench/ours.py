"""The library's columns, through its public Python API."""

import functools
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import torch
from contender import Variant
from dense_problem import DenseProblem
from expert_problem import ExpertProblem, Layer, Routing

import mxfp4_tuned
from mxfp4_tuned import Operand, PackedExperts

QUANTIZE_A = {"w4a4": "mxfp4", "w4a16": None, "w4a8": "mxfp8"}
PACKING_THREADS = 16


def packed_copies(problem: DenseProblem) -> list[Operand]:
    return problem.shared_copies(mxfp4_tuned.pack_weights)


def dense(operation: str, overlap: bool, problem: DenseProblem) -> Iterator[Variant]:
    copies, quantize_a = packed_copies(problem), QUANTIZE_A[operation]
    precision = {"quantize_a": quantize_a} if quantize_a else {"keep_a": True}
    kernel = mxfp4_tuned.explain(problem.a, copies[0], **precision)
    call = functools.partial(
        mxfp4_tuned.gemm,
        problem.a,
        out=problem.c,
        workspace=problem.a.new_empty(kernel.workspace_bytes + 16, dtype=torch.uint8),
        scale_rule=problem.scale_rule,
        overlap_previous=overlap,
        **precision,
    )
    check = functools.partial(problem.check_ours, quantize_a)
    yield Variant(f"{kernel.kernel} ({kernel.origin})", call, copies, check, overlap)


def _pack_layer(layer: Layer) -> PackedExperts:
    """Packing goes through the host, so threads share the experts."""
    shares = [tensor.chunk(PACKING_THREADS) for tensor in (*layer.gate_up, *layer.down)]
    stream = torch.cuda.current_stream()  # Graph says why there must be no other
    with ThreadPoolExecutor(PACKING_THREADS, initializer=torch.cuda.set_stream, initargs=(stream,)) as pool:
        parts = list(pool.map(mxfp4_tuned.pack_experts, *shares))
    fields = [
        torch.cat(field) if torch.is_tensor(field[0]) else field[0] for field in zip(*parts, strict=True)
    ]
    return PackedExperts(*fields)


def experts(operation: str, overlap: bool, problem: ExpertProblem) -> Iterator[Variant]:
    copies, quantize_a = problem.layer.copies(_pack_layer), QUANTIZE_A[operation]
    kernel = mxfp4_tuned.explain_moe(problem.x, copies[0], problem.routings[0].ids, quantize_a=quantize_a)
    options = {
        "quantize_a": quantize_a,
        "out": torch.empty_like(problem.x),
        "workspace": problem.x.new_empty(kernel.workspace_bytes + 16, dtype=torch.uint8),
        "overlap_previous": overlap,
    }

    def call(weights: PackedExperts, routing: Routing) -> torch.Tensor:
        return mxfp4_tuned.moe(problem.x, weights, routing.ids, routing.weights, **options)

    check = functools.partial(problem.check_ours, quantize_a)
    yield Variant(f"{kernel.kernel} ({kernel.origin})", call, copies, check, overlap)
