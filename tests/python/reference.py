"""Plain NumPy versions of the formats, which share no code with the package."""

from pathlib import Path

import ml_dtypes
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests/python/data"
BF16 = ml_dtypes.bfloat16


def read_vector(case, name, dtype, rows):
    return np.fromfile(ROOT / "tests/vectors" / case / name, dtype).reshape(rows, -1)


def nibbles(packed):
    """Low, then high."""
    return np.stack([packed & 15, packed >> 4], axis=-1).reshape(*packed.shape[:-1], -1)


def dequantize(codes, scales):
    values = nibbles(codes).view(ml_dtypes.float4_e2m1fn).astype(np.float64)
    return values * np.repeat(scales.view(ml_dtypes.float8_e8m0fnu).astype(np.float64), 32, axis=-1)


def random_mxfp4(rows, k, seed=0):
    """Narrow scales, so that fp32 sums are exact in any order."""
    random = np.random.default_rng(seed)
    return random.integers(0, 256, (rows, k // 2), np.uint8), random.integers(
        126, 129, (rows, k // 32), np.uint8
    )


def exact_activations(rows, k, seed=1):
    """bf16 values that quantising leaves as they are."""
    return dequantize(*random_mxfp4(rows, k, seed)).astype(BF16)


def product(a, codes, scales):
    return a.astype(np.float64) @ dequantize(codes, scales).T


def relative_error(actual, expected):
    """Of two PyTorch tensors: the norm of their difference over the norm of the right one."""
    assert actual.shape == expected.shape
    actual, expected = actual.detach().cpu().double(), expected.detach().cpu().double()
    return float((actual - expected).norm() / expected.norm())


def assert_rounds_to(actual, exact, dtype=BF16):
    assert actual.dtype == dtype
    assert actual.shape == exact.shape
    np.testing.assert_array_equal(actual.astype(np.float64), exact.astype(dtype).astype(np.float64))
