"""A wrong call raises an error that names the argument and the cause, and writes nothing."""

import itertools

import ml_dtypes
import numpy as np
import pytest

import mxfp4_tuned as mx
from reference import BF16, exact_activations, random_mxfp4

M, N, K = 4, 40, 320
CODES, SCALES = random_mxfp4(N, K)
A = exact_activations(M, K)
B = mx.pack_weights(CODES, SCALES)
QUANTIZED = mx.quantize(A)
FP8 = np.zeros((N, K), ml_dtypes.float8_e4m3fn)

CASES = [
    ({"a": A.astype(np.float32)}, TypeError, "a has dtype float32"),
    ({"a": A.view(np.uint16)}, TypeError, "a has dtype uint16"),
    ({"a": A.astype(ml_dtypes.float8_e4m3fnuz)}, TypeError, "a has dtype float8_e4m3fnuz"),
    ({"a": A.tolist()}, TypeError, "a is a list"),
    ({"a": A[:, :288]}, ValueError, "K = 288; but b has shape"),
    ({"a": A[:, :48]}, ValueError, "K = 48 is not a positive multiple of 32"),
    ({"a": np.asfortranarray(A)}, ValueError, "a has strides"),
    ({"a": A[::-1]}, ValueError, "a has strides"),
    ({"a": np.broadcast_to(A[0], (M, K))}, ValueError, "a has strides"),
    ({"a": np.zeros((2, 3, K), BF16)[:, :2]}, ValueError, "evenly spaced"),
    ({"a": np.zeros((M, K + 8), BF16)[:, 1 : K + 1]}, mx.Error, "align"),
    ({"a": QUANTIZED.values}, ValueError, "a has no scales"),
    ({"a": QUANTIZED._replace(scales=QUANTIZED.scales[:3])}, ValueError, r"a.scales has shape \(3, 10\)"),
    ({"a": QUANTIZED._replace(layout="packed_scales")}, ValueError, "a.scales has shape"),
    ({"a": QUANTIZED._replace(layout="packed")}, ValueError, "a has layout 'packed'"),
    ({"a": mx.Operand(A, type="fp8")}, TypeError, "a has dtype bfloat16; expected float8_e4m3fn or uint8"),
    ({"b": mx.Operand(CODES, SCALES)}, ValueError, "pack_weights"),
    ({"b": B._replace(values=CODES)}, ValueError, r"b has shape \(40, 160\)"),
    ({"b": B._replace(scales=SCALES)}, ValueError, "b.scales has shape"),
    ({"b": B._replace(scales=B.scales[:32])}, ValueError, "b.scales has shape"),
    ({"b": B._replace(scales=B.scales.astype(np.float16))}, TypeError, "b.scales has dtype float16"),
    ({"b": B._replace(rows=49)}, ValueError, "b.rows is 49"),
    ({"b": B._replace(type="int4")}, ValueError, "for MXFP4 alone"),
    ({"b": mx.Operand(FP8, np.ones((1, 3), np.float32))}, ValueError, r"expected \(40, 3\)"),
    ({"b": mx.Operand(FP8, np.ones((1, 2), np.float32), group=(128, 128))}, ValueError, r"expected \(1, 3\)"),
    ({"b": mx.Operand(FP8, np.ones((N, 3), np.float32), group=(0, 128))}, ValueError, "b.group"),
    ({"b": mx.Operand(FP8, np.ones((N, 3), np.float32))}, mx.Error, "bf16 by fp8.*format"),
    ({"bias": np.zeros(N + 1, BF16)}, ValueError, "bias has shape"),
    ({"bias": np.zeros(N, np.float16)}, TypeError, "bias has dtype float16"),
    ({"bias": np.zeros(N, ">f4")}, TypeError, "bias has dtype >f4"),
    ({"bias": np.zeros(2 * N, BF16)[::2]}, ValueError, "bias has strides"),
    ({"out": np.zeros((M, N + 1), BF16)}, ValueError, "out has shape"),
    ({"out": np.zeros((M, N))}, TypeError, "out has dtype float64"),
    ({"out": np.zeros((M, N), BF16, order="F")}, ValueError, "out has strides"),
    ({"out": np.frombuffer(bytes(M * N * 2), BF16).reshape(M, N)}, ValueError, "out is read-only"),
    ({"out": A[:, 8 : N + 8]}, ValueError, "out overlaps a"),
    ({"workspace": B.values}, ValueError, "workspace (overlaps b|has)"),
    ({"out_dtype": np.float32}, TypeError, "out has dtype bfloat16; expected float32"),
    ({"out_dtype": np.int8}, TypeError, "out_dtype is int8"),
    ({"scale_rule": "nearest"}, ValueError, "scale_rule is 'nearest'"),
]


@pytest.mark.parametrize(("changes", "error", "message"), CASES, ids=[case[2] for case in CASES])
def test_gemm_refuses(changes, error, message):
    arguments = {"a": A, "b": B, "out": np.full((M, N), -1, BF16), **changes}
    before = arguments["out"].tobytes()
    with pytest.raises(error, match=message):
        mx.gemm(**arguments)
    assert arguments["out"].tobytes() == before


def test_quantize_refuses():
    with pytest.raises(TypeError, match="x has dtype float32"):
        mx.quantize(A.astype(np.float32))
    with pytest.raises(ValueError, match="K = 48"):
        mx.quantize(A[:, :48])
    with pytest.raises(ValueError, match="layout is 'shuffled'"):
        mx.quantize(A, layout="shuffled")


def test_unknown_device():
    torch = pytest.importorskip("torch")
    with pytest.raises(ValueError, match="a is on device meta"):
        mx.gemm(torch.empty(M, K, dtype=torch.bfloat16, device="meta"), B)


def test_mixed_devices(gpu):
    weights = mx.pack_weights(gpu.put(CODES), gpu.put(SCALES))
    for name, changes in [
        ("b", {"b": B}),
        ("b.scales", {"b": weights._replace(scales=B.scales)}),
        ("bias", {"bias": np.zeros(N, BF16)}),
        ("out", {"out": np.zeros((M, N), BF16)}),
        ("workspace", {"workspace": np.zeros(1 << 20, np.uint8)}),
    ]:
        with pytest.raises(ValueError, match=f"{name} is on device cpu, but . is on cuda:0"):
            mx.gemm(**{"a": gpu.put(A), "b": weights, **changes})


@pytest.mark.parametrize("row_step", [1, 2])
def test_views_of_one_array_are_refused_only_where_they_meet(row_step):
    expected, refusals = mx.gemm(A, B), set()
    for first_row, first_column in itertools.product(range(3 * M + 1), range(0, K + 2 * N + 9, 4)):
        array = np.zeros((5 * M, K + 3 * N + 8), BF16)
        a = array[M::row_step][:M, N + 8 : N + 8 + K]
        out = array[first_row::row_step][:M, first_column : first_column + N]
        a[:] = A
        refusals.add(np.shares_memory(a, out))
        if np.shares_memory(a, out):
            with pytest.raises(ValueError, match="out overlaps a"):
                mx.gemm(a, B, out=out)
            assert a.tobytes() == A.tobytes()
        else:
            assert mx.gemm(a, B, out=out).tobytes() == expected.tobytes()
    assert refusals == {False, True}


def test_views_with_unlike_strides_are_refused_where_they_meet():
    array = np.zeros((2 * M, K + N), BF16)
    with pytest.raises(ValueError, match="out overlaps a"):
        mx.gemm(array[::2, :K], B, out=array[1 : M + 1, 8 : N + 8])
    array[::2, :K] = A
    assert mx.gemm(array[::2, :K], B, out=array[1 : M + 1, K:]).tobytes() == mx.gemm(A, B).tobytes()
