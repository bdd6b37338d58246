"""What an engine supplies around a peer's two products: sorting slots by expert, and the weighted sum.

A slot is one of a token's top_k choices. Every id names an expert. With `overlap`, a kernel starts while the
one before it ends, and waits for it before touching memory.
"""

from typing import NamedTuple

import torch
import triton
import triton.language as tl
from triton.language.extra.cuda import gdc_launch_dependents, gdc_wait

CHUNK_SLOTS = 1024


class SortedSlots(NamedTuple):
    slots: torch.Tensor  # of each sorted row. A row of padding holds the number of slots
    rows: torch.Tensor  # of each slot
    weights: torch.Tensor  # of each sorted row
    counts: torch.Tensor  # of each expert's slots
    offsets: torch.Tensor  # each expert's first row, and then the number of rows
    tile_offsets: torch.Tensor  # the same, in tiles
    tiles: torch.Tensor  # each tile's expert; unless padded, plus its index in the expert << 16, then -1s


@triton.jit
def _follow_previous(overlap: tl.constexpr):
    if overlap:
        gdc_wait()
        gdc_launch_dependents()


@triton.jit(do_not_specialize=["slot_count"])
def _count(ids, chunk_counts, slot_count, bins: tl.constexpr, chunk: tl.constexpr, overlap: tl.constexpr):
    _follow_previous(overlap)
    slot = tl.program_id(0) * chunk + tl.arange(0, chunk)
    counts = tl.histogram(tl.load(ids + slot, slot < slot_count, 0), bins, slot < slot_count)
    tl.store(chunk_counts + tl.program_id(0) * bins + tl.arange(0, bins), counts)


@triton.jit
def _store_offsets(offsets, sizes, expert, experts):
    tl.store(offsets + 1 + expert, tl.cumsum(sizes, 0), expert < experts)
    tl.store(offsets, 0)


@triton.jit(do_not_specialize=["slot_count", "tile_capacity"])
def _place(
    ids,
    weights,
    chunk_counts,
    out_slots,
    out_rows,
    out_weights,
    out_counts,
    out_offsets,
    out_tile_offsets,
    out_tiles,
    slot_count,
    tile_capacity,
    experts: tl.constexpr,
    tile: tl.constexpr,
    bins: tl.constexpr,
    chunk: tl.constexpr,
    padded: tl.constexpr,
    overlap: tl.constexpr,
):
    """Sorts one chunk of the slots, and puts each expert's run after those of the earlier chunks."""
    _follow_previous(overlap)
    part, parts = tl.program_id(0), tl.num_programs(0)
    index, expert = tl.arange(0, chunk), tl.arange(0, bins)
    present = part * chunk + index < slot_count
    chosen = tl.load(ids + part * chunk + index, present, bins - 1)
    own = tl.histogram(chosen, bins, present)
    counts, earlier = own, tl.zeros_like(own)
    if chunk_counts is not None:
        counts = tl.zeros_like(own)
        for first in range(0, parts, 16):
            other = first + tl.arange(0, 16)[:, None]
            theirs = tl.load(chunk_counts + other * bins + expert[None, :], other < parts, 0)
            counts += tl.sum(theirs, 0)
            earlier += tl.sum(tl.where(other < part, theirs, 0), 0)
    tiles = tl.cdiv(counts, tile)
    sizes = tiles * tile if padded else counts
    starts = tl.cumsum(sizes, 0) - sizes

    keys = tl.sort(chosen * chunk + index)  # absent slots stay last
    chosen, slot = keys // chunk, part * chunk + keys % chunk
    rank = index + tl.gather(earlier + own - tl.cumsum(own, 0), chosen, 0)
    row = rank + tl.gather(starts, chosen, 0)
    tl.store(out_slots + row, slot, present)
    tl.store(out_rows + slot, row, present)
    if padded:
        tl.store(out_tiles + row // tile, chosen, present & (rank % tile == 0))
        for extra in range(part, tile, parts):
            tl.store(out_slots + starts + counts + extra, slot_count, counts + extra < sizes)
    else:
        tl.store(out_weights + row, tl.load(weights + slot, present), present)
        place = tl.gather(tl.cumsum(tiles, 0) - tiles, chosen, 0) + rank // tile
        tl.store(out_tiles + place, chosen + (rank // tile << 16), present & (rank % tile == 0))
        for first in range(tl.sum(tiles, 0) + part * chunk, tile_capacity, parts * chunk):
            tl.store(out_tiles + first + index, -1, first + index < tile_capacity)
    if part == 0:
        _store_offsets(out_offsets, sizes, expert, experts)
        if not padded:
            tl.store(out_counts + expert, counts, expert < experts)
            _store_offsets(out_tile_offsets, tiles, expert, experts)


def sort_slots(
    ids: torch.Tensor, weights: torch.Tensor, experts: int, tile: int, padded: bool, overlap: bool
) -> SortedSlots:
    """One launch, or two beyond a chunk.

    `padded` starts each expert's rows on a tile, and leaves out `weights`, `counts` and `tile_offsets`.
    """
    count = ids.numel()
    capacity = min(count, triton.cdiv(count, tile) + experts)
    sizes = capacity * tile if padded else count, count, count, experts, experts + 1, experts + 1, capacity
    out = SortedSlots(*map(ids.new_empty, sizes))._replace(weights=weights.new_empty(count))
    chunk = min(max(triton.next_power_of_2(count), 32), CHUNK_SLOTS)
    bins, chunks = max(triton.next_power_of_2(experts), 32), triton.cdiv(count, chunk)
    options = {"overlap": overlap, "launch_pdl": overlap, "num_warps": 4 if chunk <= 256 else 8}
    chunk_counts = ids.new_empty(chunks, bins) if chunks > 1 else None
    if chunks > 1:
        _count[(chunks,)](ids, chunk_counts, count, bins, chunk, **options)
    arguments = ids, weights, chunk_counts, *out, count, capacity, experts, tile, bins, chunk, padded
    _place[(chunks,)](*arguments, **options)
    return out


@triton.jit
def _weighted_sum(
    results, weights, rows, y, hidden, top_k: tl.constexpr, block: tl.constexpr, overlap: tl.constexpr
):
    _follow_previous(overlap)
    token, column = tl.program_id(1).to(tl.int64), tl.program_id(0) * block + tl.arange(0, block)
    total = tl.zeros((block,), tl.float32)
    for choice in tl.static_range(top_k):
        slot = token * top_k + choice
        row = slot if rows is None else tl.load(rows + slot).to(tl.int64)
        total += tl.load(weights + slot) * tl.load(results + row * hidden + column, column < hidden)
    tl.store(y + token * hidden + column, total, column < hidden)


def weighted_sum(
    results: torch.Tensor, weights: torch.Tensor, rows: torch.Tensor | None, overlap: bool
) -> torch.Tensor:
    """Of each token's results, which are in the order of the slots unless `rows` says where they are."""
    (tokens, top_k), hidden, block = weights.shape, results.shape[1], 1024
    y = results.new_empty(tokens, hidden)
    grid = triton.cdiv(hidden, block), tokens
    _weighted_sum[grid](results, weights, rows, y, hidden, top_k, block, overlap, launch_pdl=overlap)
    return y
