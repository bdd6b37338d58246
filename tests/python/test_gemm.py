from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mxfp4_tuned as mx
from reference import BF16, assert_rounds_to, exact_activations, product, random_mxfp4, read_vector

M, N, K = 6, 40, 288
CODES, SCALES = random_mxfp4(N, K)
A = exact_activations(M, K)
C = product(A, CODES, SCALES)


@pytest.fixture
def weights(place):
    return mx.pack_weights(place.put(CODES), place.put(SCALES))


@pytest.mark.parametrize(("m", "n", "k"), [(4, 64, 512), (17, 48, 320), (33, 96, 2880)])
def test_vectors_through_each_operation(place, m, n, k):
    def read(name, dtype, rows):
        return read_vector(f"m{m}_n{n}_k{k}", name, dtype, rows)

    a = place.put(read("a.bf16", BF16, m))
    scales = read("b_shuffled.e8m0", np.uint8, 256)
    b = mx.Operand(place.put(read("b_shuffled.fp4", np.uint8, n)), place.put(scales), layout="packed")
    stored = mx.Operand(place.put(read("a.fp4", np.uint8, m)), place.put(read("a.e8m0", np.uint8, m)))
    for operand in (a, stored, mx.quantize(a), mx.quantize(a, layout="packed_scales")):
        assert_rounds_to(place.get(mx.gemm(operand, b)), read("c.f64", np.float64, m))
    kept = place.get(mx.gemm(a, b, keep_a=True, out_dtype=place.dtype("float32")))
    expected = read("c_a16.f64", np.float64, m)
    np.testing.assert_allclose(kept, expected, atol=1e-5 * np.abs(expected).max())


@pytest.mark.parametrize("out_dtype", ["bfloat16", "float16", "float32"])
@pytest.mark.parametrize("bias_dtype", [BF16, np.float32])
def test_bias_and_output_types(place, weights, out_dtype, bias_dtype):
    bias = np.arange(N) - 7.0
    c = mx.gemm(place.put(A), weights, place.put(bias.astype(bias_dtype)), out_dtype=place.dtype(out_dtype))
    assert_rounds_to(place.get(c), C + bias, np.dtype(out_dtype))


def test_views_are_read_and_written_in_place(place, weights):
    wide_a = place.put(np.pad(A, ((0, 0), (8, 16)), constant_values=np.nan))
    wide_c = place.put(np.full((M, N + 3), -1, np.float32))
    out = wide_c[:, 1 : N + 1]
    assert mx.gemm(wide_a[:, 8 : K + 8], weights, out=out) is out
    assert_rounds_to(place.get(wide_c), np.pad(C, ((0, 0), (1, 2)), constant_values=-1), np.float32)


def test_strided_codes_and_scales(place, weights):
    a = mx.quantize(place.put(A))
    c = mx.gemm(mx.Operand(a.values[::2], a.scales[::2]), weights)
    assert_rounds_to(place.get(c), C[::2])


@pytest.mark.parametrize("leading", [(2, 3), (1, 6, 1)])
def test_leading_dimensions(place, weights, leading):
    a = place.put(A.reshape(*leading, K))
    for operand in (a, mx.quantize(a)):
        assert_rounds_to(place.get(mx.gemm(operand, weights)), C.reshape(*leading, N))


def test_one_vector(place, weights):
    assert_rounds_to(place.get(mx.gemm(place.put(A[0]), weights)), C[0])


def test_empty_batch(place, weights):
    a = place.put(A)[:0]
    for operand in (a, mx.quantize(a), mx.quantize(a, layout="packed_scales")):
        assert tuple(mx.gemm(operand, weights).shape) == (0, N)


@pytest.mark.parametrize(
    ("rule", "scales"),
    [("floor", [127] * 3), ("even", [127, 127, 128]), ("round-up", [127, 128, 128]), ("ceil", [128] * 3)],
)
def test_scale_rules(place, rule, scales):
    x = np.zeros((3, 32), BF16)
    x[:, 0], x[:, 1] = [5.0, 6.5, 7.0], 0.5
    quantized = mx.quantize(place.put(x), scale_rule=rule)
    assert place.get(quantized.scales).ravel().tolist() == scales
    ones = mx.quantize(place.put(np.ones((1, 32), BF16)), layout="packed")
    fused = mx.gemm(place.put(x), ones, scale_rule=rule)
    np.testing.assert_array_equal(place.get(fused), place.get(mx.gemm(quantized, ones)))


def test_batch_invariant_rows_keep_their_bits(place):
    random = np.random.default_rng(0)
    codes, _ = random_mxfp4(64, 2048)
    weights = mx.pack_weights(place.put(codes), place.put(random.integers(117, 138, (64, 64), np.uint8)))
    a = place.put(random.standard_normal((300, 2048)).astype(BF16))
    options = {"batch_invariant": True, "out_dtype": place.dtype("float32")}
    assert len({place.get(mx.gemm(a[:m], weights, **options))[0].tobytes() for m in (1, 17, 300)}) == 1


def test_own_workspace(place, weights):
    a = place.put(A)
    workspace = place.put(np.full(mx.explain(a, weights).workspace_bytes + 16, 0xFF, np.uint8))
    assert_rounds_to(place.get(mx.gemm(a, weights, workspace=workspace)), C)


def test_threads_share_a_shape(place, weights):
    def run(factor):
        a = place.put(A * BF16(factor))
        for _ in range(50):
            assert_rounds_to(place.get(mx.gemm(a, weights)), C * factor)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run, [1, 2]))
