"""torch.ops.mxfp4_tuned.moe, and the function that calls it with PackedExperts."""

from typing import Any

import torch
from torch import Tensor

from .. import _moe
from .._experts import PackedExperts
from .._gate import Gate, complete_gate
from .._operand import Precision, ScaleRule
from ._moe_gradient import moe_gradients
from ._ops import aligned, aligned_rows, define, refuse_forward_mode, register, require_one_device

# The tensors come first, so that they can be saved for the backward pass as they are.
_LAYER = (
    "Tensor x, Tensor ids, Tensor weights, Tensor? expert_map, Tensor gate_up, Tensor gate_up_scales,"
    " Tensor down, Tensor down_scales, Tensor? gate_up_bias, Tensor? down_bias,"
    " str row_order, str gate, float? limit, float? alpha, float? up_limit"
)
_TENSORS, _LAYER_ARGUMENTS = 10, 15
_MAX_STRIDE = 1 << 16

define(
    f"moe({_LAYER}, str quantize_a, str scale_rule, bool batch_invariant, bool overlap_previous) -> Tensor"
)
define(f"moe_backward(Tensor gradient, {_LAYER}) -> (Tensor, Tensor)")


def _layer(arguments: tuple[Any, ...]) -> tuple[Tensor, PackedExperts, Tensor, Tensor, Gate, Tensor | None]:
    ids, weights, expert_map, *parts = (None if t is None else aligned(t) for t in arguments[1:_TENSORS])
    experts = PackedExperts._make((*parts[:4], arguments[_TENSORS], *parts[4:]))
    x = aligned(arguments[0]) if arguments[0].stride(0) > _MAX_STRIDE else aligned_rows(arguments[0])
    gate = Gate(*arguments[_TENSORS + 1 : _LAYER_ARGUMENTS])
    return x, experts, ids, weights, gate, expert_map  # type: ignore[return-value]


def _run(*arguments: Any) -> Tensor:
    x, experts, ids, weights, gate, expert_map = _layer(arguments)
    quantize_a, scale_rule, batch_invariant, overlap_previous = arguments[_LAYER_ARGUMENTS:]
    y: Tensor = _moe.moe(
        *(x, experts, ids, weights, gate, quantize_a, expert_map),
        scale_rule=scale_rule,
        batch_invariant=batch_invariant,
        overlap_previous=overlap_previous,
    )
    return y


def _trace(x: Tensor, *others: Any) -> Tensor:
    names = (
        "expert_ids",
        "expert_weights",
        "expert_map",
        *(f for f in PackedExperts._fields if f != "row_order"),
    )
    require_one_device(input=x, **dict(zip(names, others, strict=False)))
    return x.new_empty(x.shape)


def _save(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs[:_TENSORS])
    ctx.settings = inputs[_TENSORS:_LAYER_ARGUMENTS]


def _differentiate(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    others = ctx.needs_input_grad[3:]
    if any(others):
        raise RuntimeError("moe has gradients only for x and expert_weights")
    for_x, for_weights = torch.ops.mxfp4_tuned.moe_backward.default(
        gradient, *ctx.saved_tensors, *ctx.settings
    )
    return for_x, None, for_weights, *(None for _ in others)


def _run_backward(gradient: Tensor, *arguments: Any) -> tuple[Tensor, Tensor]:
    x, experts, ids, weights, gate, expert_map = _layer(arguments)
    gradient, rows, ids, slots = (t.reshape(-1, t.shape[-1]) for t in (gradient, x, ids, weights))
    with torch.autocast(x.device.type, enabled=False):
        for_x, for_weights = moe_gradients(
            gradient, rows, experts, ids, slots, complete_gate(gate), expert_map
        )
    return for_x.view(x.shape), for_weights.view(weights.shape)


def _trace_backward(
    _gradient: Tensor, x: Tensor, _ids: Tensor, weights: Tensor, *_: Any
) -> tuple[Tensor, Tensor]:
    return x.new_empty(x.shape), weights.new_empty(weights.shape)


def _differentiate_twice(_ctx: Any, *_gradients: Tensor) -> None:
    raise RuntimeError("moe has no second derivative")


register("moe", _run, _trace, _differentiate, _save)
register("moe_backward", _run_backward, _trace_backward, _differentiate_twice)


def moe(
    x: Tensor,
    experts: PackedExperts,
    expert_ids: Tensor,
    expert_weights: Tensor,
    gate: Gate | str = "silu",
    quantize_a: Precision | None = None,
    expert_map: Tensor | None = None,
    *,
    scale_rule: ScaleRule = "even",
    batch_invariant: bool = False,
    overlap_previous: bool = False,
) -> Tensor:
    """mxfp4_tuned.moe as a custom operator: it compiles into one graph, with the tokens dynamic."""
    refuse_forward_mode()
    y: Tensor = torch.ops.mxfp4_tuned.moe.default(
        *(x, expert_ids, expert_weights, expert_map, *experts[:4], *experts[5:], experts.row_order),
        *(gate if isinstance(gate, Gate) else Gate(gate)),
        *(quantize_a or "bf16", scale_rule, batch_invariant, overlap_previous),
    )
    return y
