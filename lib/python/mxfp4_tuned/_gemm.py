"""The product. A call's checks depend only on its signatures, so they run once and their outcome is kept."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any

from . import _abi
from ._buffers import check_workspace, check_written
from ._dequantize import decode
from ._explanation import Explanation, explanation_of
from ._library import Context, context_for
from ._no_gradient import refuse_backward
from ._operand import (
    DTYPES,
    CheckedOperand,
    Operand,
    Precision,
    ScaleRule,
    ceil_div,
    operand_signature,
    type_of,
)
from ._tensors import (
    Matrix,
    Signature,
    Tensor,
    address,
    allocator,
    as_matrix,
    dtype_name,
    signature,
    stream_getter,
    untraced,
)

_OUTPUT_TYPES = {DTYPES[name][0]: name for name in ("bf16", "fp16", "fp32")}


class _Plan:
    """A checked call, lacking only its pointers and its stream."""

    def __init__(
        self,
        a_fields: tuple[Any, ...],
        b_fields: tuple[Any, ...],
        bias: Signature | None,
        out: Signature | None,
        out_dtype: Any,
        scale_rule: str,
        keep_a: bool,
        quantize_a: str | None,
        batch_invariant: bool,
    ) -> None:
        a = self.a = CheckedOperand("a", Operand(*a_fields), "packed_scales")
        b = self.b = CheckedOperand("b", Operand(*b_fields), "packed")
        self.args = _describe_operands(a, b)
        if quantize_a is not None:
            self.args.quantize_a = _abi.enum_value("quantize_a", quantize_a, _abi.PRECISIONS)
        _check_pair(a, b, keep_a or quantize_a == "bf16")
        self.args.scale_rule = _abi.enum_value("scale_rule", scale_rule, _abi.SCALE_RULES)
        self.args.keep_a, self.args.batch_invariant = keep_a, batch_invariant
        self.bias = self._describe_bias(bias) if bias else None
        self.out = as_matrix("out", out) if out else None
        self.new_output = allocator(a_fields[0], *self._describe_output(out_dtype))
        self.like = a_fields[0]
        self.device = a.values.device
        self.stream = stream_getter(self.device)
        self.action = f"gemm of {a.type} by {b.type}, M={a.rows} N={b.rows} K={a.k}"

    def _describe_bias(self, tensor: Signature) -> Matrix:
        bias = as_matrix("bias", tensor)
        self.args.bias_type = _abi.TYPES[type_of(bias, None, ("bf16", "fp32"))]
        bias.require_shape((self.b.rows,), "for N")
        bias.require_dense()
        bias.require_device_of(self.a.values)
        return bias

    def _describe_output(self, out_dtype: Any) -> tuple[tuple[int, ...], str]:
        shape = (*self.a.values.shape[:-1], self.b.rows)
        dtype = "bfloat16" if out_dtype is None else dtype_name(out_dtype)
        if dtype not in _OUTPUT_TYPES:
            raise TypeError(f"out_dtype is {dtype}; expected {' or '.join(_OUTPUT_TYPES)}")
        if self.out:
            self.out.require_dtype(*(_OUTPUT_TYPES if out_dtype is None else [dtype]))
            self.out.require_shape(shape, "for M and N")
            self.out.require_dense_rows()
            self.out.require_device_of(self.a.values)
            dtype, self.args.c_stride = self.out.dtype, self.out.row_stride
        self.args.c_type = _abi.TYPES[_OUTPUT_TYPES[dtype]]
        return shape, dtype


def _check_pair(a: CheckedOperand, b: CheckedOperand, keep_a: bool) -> None:
    b.values.require_device_of(a.values)
    if len(b.values.shape) != 2 or b.rows < 1:
        raise ValueError(f"b has shape {b.values.shape}; expected two dimensions, and at least one row")
    if a.k != b.k:
        raise ValueError(
            f"a has shape {a.values.shape}, so K = {a.k}; but b has shape {b.values.shape}, so K = {b.k}"
        )
    if b.type == "fp4" and not b.packed and (a.type == "fp4" or not keep_a):
        raise ValueError("b has layout 'plain', which serves keep_a=True alone; pack it with pack_weights()")


def _describe_operands(a: CheckedOperand, b: CheckedOperand) -> _abi.GemmArgs:
    args = _abi.GemmArgs(size=ctypes.sizeof(_abi.GemmArgs), m=a.rows, n=b.rows, k=a.k)
    args.a_format, args.b_format = a.format, b.format
    args.a_stride, args.b_stride = a.stride, 0 if b.packed else b.stride
    args.a_scale_layout = _abi.LAYOUT_PACKED if a.packed else _abi.LAYOUT_PLAIN
    args.b_layout = _abi.LAYOUT_PACKED if b.packed else _abi.LAYOUT_PLAIN
    args.a_scale_row_stride, args.a_scale_group_stride = a.scale_strides
    args.b_scale_row_stride, args.b_scale_group_stride = b.scale_strides
    args.a_scale_bytes, args.b_scale_bytes = a.scale_bytes, b.scale_bytes
    return args


_cached_plan = functools.lru_cache(maxsize=8192)(_Plan)


def _plan(a: Operand, b: Operand, bias: Tensor | None, out: Tensor | None, *options: Any) -> _Plan:
    return _cached_plan(
        operand_signature("a", a),
        operand_signature("b", b),
        None if bias is None else signature("bias", bias),
        None if out is None else signature("out", out),
        *options,
    )


@functools.lru_cache(maxsize=8192)
def _workspace(plan: _Plan, context: Context) -> tuple[int, Any]:
    """Its size, which depends on the build's table, and a function that allocates it."""
    size = ctypes.c_size_t()
    status = context.library.functions.mxfp4_workspace_bytes(context.handle, plan.args, size)
    context.library.check(status, plan.action)
    return size.value, allocator(plan.like, (size.value,), "uint8")


def _buffers(plan: _Plan, args: _abi.GemmArgs) -> list[tuple[Matrix | None, int]]:
    matrices = (plan.a.values, plan.a.scales, plan.b.values, plan.b.scales, plan.bias, plan.out)
    pointers = (args.a, args.a_scale, args.b, args.b_scale, args.bias, args.c)
    return [(matrix, pointer or 0) for matrix, pointer in zip(matrices, pointers, strict=True)]


def as_operand(operand: Operand | Tensor) -> Operand:
    return operand if isinstance(operand, Operand) else Operand(operand)


def _held_as(tensor: Tensor, stated: str | None, *types: str) -> bool:
    if stated is not None:
        return stated in types
    dtype = dtype_name(getattr(tensor, "dtype", None))
    # Unless a type is stated, bytes are FP4 values or E8M0 scales.
    return any(dtype in (DTYPES[name] if name == "e8m0" else DTYPES[name][:1]) for name in types)


def _operands(a: Operand | Tensor, b: Operand | Tensor) -> tuple[Operand, Operand]:
    """The kernels for 8-bit and int4 products take fp32 scales, which hold E8M0 ones exactly."""
    a, b = as_operand(a), as_operand(b)
    if b.layout != "plain" or not all(_held_as(x.values, x.type, "fp8", "bf8", "int4") for x in (a, b)):
        return a, b
    return _with_fp32_scales(a), _with_fp32_scales(b)


def _with_fp32_scales(operand: Operand) -> Operand:
    if operand.scale_type not in (None, "e8m0") or not _held_as(operand.scales, None, "e8m0"):
        return operand
    return operand._replace(scales=decode(operand.scales, "e8m0"), scale_type="fp32")


@untraced
def gemm(
    a: Operand | Tensor,
    b: Operand | Tensor,
    bias: Tensor | None = None,
    *,
    out: Tensor | None = None,
    out_dtype: Any = None,
    scale_rule: ScaleRule = "even",
    keep_a: bool = False,
    quantize_a: Precision | None = None,
    batch_invariant: bool = False,
    overlap_previous: bool = False,
    workspace: Tensor | None = None,
) -> Tensor:
    """C[..., N] = a[..., K] x b[N, K]^T + bias, on the tensors' device and its current stream.

    Against packed MXFP4 weights a bf16 `a` is rounded to MXFP4 on the fly under `scale_rule`, unless
    `quantize_a` is "mxfp8" or "bf16"; `keep_a` means the latter. C is bfloat16, unless `out` or `out_dtype`
    is float16 or float32. With `batch_invariant`, a row's bits do not depend on M. With `overlap_previous`,
    on Hopper the call starts while the previous kernel ends. A workspace is allocated for the call unless
    one is given. Nothing is copied.
    """
    a, b = _operands(a, b)
    plan = _plan(a, b, bias, out, out_dtype, scale_rule, bool(keep_a), quantize_a, bool(batch_invariant))
    context = context_for(plan.device)
    workspace_bytes, new_workspace = _workspace(plan, context)
    c = plan.new_output() if out is None else out

    args = _abi.GemmArgs.from_buffer_copy(plan.args)
    args.a, args.b, args.c, args.stream = address(a.values), address(b.values), address(c), plan.stream()
    if overlap_previous:
        args.overlap_previous = 1
    if a.scales is not None:
        args.a_scale = address(a.scales)
    if b.scales is not None:
        args.b_scale = address(b.scales)
    if bias is not None:
        args.bias = address(bias)
    if plan.out:
        check_written(plan.out, out, _buffers(plan, args))
    if workspace is not None:
        check_written(
            check_workspace(workspace, workspace_bytes, plan.a.values), workspace, _buffers(plan, args)
        )
    elif workspace_bytes:
        workspace = new_workspace()
    if workspace_bytes:
        args.workspace, args.workspace_bytes = address(workspace), workspace_bytes
    context.library.check(context.library.functions.mxfp4_gemm(context.handle, args), plan.action)
    return refuse_backward("gemm", c, a.values, a.scales, b.values, b.scales, bias)


@untraced
def explain(
    a: Operand | Tensor,
    b: Operand | Tensor,
    *,
    keep_a: bool = False,
    quantize_a: Precision | None = None,
    batch_invariant: bool = False,
) -> Explanation:
    """The kernel that gemm() would run, and why."""
    plan = _plan(*_operands(a, b), None, None, None, "even", bool(keep_a), quantize_a, bool(batch_invariant))
    context = context_for(plan.device)
    return explanation_of(context, "mxfp4_explain", plan.args, plan.action, _workspace(plan, context)[0])


def bind(
    a: Tensor,
    b: Operand,
    bias: Tensor | None,
    *,
    quantize_a: Precision,
    scale_rule: ScaleRule,
    batch_invariant: bool,
    overlap_previous: bool,
) -> Callable[[Tensor], Tensor]:
    """gemm() for PyTorch tensors like `a`, with nothing left to do but allocate and launch.

    It holds only the addresses of b and the bias, and checks nothing: the caller sees that they stay valid,
    and that each input has the dtype, shape, strides and device of `a`.
    """
    plan = _plan(Operand(a), b, bias, None, None, scale_rule, False, quantize_a, bool(batch_invariant))
    library, handle = context = context_for(plan.device)
    template = _abi.GemmArgs.from_buffer_copy(plan.args)
    template.b, template.b_scale = address(b.values), address(b.scales)
    template.bias = None if bias is None else address(bias)
    template.workspace_bytes = _workspace(plan, context)[0]
    template.overlap_previous = bool(overlap_previous)
    shape, workspace_items = (
        (*a.shape[:-1], plan.b.rows),
        ceil_div(template.workspace_bytes, a.element_size()),
    )
    copy, launch, stream = _abi.GemmArgs.from_buffer_copy, library.functions.mxfp4_gemm, plan.stream

    def call(x: Tensor) -> Tensor:
        args, c = copy(template), x.new_empty(*shape)
        args.a, args.c, args.stream = x.data_ptr(), c.data_ptr(), stream()
        if workspace_items:
            workspace = x.new_empty(workspace_items)
            args.workspace = workspace.data_ptr()
        if status := launch(handle, args):
            library.check(status, plan.action)
        return c

    return call
