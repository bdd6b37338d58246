"""RMSNorm, or a gate, and then quantising, in one launch."""

from typing import NamedTuple

from . import _abi
from ._buffers import check_written
from ._gate import Gate, complete_gate
from ._no_gradient import refuse_backward
from ._operand import BLOCK, Layout, Operand, ScaleRule
from ._quantize import QuantizedPrecision, bf16_rows, run_quantizer
from ._tensors import Matrix, Tensor, address, allocator, signature, untraced


class Quantized(NamedTuple):
    operand: Operand
    """An A for gemm()."""
    unquantized: Tensor | None = None
    """The bf16 values that were quantised, under keep_unquantized."""
    residual: Tensor | None = None
    """x + residual, where a residual was given."""


def _new_rows(like: Tensor, shape: tuple[int, ...]) -> Tensor:
    return allocator(signature("x", like), shape, "bfloat16")()


def _fields_of_rows(name: str, tensor: Tensor | None, x: Matrix, k: int) -> dict[str, int]:
    """The address and the stride of an optional array with a row of k for each of x's."""
    if tensor is None:
        return {}
    matrix = bf16_rows(name, tensor)
    matrix.require_shape((*x.shape[:-1], k), f"to match {x.name}")
    matrix.require_device_of(x)
    return {name: address(tensor), f"{name}_stride": matrix.row_stride}


@untraced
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
    residual_out: Tensor | None = None,
) -> Quantized:
    """Quantises rms_norm(x + residual) * weight, for bf16 x[..., K] and weight[K].

    x + residual goes to a new tensor, or to residual_out, which may be residual or x.
    """
    matrix, weights = bf16_rows("x", x), bf16_rows("weight", weight)
    k = matrix.columns
    weights.require_shape((k,), "to match x")
    weights.require_device_of(matrix)
    if residual_out is not None:
        if residual is None:
            raise ValueError("residual_out is given without a residual")
        check_written(bf16_rows("residual_out", residual_out), residual_out, [])
    elif residual is not None:
        residual_out = _new_rows(x, matrix.shape)
    y = _new_rows(x, matrix.shape) if keep_unquantized else None
    operand = run_quantizer(
        *(x, matrix, k, precision, scale_rule, layout),
        norm_weight=address(weight),
        epsilon=eps,
        **_fields_of_rows("residual", residual, matrix, k),
        **_fields_of_rows("residual_out", residual_out, matrix, k),
        **_fields_of_rows("unquantized", y, matrix, k),
    )
    y, residual_out = (
        None if result is None else refuse_backward("norm_quantize", result, x, weight, residual)
        for result in (y, residual_out)
    )
    return Quantized(operand, y, residual_out)


@untraced
def gate_quantize(
    gate_up: Tensor,
    gate: Gate | str = "silu",
    *,
    precision: QuantizedPrecision = "mxfp4",
    scale_rule: ScaleRule = "even",
    layout: Layout = "plain",
    keep_unquantized: bool = False,
) -> Quantized:
    """Quantises gate(g, u), for bf16 gate_up[..., 2K] whose rows hold g and then u."""
    matrix, gate = bf16_rows("gate_up", gate_up), complete_gate(gate)
    if matrix.columns % (2 * BLOCK):
        raise ValueError(f"gate_up has shape {matrix.shape}; each half of a row must be a multiple of 32")
    k = matrix.columns // 2
    y = _new_rows(gate_up, (*matrix.shape[:-1], k)) if keep_unquantized else None
    operand = run_quantizer(
        *(gate_up, matrix, k, precision, scale_rule, layout),
        up=address(gate_up) + k * matrix.item_bytes,
        gate=_abi.GATES[gate.name],
        gate_limit=gate.limit or 0,
        gate_alpha=gate.alpha or 0,
        up_limit=gate.up_limit or 0,
        **_fields_of_rows("unquantized", y, matrix, k),
    )
    return Quantized(operand, None if y is None else refuse_backward("gate_quantize", y, gate_up))
