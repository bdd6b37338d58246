"""How tensors describe a block-scaled call. The formats suite covers each mode's arithmetic."""

import os
import subprocess

import ml_dtypes
import numpy as np
import pytest

import mxfp4_tuned as mx
from reference import ROOT, assert_rounds_to

M, N, K = 5, 200, 416
RANDOM = np.random.default_rng(0)
A, B = (RANDOM.integers(-4, 5, (rows, K)).astype(ml_dtypes.float8_e4m3fn) for rows in (M, N))
A_SCALES, B_SCALES = (np.exp2(RANDOM.integers(-2, 3, (rows, 4))).astype(np.float32) for rows in (M, 2))
C = (A.astype(np.float64) * np.kron(A_SCALES, np.ones((1, 128)))[:, :K]) @ (
    B.astype(np.float64) * np.kron(B_SCALES, np.ones((128, 128)))[:N, :K]
).T

pytestmark = pytest.mark.usefixtures("deepseek_build")


@pytest.fixture(scope="module")
def deepseek_build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deepseek")
    operation = "fp8_fp32_1x128_by_fp8_fp32_128x128"
    for command in (
        ["build/cpu/mxfp4-tune", "emit", "--out", folder, "--operation", operation, "--shape", "1,128,128"],
        ["make", "build", "GOALS=library", "TARGET=cpu", f"BUILD={folder}", f"TABLE={folder}"],
    ):
        subprocess.run(command, cwd=ROOT, env=os.environ | {"CFLAGS": "-O0"}, check=True)
    original = mx.libraries()["cpu"]
    mx.use_library(folder)
    yield
    mx.use_library(original)


@pytest.mark.parametrize("place", ["numpy", "cpu"], indirect=True)
@pytest.mark.parametrize("m", [M, 1])
@pytest.mark.parametrize("by_columns", [False, True])
def test_scale_strides_come_from_the_tensors(place, m, by_columns):
    a_scales, b_scales = (place.put(s.T).T if by_columns else place.put(s) for s in (A_SCALES, B_SCALES))
    padded_b = place.put(np.pad(B.view(np.uint8), ((0, 0), (0, 16)), constant_values=0xFF))
    a = mx.Operand(place.put(A)[:m], a_scales[:m])
    b = mx.Operand(padded_b[:, :K], b_scales, type="fp8", group=(128, 128))
    assert_rounds_to(place.get(mx.gemm(a, b)), C[:m])


@pytest.mark.parametrize("place", ["cpu"], indirect=True)
def test_the_operator_carries_the_format(place):
    mx_torch = pytest.importorskip("mxfp4_tuned.torch", exc_type=ModuleNotFoundError)
    b = mx.Operand(place.put(B), place.put(B_SCALES), group=(128, 128))
    compiled = place.torch.compile(
        lambda a, s: mx_torch.gemm(mx.Operand(a, s), b), fullgraph=True, dynamic=True
    )
    assert_rounds_to(place.get(compiled(place.put(A), place.put(A_SCALES.T).T)), C)


@pytest.mark.parametrize("place", ["numpy", "cpu"], indirect=True)
@pytest.mark.parametrize("dtype", [ml_dtypes.float8_e8m0fnu, np.uint8])
def test_e8m0_scales_give_what_fp32_ones_do(place, dtype):
    a_bytes, b_bytes = (
        place.put(s.astype(ml_dtypes.float8_e8m0fnu).view(dtype)) for s in (A_SCALES, B_SCALES)
    )
    b = mx.Operand(place.put(B), b_bytes, group=(128, 128))
    for a_scales in (a_bytes, place.put(A_SCALES)):
        assert_rounds_to(place.get(mx.gemm(mx.Operand(place.put(A), a_scales), b)), C)
    expected = B.astype(np.float64) * np.kron(B_SCALES, np.ones((128, 128)))[:N, :K]
    assert_rounds_to(place.get(mx.dequantize(b)), expected)


def test_a_format_that_was_left_out_says_how_to_get_it():
    with pytest.raises(mx.Error, match="config"):
        mx.gemm(mx.Operand(A, A_SCALES), B)
