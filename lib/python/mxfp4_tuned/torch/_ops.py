"""torch.ops.mxfp4_tuned.gemm, .quantize and .dequantize, and the functions that call them with Operands."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _dequantize, _gemm, _quantize
from .._operand import DTYPES, Layout, Operand, Precision, ScaleRule
from .._quantize import QuantizedPrecision
from .._tensors import dtype_name

# Library, rather than torch.library.custom_op, whose wrappers cost more than a small GEMM does.
_library = torch.library.Library("mxfp4_tuned", "DEF")
# Inductor may otherwise hand an operator its inputs transposed or padded.
_TAGS = (getattr(torch.Tag, "needs_exact_strides", torch.Tag.needs_fixed_stride_order),)
ALIGNMENT, _MAX_ROW_BYTES = 16, 1 << 23


def define(schema: str) -> None:
    _library.define(schema, tags=_TAGS)


define(
    "gemm(Tensor a, Tensor b, Tensor? b_scales, Tensor? bias, SymInt? n, str b_layout, ScalarType out_dtype,"
    " str scale_rule, bool keep_a, bool batch_invariant, Tensor? a_scales=None, str a_layout='plain',"
    " str? a_type=None, str? a_scale_type=None, int[]? a_group=None,"
    " str? b_type=None, str? b_scale_type=None, int[]? b_group=None, bool overlap_previous=False,"
    " str? quantize_a=None) -> Tensor",
)
define("quantize(Tensor x, str scale_rule, str layout, str precision='mxfp4') -> (Tensor, Tensor)")
define(
    "dequantize(Tensor values, Tensor? scales, str? type, str? scale_type, int[]? group, str layout,"
    " SymInt? rows, ScalarType dtype) -> Tensor",
)


def aligned(tensor: Tensor) -> Tensor:
    """Contiguous and on a 16-byte boundary, which a slice or a tensor that maps a file need not be."""
    if tensor.is_contiguous() and tensor.data_ptr() % ALIGNMENT == 0:
        return tensor
    return tensor.clone(memory_format=torch.contiguous_format)


def aligned_rows(tensor: Tensor) -> Tensor:
    """As aligned(), but a matrix may keep gaps between its rows."""
    if tensor.dim() == 2 and tensor.stride(1) == 1 and tensor.stride(0) >= tensor.shape[1]:
        row_bytes = tensor.stride(0) * tensor.element_size()
        if (tensor.data_ptr() | row_bytes) % ALIGNMENT == 0 and row_bytes <= _MAX_ROW_BYTES:
            return tensor
    return aligned(tensor)


def require_one_device(**tensors: Tensor | None) -> None:
    """PyTorch runs only an operator's shape function once any argument is on the meta device."""
    (first_name, first), *others = ((name, t) for name, t in tensors.items() if t is not None)
    for name, tensor in others:
        if tensor.device != first.device:
            hint = "; meta tensors hold no data, so load them first" if tensor.is_meta else ""
            raise ValueError(
                f"{name} is on device {tensor.device}, but {first_name} is on {first.device}{hint}"
            )


def refuse_forward_mode() -> None:
    """PyTorch would give a custom operator's result a tangent of zero."""
    if torch.autograd.forward_ad._current_level >= 0:
        raise NotImplementedError("mxfp4_tuned has no forward-mode gradients")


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
    quantize_a: Precision | None = None,
) -> Tensor:
    if b_layout == "packed" and b_scales is not None:
        b, b_scales = aligned(b), aligned(b_scales)
    if a_layout == "packed_scales" and a_scales is not None:
        a_scales = aligned(a_scales)
    c: Tensor = _gemm.gemm(
        Operand(aligned_rows(a), a_scales, a_type, a_scale_type, a_group, a_layout),
        Operand(aligned_rows(b), b_scales, b_type, b_scale_type, b_group, b_layout, n),
        None if bias is None else bias.contiguous(),
        out_dtype=out_dtype,
        scale_rule=scale_rule,
        keep_a=keep_a,
        quantize_a=quantize_a,
        batch_invariant=batch_invariant,
        overlap_previous=overlap_previous,
    )
    return c


def _trace_gemm(a: Tensor, b: Tensor, *arguments: Any) -> Tensor:
    b_scales, bias, n, _b_layout, out_dtype = arguments[:5]
    require_one_device(input=a, weight=b, scales=b_scales, bias=bias)
    return a.new_empty((*a.shape[:-1], b.shape[0] if n is None else n), dtype=out_dtype)


def _save_gemm(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    a, b, b_scales, bias, n, b_layout = inputs[:6]
    ctx.save_for_backward(b, b_scales)
    ctx.b_format = (*inputs[15:18], b_layout, n)
    ctx.a_dtype, ctx.bias_dtype = a.dtype, None if bias is None else bias.dtype


def _differentiate_gemm(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    """Through the dequantised weights. The rounding of A counts as the identity (straight-through)."""
    for_a, for_b, for_b_scales, for_bias, *for_others = ctx.needs_input_grad
    if for_b or for_b_scales or any(for_others) or (for_a and ctx.a_dtype != torch.bfloat16):
        raise RuntimeError("gemm has gradients only for a bf16 A and for the bias")
    a_gradient = bias_gradient = None
    if for_a:
        dtype = torch.bfloat16 if gradient.dtype == torch.bfloat16 else torch.float32
        weights = dequantize(Operand(*ctx.saved_tensors, *ctx.b_format), dtype=dtype)
        a_gradient = (gradient.to(dtype) @ weights).to(ctx.a_dtype)
    if for_bias:
        bias_gradient = (
            gradient.reshape(-1, gradient.shape[-1]).sum(0, dtype=torch.float32).to(ctx.bias_dtype)
        )
    return a_gradient, None, None, bias_gradient, *(None for _ in for_others)


def _run_dequantize(*arguments: Any) -> Tensor:
    *fields, dtype = arguments
    values: Tensor = _dequantize.dequantize(Operand(*fields), dtype=dtype)
    return values.clone() if values.data_ptr() == fields[0].data_ptr() else values.contiguous()


def _trace_dequantize(values: Tensor, scales: Tensor | None, *arguments: Any) -> Tensor:
    value_type, _scale_type, _group, _layout, rows, dtype = arguments
    require_one_device(values=values, scales=scales)
    four_bits = value_type in ("fp4", "int4") if value_type else dtype_name(values.dtype) in DTYPES["fp4"]
    leading = values.shape[:-1] if rows is None or values.dim() != 2 else (rows,)
    return values.new_empty((*leading, values.shape[-1] * (2 if four_bits else 1)), dtype=dtype)


def _run_quantize(
    x: Tensor, scale_rule: ScaleRule, layout: Layout, precision: QuantizedPrecision = "mxfp4"
) -> Sequence[Any]:
    if layout not in ("plain", "packed_scales"):
        raise ValueError(f"layout is {layout!r}; expected plain or packed_scales")
    return _quantize.quantize(aligned_rows(x), precision=precision, scale_rule=scale_rule, layout=layout)[:2]


def empty_quantized(like: Tensor, shape: tuple[int, ...], precision: str, layout: str) -> tuple[Tensor, ...]:
    arrays = _quantize.quantized_arrays(shape, precision, layout)
    return tuple(like.new_empty(size, dtype=getattr(torch, dtype)) for size, dtype in arrays)


def _trace_quantize(x: Tensor, _scale_rule: str, layout: str, precision: str = "mxfp4") -> tuple[Tensor, ...]:
    return empty_quantized(x, x.shape, precision, layout)


def register(name: str, run: Any, trace: Any, backward: Any = None, save: Any = None) -> None:
    _library.impl(name, run, "CompositeExplicitAutograd")
    torch.library.register_fake(f"mxfp4_tuned::{name}", trace, lib=_library)
    if backward:
        torch.library.register_autograd(f"mxfp4_tuned::{name}", backward, setup_context=save, lib=_library)


def no_gradient(name: str) -> Callable[..., None]:
    def backward(_ctx: Any, *_gradients: Tensor) -> None:
        raise RuntimeError(f"{name} has no gradient")

    return backward


register("gemm", _run_gemm, _trace_gemm, _differentiate_gemm, _save_gemm)
register("quantize", _run_quantize, _trace_quantize, no_gradient("quantize"))
register("dequantize", _run_dequantize, _trace_dequantize, no_gradient("dequantize"))


def gemm(
    a: Operand | Tensor,
    b: Operand | Tensor,
    bias: Tensor | None = None,
    *,
    out_dtype: torch.dtype = torch.bfloat16,
    scale_rule: ScaleRule = "even",
    keep_a: bool = False,
    quantize_a: Precision | None = None,
    batch_invariant: bool = False,
    overlap_previous: bool = False,
) -> Tensor:
    """mxfp4_tuned.gemm as a custom operator: it compiles into one graph, with M dynamic."""
    refuse_forward_mode()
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
        quantize_a,
    )
    return c


def quantize(
    x: Tensor,
    *,
    precision: QuantizedPrecision = "mxfp4",
    scale_rule: ScaleRule = "even",
    layout: Layout = "plain",
) -> Operand:
    """mxfp4_tuned.quantize as a custom operator, for activations: the layout is plain or packed_scales."""
    codes, scales = torch.ops.mxfp4_tuned.quantize.default(x, scale_rule, layout, precision)
    return Operand(codes, scales, layout=layout)


def dequantize(operand: Operand, *, dtype: torch.dtype = torch.bfloat16) -> Tensor:
    """mxfp4_tuned.dequantize as a custom operator."""
    values: Tensor = torch.ops.mxfp4_tuned.dequantize.default(*operand, dtype)
    return values
