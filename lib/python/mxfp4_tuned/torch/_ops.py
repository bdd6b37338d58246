"""torch.ops.mxfp4_tuned.gemm and .quantize, and the functions that call them with Operands."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _gemm, _quantize
from .._operand import BLOCK, Layout, Operand, ScaleRule, packed_scale_shape

# Library, rather than torch.library.custom_op, whose wrappers cost more than a small GEMM does.
_library = torch.library.Library("mxfp4_tuned", "DEF")
# Inductor may otherwise hand an operator its inputs transposed or padded.
_TAGS = (getattr(torch.Tag, "needs_exact_strides", torch.Tag.needs_fixed_stride_order),)

_library.define(
    "gemm(Tensor a, Tensor b, Tensor? b_scales, Tensor? bias, SymInt? n, str b_layout, ScalarType out_dtype,"
    " str scale_rule, bool keep_a, bool batch_invariant, Tensor? a_scales=None, str a_layout='plain',"
    " str? a_type=None, str? a_scale_type=None, int[]? a_group=None,"
    " str? b_type=None, str? b_scale_type=None, int[]? b_group=None, bool overlap_previous=False) -> Tensor",
    tags=_TAGS,
)
_library.define("quantize(Tensor x, str scale_rule, str layout) -> (Tensor, Tensor)", tags=_TAGS)


def _run_gemm(
    a: Tensor,
    b: Tensor,
    b_scales: Tensor | None,
    bias: Tensor | None,
    n: int | None,
    b_layout: Layout,
    out_dtype: torch.dtype,
    scale_rule: ScaleRule,
    keep_a: bool,
    batch_invariant: bool,
    a_scales: Tensor | None = None,
    a_layout: Layout = "plain",
    a_type: str | None = None,
    a_scale_type: str | None = None,
    a_group: Any = None,
    b_type: str | None = None,
    b_scale_type: str | None = None,
    b_group: Any = None,
    overlap_previous: bool = False,
) -> Tensor:
    c: Tensor = _gemm.gemm(
        Operand(a, a_scales, a_type, a_scale_type, a_group, a_layout),
        Operand(b, b_scales, b_type, b_scale_type, b_group, b_layout, n),
        bias,
        out_dtype=out_dtype,
        scale_rule=scale_rule,
        keep_a=keep_a,
        batch_invariant=batch_invariant,
        overlap_previous=overlap_previous,
    )
    return c


def _trace_gemm(a: Tensor, b: Tensor, *arguments: Any) -> Tensor:
    _b_scales, _bias, n, _b_layout, out_dtype = arguments[:5]
    return a.new_empty((*a.shape[:-1], b.shape[0] if n is None else n), dtype=out_dtype)


def _run_quantize(x: Tensor, scale_rule: ScaleRule, layout: Layout) -> Sequence[Any]:
    if layout not in ("plain", "packed_scales"):
        raise ValueError(f"layout is {layout!r}; expected plain or packed_scales")
    return _quantize.quantize(x, scale_rule=scale_rule, layout=layout)[:2]


def _trace_quantize(x: Tensor, _scale_rule: str, layout: str) -> tuple[Tensor, Tensor]:
    *leading, k = x.shape
    scale_shape = (*leading, k // BLOCK) if layout == "plain" else packed_scale_shape(math.prod(leading), k)
    return x.new_empty((*leading, k // 2), dtype=torch.uint8), x.new_empty(scale_shape, dtype=torch.uint8)


for _name, _run, _trace in (("gemm", _run_gemm, _trace_gemm), ("quantize", _run_quantize, _trace_quantize)):
    _library.impl(_name, _run, "CompositeExplicitAutograd")
    torch.library.register_fake(f"mxfp4_tuned::{_name}", _trace, lib=_library)


def gemm(
    a: Operand | Tensor,
    b: Operand | Tensor,
    bias: Tensor | None = None,
    *,
    out_dtype: torch.dtype = torch.bfloat16,
    scale_rule: ScaleRule = "even",
    keep_a: bool = False,
    batch_invariant: bool = False,
    overlap_previous: bool = False,
) -> Tensor:
    """mxfp4_tuned.gemm as a custom operator: it compiles into one graph, with M dynamic."""
    a, b = _gemm.as_operand(a), _gemm.as_operand(b)
    c: Tensor = torch.ops.mxfp4_tuned.gemm.default(
        *(
            a.values,
            b.values,
            b.scales,
            bias,
            b.rows,
            b.layout,
            out_dtype,
            scale_rule,
            keep_a,
            batch_invariant,
        ),
        *(a.scales, a.layout, a.type, a.scale_type, a.group, b.type, b.scale_type, b.group),
        overlap_previous,
    )
    return c


def quantize(x: Tensor, *, scale_rule: ScaleRule = "even", layout: Layout = "plain") -> Operand:
    """mxfp4_tuned.quantize as a custom operator, for activations: the layout is plain or packed_scales."""
    codes, scales = torch.ops.mxfp4_tuned.quantize.default(x, scale_rule, layout)
    return Operand(codes, scales, layout=layout)
