"""One view of NumPy arrays and PyTorch tensors. PyTorch is used only if the caller has imported it."""

import functools
import itertools
import math
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, ParamSpec, TypeAlias, TypeVar

import ml_dtypes  # noqa: F401 (gives NumPy bfloat16)
import numpy as np

Tensor: TypeAlias = Any
"""A numpy.ndarray or a torch.Tensor."""

Signature: TypeAlias = tuple[Any, tuple[int, ...], tuple[int, ...], Any]
"""A tensor's dtype, shape, strides and device as its framework gives them: quick to take, and hashable."""


class Device(NamedTuple):
    kind: str
    number: int

    def __str__(self) -> str:
        return self.kind if self.kind == "cpu" else f"{self.kind}:{self.number}"


CPU = Device("cpu", 0)


def _torch() -> Any:
    return sys.modules.get("torch")


_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def untraced(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Keeps torch.compile out of a function that takes addresses. It would cut the function into graphs, and
    free a tensor between them of which only the address is still in use."""
    disabled: list[Callable[_Parameters, _Result]] = []

    @functools.wraps(function)
    def call(*arguments: _Parameters.args, **options: _Parameters.kwargs) -> _Result:
        if not disabled:
            if "torch._dynamo" not in sys.modules:
                return function(*arguments, **options)
            disabled.append(_torch().compiler.disable(function))
        return disabled[0](*arguments, **options)

    return call


def parse_device(device: Any) -> Device:
    kind, _, number = str(device).partition(":")
    if kind == "cpu":
        return CPU
    if kind != "cuda" or _torch() is None:
        raise ValueError(f"device {device} is neither cpu nor a cuda device of an imported PyTorch")
    return Device(kind, int(number) if number else _torch().cuda.current_device())


def target_of(device: Device) -> str:
    if device == CPU:
        return "cpu"
    return "gfx950" if _torch().version.hip else "sm_90"


def signature(name: str, tensor: Tensor) -> Signature:
    if isinstance(tensor, np.ndarray):
        return tensor.dtype, tensor.shape, tensor.strides, None
    try:
        return tensor.dtype, tensor.shape, tensor.stride(), tensor.device
    except AttributeError:
        raise TypeError(f"{name} is a {type(tensor).__name__}, not a NumPy array or a tensor") from None


def address(tensor: Tensor) -> int:
    result: int = tensor.ctypes.data if isinstance(tensor, np.ndarray) else tensor.data_ptr()
    return result


def dtype_name(dtype: Any) -> str:
    """The same for both frameworks. NumPy spells a foreign byte order apart, so that matches no type."""
    return str(np.dtype(dtype) if isinstance(dtype, type) else dtype).removeprefix("torch.")


class Matrix(NamedTuple):
    """A tensor's leading dimensions as rows, and its last as columns. Strides count elements, and are 0
    only where they are never used."""

    name: str
    dtype: str
    item_bytes: int
    shape: tuple[int, ...]
    rows: int
    columns: int
    row_stride: int
    column_stride: int
    device: Device

    @property
    def span_bytes(self) -> int:
        last = (self.rows - 1) * self.row_stride + (self.columns - 1) * self.column_stride
        return (last + 1) * self.item_bytes if self.rows and self.columns else 0

    @property
    def dense(self) -> bool:
        return self.column_stride <= 1 and self.row_stride in (0, self.columns)

    @property
    def row_span_bytes(self) -> int:
        return ((self.columns - 1) * self.column_stride + 1) * self.item_bytes

    def may_overlap(self, other: "Matrix", offset: int) -> bool:
        """`other` starts `offset` bytes after this one. Views whose spans meet may still be separate columns
        of one array. Exact where their rows are contiguous and equally far apart; else it errs to True."""
        if max(0, offset) >= min(self.span_bytes, offset + other.span_bytes):
            return False
        period = math.gcd(self.row_stride * self.item_bytes, other.row_stride * other.item_bytes)
        return not (period and self.row_span_bytes <= offset % period <= period - other.row_span_bytes)

    def require_dense(self) -> None:
        if not self.dense:
            raise self._stride_error("it must be contiguous")

    def require_dense_rows(self) -> None:
        if self.column_stride > 1 or 0 < self.row_stride < self.columns:
            raise self._stride_error("each row must be contiguous, and apart from the others")

    def require_dtype(self, *allowed: str) -> None:
        if self.dtype not in allowed:
            raise TypeError(f"{self.name} has dtype {self.dtype}; expected {' or '.join(allowed)}")

    def require_shape(self, expected: tuple[int, ...], reason: str) -> None:
        if self.shape != expected:
            raise ValueError(f"{self.name} has shape {self.shape}; expected {expected} {reason}")

    def require_device_of(self, other: "Matrix") -> None:
        if self.device != other.device:
            raise ValueError(f"{self.name} is on device {self.device}, but {other.name} is on {other.device}")

    def _stride_error(self, rule: str) -> ValueError:
        return ValueError(f"{self.name} has strides ({self.row_stride}, {self.column_stride}); {rule}")


def as_matrix(name: str, tensor: Signature) -> Matrix:
    dtype, shape, strides, device = tensor
    shape = tuple(shape)
    if not shape:
        raise ValueError(f"{name} has shape (); expected at least one dimension")
    if device is not None and device.type not in ("cpu", "cuda"):
        raise ValueError(f"{name} is on device {device}; expected cpu or cuda")
    unit = dtype.itemsize if device is None else 1  # NumPy's strides count bytes
    used = [axis for axis, size in enumerate(shape) if size > 1 and 0 not in shape]
    if any(strides[axis] <= 0 or strides[axis] % unit for axis in used):
        raise ValueError(f"{name} has strides {strides}; each must be a positive number of elements")
    leading = [axis for axis in used if axis < len(shape) - 1]
    if any(strides[i] != strides[j] * shape[j] for i, j in itertools.pairwise(leading)):
        raise ValueError(f"{name} has strides {strides}; its rows must be evenly spaced")
    return Matrix(
        name=name,
        dtype=dtype_name(dtype),
        item_bytes=dtype.itemsize,
        shape=shape,
        rows=math.prod(shape[:-1]),
        columns=shape[-1],
        row_stride=strides[leading[-1]] // unit if leading else 0,
        column_stride=strides[-1] // unit if len(shape) - 1 in used else 0,
        device=CPU if device is None else parse_device(device),
    )


def allocator(like: Signature, shape: tuple[int, ...], dtype: str) -> Callable[[], Tensor]:
    """Makes uninitialised tensors in the framework, and on the device, of `like`.

    PyTorch's allocator ties memory to the current stream, or to the graph being captured. So a workspace
    that is taken for each call, and dropped after it, is never shared by calls that can run together.
    """
    if like[3] is None:
        return functools.partial(np.empty, shape, np.dtype(dtype))
    return functools.partial(_torch().empty, shape, dtype=getattr(_torch(), dtype), device=like[3])


def stream_getter(device: Device) -> Callable[[], int]:
    if device == CPU:
        return lambda: 0
    # The public call builds a Stream object each time; this is the one that Triton and Inductor use.
    if raw_stream := getattr(_torch()._C, "_cuda_getCurrentRawStream", None):
        return functools.partial(raw_stream, device.number)
    return lambda: _torch().cuda.current_stream(device.number).cuda_stream


def host_bytes(tensor: Tensor) -> Tensor:
    """A tensor of one-byte elements as a contiguous NumPy array, copied only if need be."""
    if isinstance(tensor, np.ndarray):
        return np.ascontiguousarray(tensor.view(np.uint8))
    return np.ascontiguousarray(tensor.detach().view(_torch().uint8).cpu().numpy())


def cast(tensor: Tensor, dtype: str) -> Tensor:
    if isinstance(tensor, np.ndarray):
        return tensor.astype(dtype, copy=False)
    return tensor.to(getattr(_torch(), dtype))


def reinterpret(tensor: Tensor, dtype: str) -> Tensor:
    return tensor.view(dtype if isinstance(tensor, np.ndarray) else getattr(_torch(), dtype))


def constant(array: Tensor, device: Any) -> Tensor:
    """A NumPy array as a tensor on a PyTorch device; or as it is, where `device` is None."""
    return array if device is None else _torch().from_numpy(array).to(device)


def beside(like: Tensor, array: Tensor) -> Tensor:
    """A NumPy array in the framework, and on the device, of `like`."""
    return constant(array, None if isinstance(like, np.ndarray) else like.device)
