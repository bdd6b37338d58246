"""Humming (the humming-kernels package), under its own heuristics and with the padding that vLLM gives it.

Its W4A8 rounds A to FP8 with one scale a token, in a launch that is counted.
"""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
from contender import Variant
from dense_problem import DenseProblem
from expert_problem import ExpertProblem, Layer, Routing
from humming.config import LayerConfig
from humming.forward import humming_forward, may_process_input
from humming.ops.launcher import get_stream_k_locks_numel
from humming.schema import HummingInputSchema, HummingWeightSchema
from humming.transform import prepare_and_transform_humming_tensors
from humming.tune import get_heuristics_config
from mx_values import Weights
from routing_kernels import sort_slots, weighted_sum

A_DTYPES = {"bf16": "bfloat16", "fp8": "float8e4m3"}
# Humming compiles this without fast math, so the fast sigmoid is spelt out.
SILU_GATE = {
    "activation_type": "binary_split",
    "activation_impl": "a * b * (0.5f + 0.5f * __tanhf(0.5f * a))",
}


class Projection(NamedTuple):
    config: LayerConfig
    tensors: dict[str, torch.Tensor]


def _prepare(weights: Weights, activations: str) -> Projection:
    codes, scales = weights
    config, tensors = prepare_and_transform_humming_tensors(
        {"weight": codes.view(torch.int32), "weight_scale": scales.view(torch.float8_e8m0fnu)},
        shape_n=codes.shape[-2],
        shape_k=2 * codes.shape[-1],
        weight_schema=HummingWeightSchema(
            b_dtype="float4e2m1", bs_dtype="float8e8m0", weight_scale_group_size=32
        ),
        input_schema=HummingInputSchema(a_dtype=A_DTYPES[activations]),
        num_experts=len(codes) if codes.ndim == 3 else None,
        pad_n_to_multiple=256,
        pad_k_to_multiple=128,
        torch_dtype=torch.bfloat16,
    )
    return Projection(config, tensors)


class Product:
    """One of Humming's kernels, for this many rows, and the launch that prepares its input."""

    def __init__(self, projection: Projection, rows: int, gemm_type: str, overlap: bool) -> None:
        self.config, self.gemm_type, self.overlap = projection.config, gemm_type, overlap
        self.tuning = get_heuristics_config(self.config, rows, gemm_type=gemm_type) | {"use_pdl": overlap}
        self.tile = self.tuning["block_shape"][0]
        self.locks = projection.tensors["weight"].new_zeros(get_stream_k_locks_numel(), dtype=torch.int32)

    def __call__(
        self, projection: Projection, a: torch.Tensor, preparation: dict[str, Any], **routing: Any
    ) -> torch.Tensor:
        a, _, token_scales = may_process_input(self.config, a, use_pdl=self.overlap, **preparation)
        return humming_forward(
            self.config,
            a,
            input_scale=token_scales,
            locks=self.locks,
            compute_config={"gemm_type": self.gemm_type},
            tuning_config=self.tuning,
            **projection.tensors,
            **routing,
        )


def _name(gemm_type: str, overlap: bool) -> str:
    return f"{gemm_type}, dependent launch" if overlap else gemm_type


def dense(activations: str, problem: DenseProblem) -> Iterator[Variant]:
    copies = problem.copies(_prepare(problem.weights, activations))
    check = functools.partial(problem.check_peer, activations)
    for overlap in (False, True):
        call = functools.partial(Product(copies[0], problem.m, "dense", overlap), a=problem.a, preparation={})
        yield Variant(_name("dense", overlap), call, copies, check, overlap)


def _prepare_layer(layer: Layer, activations: str) -> tuple[Projection, Projection]:
    return _prepare(layer.gate_up, activations), _prepare(layer.down, activations)


def _indexed(
    problem: ExpertProblem,
    first: Product,
    second: Product,
    layer: tuple[Projection, Projection],
    routing: Routing,
) -> torch.Tensor:
    """The products find their rows through an index, which must be padded to their tile."""

    @functools.cache
    def index(tile: int) -> dict[str, torch.Tensor]:
        order = sort_slots(routing.ids, routing.weights, problem.size.experts, tile, True, first.overlap)
        return {"sorted_ids": order.slots, "expert_ids": order.tiles, "num_tokens_padded": order.offsets[-1:]}

    gate_up = first(layer[0], problem.x, {}, top_k=problem.size.top_k, **index(first.tile))
    results = second(layer[1], gate_up, SILU_GATE, **index(second.tile))
    return weighted_sum(results, routing.weights, None, first.overlap)


def _grouped(
    problem: ExpertProblem,
    first: Product,
    second: Product,
    layer: tuple[Projection, Projection],
    routing: Routing,
) -> torch.Tensor:
    """The rows are first copied into the experts' order, by the launch that quantises them."""
    order = sort_slots(routing.ids, routing.weights, problem.size.experts, first.tile, False, first.overlap)
    scatter = {"layout": "scatter", "scatter_idx": order.rows.view_as(routing.ids)}
    gate_up = first(layer[0], problem.x, scatter, expert_layout=order.offsets)
    results = second(layer[1], gate_up, SILU_GATE, expert_layout=order.offsets)
    return weighted_sum(results, routing.weights, order.rows, first.overlap)


def experts(activations: str, problem: ExpertProblem) -> Iterator[Variant]:
    copies, slots = problem.layer.copies(_prepare_layer, activations), problem.tokens * problem.size.top_k
    check = functools.partial(problem.check_peer, activations)
    for gemm_type, layer_call in (("indexed", _indexed), ("grouped_contiguous", _grouped)):
        for overlap in (False, True):
            products = [Product(projection, slots, gemm_type, overlap) for projection in copies[0]]
            call = functools.partial(layer_call, problem, *products)
            yield Variant(_name(gemm_type, overlap), call, copies, check, overlap)
