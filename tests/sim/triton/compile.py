"""compile.py FOLDER: has Triton compile small block-scaled products for gfx950, for test_triton.c to run.

Triton's AMD back end alone decides which lane holds which element and scale, and it is tested on the real
chip. Compiling needs no GPU.
"""

import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

FORMAT_PAIRS = [
    ("e2m1", "e2m1"),
    ("e4m3", "e2m1"),
    ("e2m1", "e5m2"),
    ("e4m3", "e4m3"),
    ("bf16", "e2m1"),
]
SIZE, DEPTH = 64, 256


@triton.jit
def load_rows(pointer: tl.tensor, rows: tl.constexpr, columns: tl.constexpr) -> tl.tensor:
    return tl.load(pointer + tl.arange(0, rows)[:, None] * columns + tl.arange(0, columns)[None, :])


@triton.jit
def product(
    a: tl.tensor,
    a_scale: tl.tensor,
    b: tl.tensor,
    b_scale: tl.tensor,
    c: tl.tensor,
    a_format: tl.constexpr,
    b_format: tl.constexpr,
    size: tl.constexpr,
    depth: tl.constexpr,
) -> None:
    left = load_rows(a, size, depth // 2 if a_format == "e2m1" else depth)
    right = load_rows(b, size, depth // 2 if b_format == "e2m1" else depth)
    left_scale = None if a_format == "bf16" else load_rows(a_scale, size, depth // 32)
    right_scale = load_rows(b_scale, size, depth // 32)
    result = tl.dot_scaled(left, left_scale, a_format, tl.trans(right), right_scale, b_format)
    tl.store(c + tl.arange(0, size)[:, None] * size + tl.arange(0, size)[None, :], result)


def compile_product(a_format: str, b_format: str, tile: int) -> bytes:
    pointers = {
        "a": "*bf16" if a_format == "bf16" else "*u8",
        "a_scale": "*u8",
        "b": "*u8",
        "b_scale": "*u8",
        "c": "*fp32",
    }
    constants = {"a_format": a_format, "b_format": b_format, "size": SIZE, "depth": DEPTH}
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(len(pointers))}
    source = ASTSource(product, pointers | dict.fromkeys(constants, "constexpr"), constants, aligned)
    options = {"num_warps": 4, "matrix_instr_nonkdim": tile}
    return bytes(triton.compile(source, GPUTarget("hip", "gfx950", 64), options).asm["hsaco"])


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for a_format, b_format in FORMAT_PAIRS:
        for tile in (16, 32):
            code = compile_product(a_format, b_format, tile)
            (folder / f"{a_format}_{b_format}_{tile}.co").write_bytes(code)


if __name__ == "__main__":
    main()
