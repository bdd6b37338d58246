"""triton_kernels 3.5.1, as vLLM carries it: matmul_ogs on the Hopper layouts, in W4A16.

Its own routing takes several launches, so it gets the one or two of routing_kernels.py instead.
"""

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import torch
import triton
import triton.language as tl
from contender import Variant
from dense_problem import DenseProblem
from expert_problem import ExpertProblem, Layer, Routing
from mx_values import Weights
from routing_kernels import sort_slots
from triton_kernels.matmul_ogs import FnSpecs, FusedActivation, PrecisionConfig, matmul_ogs
from triton_kernels.matmul_ogs_details.opt_flags import update_opt_flags_constraints
from triton_kernels.routing import ExptData, GatherIndx, RoutingData, ScatterIndx
from triton_kernels.tensor import FP4, Tensor, convert_layout, wrap_torch_tensor
from triton_kernels.tensor_details.layout import HopperMXScaleLayout, HopperMXValueLayout

WARPS = (8, 4)
SPLITS = {"its own split of K": None, "K not split": 1}  # vLLM runs the second


class Projection(NamedTuple):
    values: Tensor
    precision: PrecisionConfig


def _prepare(weights: Weights, warps: int) -> Projection:
    """Of [experts, N, K] weights. The kernel reads scales four at a time, without a mask."""
    scales = torch.nn.functional.pad(weights.scales, (0, -weights.scales.shape[-1] % 4))
    values = convert_layout(wrap_torch_tensor(weights.codes.mT, FP4), HopperMXValueLayout, mx_axis=1)
    scales = convert_layout(wrap_torch_tensor(scales.mT), HopperMXScaleLayout, mx_axis=1, num_warps=warps)
    return Projection(values, PrecisionConfig(weight_scale=scales))


def _multiply(a: torch.Tensor, split: int | None, weights: Projection, **options: object) -> torch.Tensor:
    update_opt_flags_constraints({"split_k": split})
    return matmul_ogs(a, weights.values, None, precision_config=weights.precision, **options)


def dense(problem: DenseProblem) -> Iterator[Variant]:
    check = functools.partial(problem.check_peer, "bf16")
    for warps in WARPS:
        copies = problem.copies(_prepare(Weights(*(tensor[None] for tensor in problem.weights)), warps))
        for name, split in SPLITS.items():
            yield Variant(
                f"{warps} warps, {name}", functools.partial(_multiply, problem.a, split), copies, check
            )


@triton.jit
def _silu_gate(sums):
    gate, up = tl.split(tl.reshape(sums, (sums.shape[0], sums.shape[1] // 2, 2)))
    return gate * tl.sigmoid(gate) * up


SILU_GATE = FusedActivation(FnSpecs("silu_gate", _silu_gate, ()), (), 2)


def _prepare_layer(layer: Layer, warps: int) -> tuple[Projection, Projection]:
    """A fused gate needs its rows and up's to alternate."""
    alternating = (tensor.unflatten(1, (2, -1)).transpose(1, 2).flatten(1, 2) for tensor in layer.gate_up)
    return _prepare(Weights(*alternating), warps), _prepare(layer.down, warps)


def _layer(
    problem: ExpertProblem, split: int | None, layer: tuple[Projection, Projection], routing: Routing
) -> torch.Tensor:
    count, top_k = problem.size.experts, problem.size.top_k
    tile = min(
        max(triton.next_power_of_2(routing.ids.numel() // count), 16), 128
    )  # as matmul_ogs will choose
    order = sort_slots(routing.ids, routing.weights, count, tile, False, False)
    tiles = ExptData(order.counts, order.offsets, {tile: order.tile_offsets}, {tile: order.tiles})
    data = RoutingData(order.weights, order.counts, count, top_k, tiles)
    gather, scatter = GatherIndx(order.slots, order.rows), ScatterIndx(order.rows, order.slots)
    h = _multiply(
        problem.x, split, layer[0], routing_data=data, gather_indx=gather, fused_activation=SILU_GATE
    )
    return _multiply(h, split, layer[1], routing_data=data, scatter_indx=scatter, gammas=order.weights)


def experts(problem: ExpertProblem) -> Iterator[Variant]:
    check = functools.partial(problem.check_peer, "bf16")
    for warps, (name, split) in itertools.product(WARPS, SPLITS.items()):
        copies = problem.layer.copies(_prepare_layer, warps)
        yield Variant(f"{warps} warps, {name}", functools.partial(_layer, problem, split), copies, check)
