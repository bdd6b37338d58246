"""The expert layer. As for the product, a call's checks run once for each set of signatures."""

import ctypes
import functools
from typing import Any

from . import _abi
from ._buffers import check_workspace, check_written
from ._experts import CheckedExperts, PackedExperts, experts_signature
from ._explanation import Explanation, explanation_of
from ._gate import Gate, complete_gate
from ._library import Context, context_for
from ._no_gradient import refuse_backward
from ._operand import Precision, ScaleRule
from ._tensors import Signature, Tensor, address, allocator, as_matrix, signature, stream_getter, untraced

# The field of mxfp4_moe_args that points to each of these arguments. The others have the field's name.
_FIELDS = {"gate_up_scales": "gate_up_scale", "down_scales": "down_scale", "out": "y"}
_ROUTING_DTYPES = {"expert_ids": ("int32", "int64"), "expert_weights": ("float32",), "expert_map": ("int32",)}


class _Plan:
    """A checked call, lacking only its pointers and its stream."""

    def __init__(
        self,
        tensors: tuple[tuple[str, Signature], ...],
        expert_fields: tuple[Any, ...],
        gate: Gate | str,
        quantize_a: str | None,
        scale_rule: str,
        batch_invariant: bool,
    ) -> None:
        fields = PackedExperts._make(expert_fields)
        experts = CheckedExperts(fields)
        self.like = dict(tensors)["x"]
        self.matrices = {name: as_matrix(name, tensor) for name, tensor in tensors} | experts.matrices
        x, ids = self.matrices["x"], self.matrices["expert_ids"]
        self._check_tensors(experts.hidden)
        gate = complete_gate(gate)
        self.args = _abi.MoeArgs(
            size=ctypes.sizeof(_abi.MoeArgs),
            tokens=x.rows,
            hidden=experts.hidden,
            intermediate=experts.intermediate,
            experts=experts.count,
            top_k=ids.columns,
            row_order=_abi.ROW_ORDERS[fields.row_order],
            gate=_abi.GATES[gate.name],
            gate_limit=gate.limit or 0,
            gate_alpha=gate.alpha or 0,
            up_limit=gate.up_limit or 0,
            quantize_a=_abi.enum_value("quantize_a", quantize_a or "bf16", _abi.PRECISIONS),
            scale_rule=_abi.enum_value("scale_rule", scale_rule, _abi.SCALE_RULES),
            ids_are_int64=ids.dtype == "int64",
            batch_invariant=batch_invariant,
            bias_type=_abi.TYPES[experts.bias_type or "bf16"],
            all_experts=self.matrices["expert_map"].columns if "expert_map" in self.matrices else 0,
            x_stride=x.row_stride,
            y_stride=self.matrices["out"].row_stride if "out" in self.matrices else 0,
        )
        self.new_output = allocator(self.like, x.shape, "bfloat16")
        self.device = x.device
        self.stream = stream_getter(self.device)
        sizes = f"H={experts.hidden} I={experts.intermediate} E={experts.count} top_k={ids.columns}"
        self.action = f"moe, T={x.rows} {sizes}"

    def _check_tensors(self, hidden: int) -> None:
        leading, top_k = self.matrices["x"].shape[:-1], self.matrices["expert_ids"].columns
        for name, matrix in self.matrices.items():
            matrix.require_device_of(self.matrices["x"])
            if name in ("x", "out"):
                matrix.require_dtype("bfloat16")
                matrix.require_shape((*leading, hidden), "for these tokens and experts")
                matrix.require_dense_rows()
            elif name in _ROUTING_DTYPES:
                matrix.require_dtype(*_ROUTING_DTYPES[name])
                matrix.require_dense()
                if name == "expert_map":
                    matrix.require_shape((max(matrix.columns, 1),), "with an entry for each id")
                else:
                    matrix.require_shape((*leading, top_k), "for these tokens and top_k")


_cached_plan = functools.lru_cache(maxsize=8192)(_Plan)


def _plan(tensors: dict[str, Tensor], experts: PackedExperts, *options: Any) -> _Plan:
    given = tuple((name, signature(name, tensor)) for name, tensor in tensors.items())
    return _cached_plan(given, experts_signature(experts), *options)


@functools.lru_cache(maxsize=8192)
def _workspace(plan: _Plan, context: Context) -> tuple[int, Any]:
    size = ctypes.c_size_t()
    status = context.library.functions.mxfp4_moe_workspace_bytes(context.handle, plan.args, size)
    context.library.check(status, plan.action)
    return size.value, allocator(plan.like, (size.value,), "uint8")


@untraced
def moe(
    x: Tensor,
    experts: PackedExperts,
    expert_ids: Tensor,
    expert_weights: Tensor,
    gate: Gate | str = "silu",
    quantize_a: Precision | None = None,
    expert_map: Tensor | None = None,
    *,
    out: Tensor | None = None,
    scale_rule: ScaleRule = "even",
    batch_invariant: bool = False,
    overlap_previous: bool = False,
    workspace: Tensor | None = None,
) -> Tensor:
    """For each token of bf16 x[..., H], the sum of its experts' outputs, each times its weight.

    `expert_ids` (int32 or int64) and `expert_weights` (fp32) are [..., top_k]. An id that names no expert,
    such as -1, contributes nothing. `expert_map` (int32) gives each id's index in `experts`, or -1. The
    activations stay bf16 unless `quantize_a` is "mxfp8" or "mxfp4". `out` may be x.
    """
    tensors = {"x": x, "expert_ids": expert_ids, "expert_weights": expert_weights}
    tensors |= {name: t for name, t in (("expert_map", expert_map), ("out", out)) if t is not None}
    plan = _plan(tensors, experts, gate, quantize_a, scale_rule, bool(batch_invariant))
    context = context_for(plan.device)
    workspace_bytes, new_workspace = _workspace(plan, context)
    y = plan.new_output() if out is None else out

    tensors |= experts._asdict()
    addresses = {name: address(tensors[name]) for name in plan.matrices}
    args = _abi.MoeArgs.from_buffer_copy(plan.args)
    for name, pointer in addresses.items():
        setattr(args, _FIELDS.get(name, name), pointer)
    args.y, args.stream, args.overlap_previous = address(y), plan.stream(), bool(overlap_previous)
    buffers: list[tuple[Any, int]] = [(plan.matrices[name], start) for name, start in addresses.items()]
    if out is not None:  # the library tells whether x is `out` itself or only overlaps it
        check_written(plan.matrices["out"], out, buffers[1:])
    if workspace is not None:
        check_written(check_workspace(workspace, workspace_bytes, plan.matrices["x"]), workspace, buffers)
    elif workspace_bytes:
        workspace = new_workspace()
    if workspace_bytes:
        args.workspace, args.workspace_bytes = address(workspace), workspace_bytes
    context.library.check(context.library.functions.mxfp4_moe(context.handle, args), plan.action)
    return refuse_backward("moe", y, x, expert_weights, experts.gate_up_bias, experts.down_bias)


@untraced
def explain_moe(
    x: Tensor,
    experts: PackedExperts,
    expert_ids: Tensor,
    *,
    quantize_a: Precision | None = None,
    batch_invariant: bool = False,
) -> Explanation:
    """The kernel that moe() would run, and why."""
    tensors = {"x": x, "expert_ids": expert_ids}
    plan = _plan(tensors, experts, "silu", quantize_a, "even", bool(batch_invariant))
    context = context_for(plan.device)
    return explanation_of(context, "mxfp4_moe_explain", plan.args, plan.action, _workspace(plan, context)[0])
