"""The packed weights of an expert layer."""

import ctypes
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from . import _abi
from ._library import host_library
from ._operand import BLOCK, CODE_TILE_ROWS, DTYPES, Operand, packed_scale_shape, type_of
from ._packed_memory import is_packed, mark_packed
from ._tensors import (
    Matrix,
    Tensor,
    address,
    as_matrix,
    beside,
    cast,
    dtype_name,
    host_bytes,
    signature,
    untraced,
)
from ._weights import unpack_weights

RowOrder: TypeAlias = Literal["tiles", "halves"]

_BLOCK_BYTES = BLOCK // 2
_BIAS_DTYPES = ("bfloat16", "float16", "float32")


class PackedExperts(NamedTuple):
    """E experts of hidden size H and intermediate size I, each in aiter's preshuffled order."""

    gate_up: Tensor
    """[E, 2I, H/2] bytes."""
    gate_up_scales: Tensor
    """[E, 2I, H/32 rounded up to 8]; or, as aiter holds them, with all experts' rows in one dimension."""
    down: Tensor
    """[E, H, I/2] bytes."""
    down_scales: Tensor
    """[E, H, I/32 rounded up to 8]; or as aiter holds them."""
    row_order: RowOrder
    """ "tiles": 16 of the gate's rows, 16 of up's, and so on. "halves": all of the gate's, then up's."""
    gate_up_bias: Tensor | None = None
    """[E, 2I], bf16 or fp32: the gate's half and then up's, whatever row_order is."""
    down_bias: Tensor | None = None
    """[E, H], of the same dtype."""

    def projections(self, expert: int) -> tuple[Operand, Operand]:
        """One expert's gate_up, in `row_order`, and its down, as packed weights of the dense call."""

        def one(codes: Tensor, scales: Tensor) -> Operand:
            rows = codes.shape[1]
            own_scales = scales.reshape(-1, scales.shape[-1])[expert * rows : (expert + 1) * rows]
            return Operand(codes[expert], own_scales, layout="packed")

        return one(self.gate_up, self.gate_up_scales), one(self.down, self.down_scales)

    def split_rows(self, gate_up: Tensor) -> tuple[Tensor, Tensor]:
        """The gate's and up's rows of a matrix that is in `row_order`."""
        rows, columns = gate_up.shape
        runs = gate_up.reshape(-1, 2, CODE_TILE_ROWS if self.row_order == "tiles" else rows // 2, columns)
        return runs[:, 0].reshape(-1, columns), runs[:, 1].reshape(-1, columns)


def experts_signature(experts: PackedExperts) -> tuple[object, ...]:
    """The fields, with signatures in place of tensors."""
    if not isinstance(experts, PackedExperts):
        raise TypeError(f"experts is a {type(experts).__name__}; expected what pack_experts() returns")
    return tuple(
        field if field is None or name == "row_order" else signature(name, field)
        for name, field in zip(experts._fields, experts, strict=True)
    )


def _layer_sizes(gate_up_shape: tuple[int, ...], name: str) -> tuple[int, int, int]:
    if len(gate_up_shape) == 3:
        count, rows, row_bytes = gate_up_shape
        if count and rows and row_bytes and rows % (2 * BLOCK) == 0 and row_bytes % _BLOCK_BYTES == 0:
            return count, 2 * row_bytes, rows // 2
    raise ValueError(f"{name} has shape {gate_up_shape}; expected [E, 2I, H/2], where 32 divides H and I")


class CheckedExperts:
    """What the signature of PackedExperts says about them, once their parts are known to agree."""

    def __init__(self, fields: PackedExperts) -> None:
        if fields.row_order not in ("tiles", "halves"):
            raise ValueError(f"row_order is {fields.row_order!r}; expected 'tiles' or 'halves'")
        self.matrices: dict[str, Matrix] = {
            name: as_matrix(name, field)
            for name, field in fields._asdict().items()
            if field is not None and name != "row_order"
        }
        self.count, self.hidden, self.intermediate = _layer_sizes(self.matrices["gate_up"].shape, "gate_up")
        for matrix in self.matrices.values():
            matrix.require_dense()
            matrix.require_device_of(self.matrices["gate_up"])
        self.bias_type: str | None = None
        self._check_projection("gate_up", 2 * self.intermediate, self.hidden)
        self._check_projection("down", self.hidden, self.intermediate)

    def _check_projection(self, name: str, n: int, k: int) -> None:
        reason = f"for E = {self.count}, H = {self.hidden} and I = {self.intermediate}"
        codes, scales = self.matrices[name], self.matrices[f"{name}_scales"]
        codes.require_dtype(*DTYPES["fp4"])
        codes.require_shape((self.count, n, k // 2), reason)
        scales.require_dtype(*DTYPES["e8m0"])
        rows = (max(scales.rows, self.count * n),) if len(scales.shape) == 2 else (self.count, n)
        scales.require_shape((*rows, packed_scale_shape(n, k)[1]), f"when packed {reason}")
        if bias := self.matrices.get(f"{name}_bias"):
            self.bias_type = type_of(bias, None, (self.bias_type,) if self.bias_type else ("bf16", "fp32"))
            bias.require_shape((self.count, n), reason)


def check_experts(experts: PackedExperts) -> CheckedExperts:
    return CheckedExperts(PackedExperts._make(experts_signature(experts)))


def _plain_bytes(name: str, tensor: Tensor, dtypes: tuple[str, ...]) -> Tensor:
    dtype = dtype_name(signature(name, tensor)[0])
    if is_packed(tensor):
        raise ValueError(f"{name} is already packed; pass such weights as PackedExperts")
    if dtype not in dtypes:
        raise TypeError(f"{name} has dtype {dtype}; expected {' or '.join(dtypes)}")
    host = host_bytes(tensor)
    in_blocks = host.ndim == 4 and host.shape[3] == _BLOCK_BYTES  # as gpt-oss stores its codes
    return host.reshape(*host.shape[:2], host.shape[2] * _BLOCK_BYTES) if in_blocks else host


def _host_bias(name: str, bias: Tensor | None) -> Tensor | None:
    """A copy in fp32, which holds each of the dtypes exactly."""
    if bias is None:
        return None
    if (dtype := dtype_name(signature(name, bias)[0])) not in _BIAS_DTYPES:
        raise TypeError(f"{name} has dtype {dtype}; expected {' or '.join(_BIAS_DTYPES)}")
    wide = cast(bias, "float32")
    return np.array(wide if isinstance(wide, np.ndarray) else wide.numpy(force=True), order="C")


@untraced
def pack_experts(
    gate_up_codes: Tensor,
    gate_up_scales: Tensor,
    down_codes: Tensor,
    down_scales: Tensor,
    gate_up_bias: Tensor | None = None,
    down_bias: Tensor | None = None,
    interleaved: bool = False,
) -> PackedExperts:
    """Packs codes of [E, 2I, H/2] and [E, H, I/2], with scales of [E, 2I, H/32] and [E, H, I/32].

    gate_up holds the gate's rows and then up's; or, if `interleaved`, one of each in turn, as gpt-oss does.
    So does its bias. The work is done on the host, and the result is on the device of the codes.
    """
    code_dtypes = (*DTYPES["fp4"], "int8")
    gate_up = _plain_bytes("gate_up_codes", gate_up_codes, code_dtypes)
    count, hidden, intermediate = _layer_sizes(gate_up.shape, "gate_up_codes")
    wide, tall = (count, 2 * intermediate), (count, hidden)
    given = {
        "gate_up_scales": _plain_bytes("gate_up_scales", gate_up_scales, DTYPES["e8m0"]),
        "down_codes": _plain_bytes("down_codes", down_codes, code_dtypes),
        "down_scales": _plain_bytes("down_scales", down_scales, DTYPES["e8m0"]),
        "gate_up_bias": _host_bias("gate_up_bias", gate_up_bias),
        "down_bias": _host_bias("down_bias", down_bias),
    }
    shapes = (*wide, hidden // BLOCK), (*tall, intermediate // 2), (*tall, intermediate // BLOCK), wide, tall
    for (name, array), shape in zip(given.items(), shapes, strict=True):
        if array is not None and array.shape != shape:
            raise ValueError(f"{name} has shape {array.shape}; expected {shape} beside these gate_up_codes")

    sources = [gate_up, *given.values()][:5]
    results = [
        np.empty(gate_up.shape, np.uint8),
        np.empty((count, *packed_scale_shape(2 * intermediate, hidden)), np.uint8),
        np.empty((*tall, intermediate // 2), np.uint8),
        np.empty((count, *packed_scale_shape(hidden, intermediate)), np.uint8),
        None if gate_up_bias is None else np.empty(wide, np.float32),
    ]
    args = _abi.PackExpertsArgs(
        *(ctypes.sizeof(_abi.PackExpertsArgs), count, hidden, intermediate),
        *(_abi.ROW_ORDERS["alternating" if interleaved else "halves"], _abi.TYPES["fp32"]),
        *(None if array is None else address(array) for array in sources + results),
    )
    library = host_library()
    action = f"pack_experts, E={count} H={hidden} I={intermediate}"
    library.check(library.functions.mxfp4_pack_experts(args), action)
    packed = [
        None if part is None else beside(gate_up_codes, part) for part in (*results, given["down_bias"])
    ]
    for tensor in packed[:4]:
        mark_packed(tensor)
    return PackedExperts._make((*packed[:4], "tiles", *packed[4:]))


def unpack_expert(experts: PackedExperts, expert: int) -> tuple[Operand, Operand, Operand]:
    """One expert's gate, up and down weights, as a checkpoint holds them."""
    if not 0 <= expert < (count := check_experts(experts).count):
        raise IndexError(f"there is no expert {expert} among {count}")
    gate_up, down = map(unpack_weights, experts.projections(expert))
    gate, up = zip(*map(experts.split_rows, gate_up), strict=True)
    return Operand(*gate), Operand(*up), Operand(*down)
