"""Two peers in Triton: the MXFP4 product through tl.dot_scaled, and a kernel that only reads bytes."""

import itertools
from typing import NamedTuple

import torch
import triton
import triton.language as tl

MARK = 0x5EED1E55
READ_CONFIGS = [(1024, 4), (1024, 8), (2048, 8), (4096, 8), (8192, 8), (8192, 16)]


class Config(NamedTuple):
    tile_m: int
    tile_n: int
    tile_k: int
    warps: int
    stages: int
    fused: bool  # else a first launch quantises A
    split: int  # above 1, a last launch adds the parts


@triton.jit
def _read(words, found, count, mark: tl.constexpr, block: tl.constexpr):
    index = tl.program_id(0) * block + tl.arange(0, block)
    value = tl.load(words + index, index < count, 0)
    tl.store(found + index, value, value == mark)


def read(words, found, block, warps):
    """Reads int32 words, and copies to `found` only those that are MARK."""
    _read[(triton.cdiv(len(words), block),)](words, found, len(words), MARK, block, num_warps=warps)


@triton.jit
def _rounded(blocks):
    """Rows of 32 bf16 values, as MXFP4 holds them under the even rule. For values of ordinary size."""
    x = blocks.to(tl.float32)
    peak = tl.max(tl.abs(x), 1, keep_dims=True).to(tl.int32, bitcast=True)
    scale = tl.maximum(((peak + 0x200000) & 0x7F800000) - (2 << 23), 1 << 23)
    power = tl.maximum(x.to(tl.int32, bitcast=True) & 0x7F800000, scale)
    magic = (power + (22 << 23) + 0x400000).to(tl.float32, bitcast=True)
    return (x + magic - magic).to(tl.bfloat16)


@triton.jit
def _quantize(a, out, count):
    index = (tl.program_id(0) * 32 + tl.arange(0, 32))[:, None] * 32 + tl.arange(0, 32)[None, :]
    tl.store(out + index, _rounded(tl.load(a + index, index < count, 0.0)), index < count)


@triton.jit(do_not_specialize=["m", "split"])
def _multiply(
    a,
    codes,
    scales,
    c,
    parts,
    m,
    n,
    k_tiles,
    split,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
    tile_k: tl.constexpr,
    fused: tl.constexpr,
):
    """Weights are the left operand, which Hopper's tensor cores take from registers. tile_k divides K."""
    k, part = k_tiles * tile_k, tl.program_id(2)
    columns = tl.program_id(0) * tile_n + tl.arange(0, tile_n)
    rows = tl.program_id(1) * tile_m + tl.arange(0, tile_m)
    a += tl.minimum(rows, m - 1)[:, None] * k + tl.arange(0, tile_k)[None, :]
    weight_rows = tl.minimum(columns, n - 1)[:, None] * k_tiles
    codes += weight_rows * (tile_k // 2) + tl.arange(0, tile_k // 2)[None, :]
    scales += weight_rows * (tile_k // 32) + tl.arange(0, tile_k // 32)[None, :]
    sums = tl.zeros((tile_n, tile_m), tl.float32)
    for tile in range(part * k_tiles // split, (part + 1) * k_tiles // split):
        x = tl.load(a + tile * tile_k)
        if fused:
            x = _rounded(x.reshape(tile_m * tile_k // 32, 32)).reshape(tile_m, tile_k)
        w, w_scales = tl.load(codes + tile * (tile_k // 2)), tl.load(scales + tile * (tile_k // 32))
        sums = tl.dot_scaled(w, w_scales, "e2m1", x.T, None, "bf16", sums, fast_math=True)
    place, inside = rows[None, :] * n + columns[:, None], (rows < m)[None, :] & (columns < n)[:, None]
    if split == 1:
        tl.store(c + place, sums.to(tl.bfloat16), inside)
    else:
        tl.store(parts + part * m * n + place, sums, inside)


@triton.jit
def _add_parts(parts, c, count, split: tl.constexpr):
    index = tl.program_id(0) * 512 + tl.arange(0, 512)
    sums = tl.zeros((512,), tl.float32)
    for part in tl.static_range(split):
        sums += tl.load(parts + part * count + index, index < count)
    tl.store(c + index, sums.to(tl.bfloat16), index < count)


class Product:
    """c = quantise(a) x weights^T, on weights in a checkpoint's layout."""

    def __init__(self, a, c, config):
        self.a, self.c, self.config = a, c, config
        self.rounded = a if config.fused else torch.empty_like(a)
        self.parts = c.new_empty(config.split * c.numel() if config.split > 1 else 1, dtype=torch.float32)

    def multiply(self, codes, scales, compile_only=False):
        tile_m, tile_n, tile_k, warps, stages, fused, split = self.config
        (m, n), k = self.c.shape, self.a.shape[1]
        grid = (triton.cdiv(n, tile_n), triton.cdiv(m, tile_m), split)
        arguments = (
            self.rounded,
            codes,
            scales,
            self.c,
            self.parts,
            m,
            n,
            k // tile_k,
            split,
            tile_m,
            tile_n,
            tile_k,
            fused,
        )
        _multiply.run(*arguments, grid=grid, warmup=compile_only, num_warps=warps, num_stages=stages)

    def __call__(self, codes, scales):
        if not self.config.fused:
            _quantize[(triton.cdiv(self.a.numel(), 1024),)](self.a, self.rounded, self.a.numel())
        self.multiply(codes, scales)
        if self.config.split > 1:
            _add_parts[(triton.cdiv(self.c.numel(), 512),)](
                self.parts, self.c, self.c.numel(), self.config.split
            )


def candidates(m, n, k):
    tiles = [(16, 32, 256, 2), (16, 64, 128, 4), (16, 64, 256, 4), (16, 128, 128, 4), (32, 64, 128, 4)]
    tiles += [(64, 64, 128, 4), (64, 128, 128, 8), (128, 128, 64, 8), (128, 256, 64, 8), (256, 128, 64, 8)]
    for tile, stages, fused, split in itertools.product(tiles, (3,), (True, False), (1, 2, 4, 8)):
        workgroups = triton.cdiv(m, tile[0]) * triton.cdiv(n, tile[1]) * split
        fits_m = min(m // 8, 128) <= tile[0] <= max(m, 16) and (not fused or m <= 64)
        if fits_m and (split == 1 or (workgroups <= 1100 and k // split >= 512)):
            yield Config(*tile, stages, fused, split)
