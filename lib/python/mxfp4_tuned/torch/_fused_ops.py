"""torch.ops.mxfp4_tuned.norm_quantize and .gate_quantize, and the functions that call them.

An operator returns codes, scales, the unquantised values and the residual. Those that were not asked for are
empty, since a compiled graph cannot hold a result that may be None.
"""

from typing import Any

import torch
from torch import Tensor

from .. import _fused
from .._fused import Quantized
from .._gate import Gate
from .._operand import Layout, Operand, ScaleRule
from .._quantize import QuantizedPrecision
from ._ops import (
    aligned,
    aligned_rows,
    define,
    empty_quantized,
    no_gradient,
    refuse_forward_mode,
    register,
    require_one_device,
)

_OPTIONS = ("precision", "scale_rule", "layout", "keep_unquantized")
_TAIL = (
    "str precision, str scale_rule, str layout, bool keep_unquantized) -> (Tensor, Tensor, Tensor, Tensor)"
)

define(f"norm_quantize(Tensor x, Tensor weight, float eps, Tensor? residual, {_TAIL}")
define(f"gate_quantize(Tensor gate_up, str gate, float? limit, float? alpha, float? up_limit, {_TAIL}")


def _flatten(x: Tensor, result: Quantized) -> tuple[Any, ...]:
    return *result.operand[:2], *(x.new_empty(0) if rows is None else rows for rows in result[1:])


def _trace(x: Tensor, k: int, has_residual: bool, *options: Any) -> tuple[Tensor, ...]:
    precision, _scale_rule, layout, keep_unquantized = options
    shape = (*x.shape[:-1], k)
    rows = (x.new_empty(shape if wanted else 0) for wanted in (keep_unquantized, has_residual))
    return *empty_quantized(x, shape, precision, layout), *rows


def _run_norm(
    x: Tensor, weight: Tensor, eps: float, residual: Tensor | None, *options: Any
) -> tuple[Any, ...]:
    inputs = aligned_rows(x), aligned(weight), eps, None if residual is None else aligned_rows(residual)
    return _flatten(x, _fused.norm_quantize(*inputs, **dict(zip(_OPTIONS, options, strict=True))))


def _trace_norm(
    x: Tensor, weight: Tensor, _eps: float, residual: Tensor | None, *options: Any
) -> tuple[Tensor, ...]:
    require_one_device(x=x, weight=weight, residual=residual)
    return _trace(x, x.shape[-1], residual is not None, *options)


def _run_gate(gate_up: Tensor, *arguments: Any) -> tuple[Any, ...]:
    gate, options = Gate(*arguments[:4]), dict(zip(_OPTIONS, arguments[4:], strict=True))
    return _flatten(gate_up, _fused.gate_quantize(aligned_rows(gate_up), gate, **options))


def _trace_gate(gate_up: Tensor, *arguments: Any) -> tuple[Tensor, ...]:
    return _trace(gate_up, gate_up.shape[-1] // 2, False, *arguments[4:])


register("norm_quantize", _run_norm, _trace_norm, no_gradient("norm_quantize"))
register("gate_quantize", _run_gate, _trace_gate, no_gradient("gate_quantize"))


def norm_quantize(
    x: Tensor,
    weight: Tensor,
    eps: float,
    residual: Tensor | None = None,
    *,
    precision: QuantizedPrecision = "mxfp4",
    scale_rule: ScaleRule = "even",
    layout: Layout = "plain",
    keep_unquantized: bool = False,
) -> Quantized:
    """mxfp4_tuned.norm_quantize as a custom operator: it compiles into one graph, with M dynamic."""
    refuse_forward_mode()
    codes, scales, y, total = torch.ops.mxfp4_tuned.norm_quantize.default(
        x, weight, eps, residual, precision, scale_rule, layout, keep_unquantized
    )
    operand = Operand(codes, scales, layout=layout)
    return Quantized(operand, y if keep_unquantized else None, None if residual is None else total)


def gate_quantize(
    gate_up: Tensor,
    gate: Gate | str = "silu",
    *,
    precision: QuantizedPrecision = "mxfp4",
    scale_rule: ScaleRule = "even",
    layout: Layout = "plain",
    keep_unquantized: bool = False,
) -> Quantized:
    """mxfp4_tuned.gate_quantize as a custom operator."""
    refuse_forward_mode()
    codes, scales, y, _ = torch.ops.mxfp4_tuned.gate_quantize.default(
        *(gate_up, *(gate if isinstance(gate, Gate) else Gate(gate))),
        *(precision, scale_rule, layout, keep_unquantized),
    )
    return Quantized(Operand(codes, scales, layout=layout), y if keep_unquantized else None)
