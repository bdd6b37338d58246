"""Weights between the layouts that checkpoints use and the packed one.

The work is done on the host. Results are in the framework, and on the device, of the input.
"""

import numpy as np

from ._library import host_library
from ._operand import (
    BLOCK,
    CODE_TILE_ROWS,
    DTYPES,
    CheckedOperand,
    Operand,
    operand_signature,
    packed_scale_shape,
    round_up,
)
from ._packed_memory import is_packed, mark_packed
from ._tensors import Tensor, address, beside, dtype_name, host_bytes, signature, untraced

_BLOCK_BYTES, _GGUF_BLOCK_BYTES = 16, 17


@untraced
def _convert(function: str, n: int, k: int, sources: list[Tensor], *shapes: tuple[int, int]) -> list[Tensor]:
    library = host_library()
    results = [np.empty(shape, np.uint8) for shape in shapes]
    status = getattr(library.functions, f"mxfp4_{function}")(n, k, *map(address, sources + results))
    library.check(status, f"{function}, N={n} K={k}")
    return results


@untraced
def _pack(function: str, n: int, k: int, sources: list[Tensor], like: Tensor) -> Operand:
    shapes = (round_up(n, CODE_TILE_ROWS), k // 2), packed_scale_shape(n, k)
    codes, scales = _convert(function, n, k, sources, *shapes)
    weights = Operand(beside(like, codes), beside(like, scales), layout="packed", rows=n)
    mark_packed(weights.values)
    mark_packed(weights.scales)
    return weights


@untraced
def _rows_of_blocks(name: str, tensor: Tensor, dtypes: tuple[str, ...], block_bytes: int) -> Tensor:
    """[N, blocks * block_bytes] or [N, blocks, block_bytes], as the latter in host memory."""
    dtype, shape, _, _ = signature(name, tensor)
    if is_packed(tensor):
        raise ValueError(f"{name} is already packed; pass it as Operand(values, scales, layout='packed')")
    if dtype_name(dtype) not in dtypes:
        raise TypeError(f"{name} has dtype {dtype_name(dtype)}; expected {' or '.join(dtypes)}")
    flat = len(shape) == 2 and shape[1] % block_bytes == 0
    if 0 in shape or not (flat or shape[2:] == (block_bytes,)):
        expected = f"[N, K/32 * {block_bytes}] or [N, K/32, {block_bytes}]"
        raise ValueError(f"{name} has shape {tuple(shape)}; expected {expected}")
    return host_bytes(tensor).reshape(shape[0], -1, block_bytes)


def pack_weights(codes: Tensor, scales: Tensor) -> Operand:
    """Packs codes of [N, K/2] (Quark) or [N, K/32, 16] (one expert of gpt-oss), and scales of [N, K/32]."""
    host_codes = _rows_of_blocks("codes", codes, (*DTYPES["fp4"], "int8"), _BLOCK_BYTES)
    host_scales = _rows_of_blocks("scales", scales, DTYPES["e8m0"], 1)
    n, blocks, _ = host_codes.shape
    if host_scales.shape[:2] != (n, blocks):
        raise ValueError(f"scales has shape {tuple(scales.shape)}; expected {(n, blocks)} for these codes")
    return _pack("pack_weights", n, blocks * BLOCK, [host_codes, host_scales], codes)


def pack_gguf(blocks: Tensor) -> Operand:
    """Packs a GGUF MXFP4 tensor: [N, K/32 * 17] bytes, as gguf.GGUFReader gives it."""
    host_blocks = _rows_of_blocks("blocks", blocks, ("uint8",), _GGUF_BLOCK_BYTES)
    n, count, _ = host_blocks.shape
    return _pack("pack_gguf", n, count * BLOCK, [host_blocks], blocks)


def check_packed(weights: Operand) -> CheckedOperand:
    if not isinstance(weights, Operand) or weights.layout != "packed":
        raise ValueError("weights must be an Operand with layout 'packed', as pack_weights() returns")
    return CheckedOperand("weights", Operand._make(operand_signature("weights", weights)), "packed")


def unpack_weights(weights: Operand) -> tuple[Tensor, Tensor]:
    """The inverse of pack_weights(): codes of [N, K/2] and scales of [N, K/32]."""
    checked = check_packed(weights)
    n, k, sources = checked.rows, checked.k, [host_bytes(weights.values), host_bytes(weights.scales)]
    codes, scales = _convert("unpack_weights", n, k, sources, (n, k // 2), (n, k // BLOCK))
    return beside(weights.values, codes), beside(weights.values, scales)


def unpack_gguf(weights: Operand) -> Tensor:
    """The inverse of pack_gguf()."""
    checked = check_packed(weights)
    n, k, sources = checked.rows, checked.k, [host_bytes(weights.values), host_bytes(weights.scales)]
    (blocks,) = _convert("unpack_gguf", n, k, sources, (n, k // BLOCK * _GGUF_BLOCK_BYTES))
    return beside(weights.values, blocks)
