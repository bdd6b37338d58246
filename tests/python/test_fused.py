"""The quantiser's norm and gates, against PyTorch's own."""

import numpy as np
import pytest

import mxfp4_tuned as mx
from reference import BF16, product, random_mxfp4

torch = pytest.importorskip("torch")
mx_torch = pytest.importorskip("mxfp4_tuned.torch", exc_type=ModuleNotFoundError)
functional = torch.nn.functional

M, N, K, EPS = 37, 24, 288, 1e-5
RANDOM = np.random.default_rng(0)
X, RESIDUAL, GATE_UP, WEIGHT = (
    RANDOM.normal(0, 4, shape).astype(BF16) for shape in ((M, K), (M, K), (M, 2 * K), K)
)
FORMATS = [("mxfp4", "plain"), ("mxfp4", "packed_scales"), ("mxfp8", "plain")]
GATES = {
    "silu": lambda g, u: functional.silu(g) * u,
    "clamped": lambda g, u: functional.silu(g.clamp(max=10)) * u.clamp(-10, 10),
    "gpt-oss": lambda g, u: functional.silu(1.702 * g.clamp(max=7)) / 1.702 * (u.clamp(-7, 7) + 1),
    "situ": lambda g, u: 4 * (g / 4).tanh() * g.sigmoid() * 25 * (u / 25).tanh(),
    mx.Gate("gpt-oss", 3, 0.5): lambda g, u: functional.glu(
        torch.cat([g.clamp(max=3) * (u.clamp(-3, 3) + 1), 0.5 * g.clamp(max=3)], -1)
    ),
}


def doubles(array):
    return torch.from_numpy(array.astype(np.float64))


def assert_rounds_within(actual, exact, error=2**-16):
    """Some value within that relative error of the exact one rounds to the actual one."""
    ends = [(exact.numpy() * factor).astype(BF16).astype(np.float64) for factor in (1 - error, 1 + error)]
    assert actual.dtype == BF16
    assert actual.shape == exact.shape
    assert np.all((np.minimum(*ends) <= actual) & (actual <= np.maximum(*ends)))


def assert_same(place, first, second):
    first, second = (
        mx.dequantize(each) if isinstance(each, mx.Operand) else each for each in (first, second)
    )
    np.testing.assert_array_equal(place.get(first).view(np.uint16), place.get(second).view(np.uint16))


def assert_feeds_the_product(place, result, precision):
    """As the product's own quantising of y does."""
    codes, scales = random_mxfp4(N, K)
    weights = mx.pack_weights(place.put(codes), place.put(scales))
    options = {"out_dtype": place.dtype("float32")}
    expected = place.get(mx.gemm(result.unquantized, weights, quantize_a=precision, **options))
    exact = product(place.get(mx.dequantize(result.operand)), codes, scales)
    for c in (place.get(mx.gemm(result.operand, weights, **options)), expected):
        assert np.linalg.norm(c - exact) <= 2**-10 * np.linalg.norm(exact)


@pytest.mark.parametrize(("precision", "layout"), FORMATS)
@pytest.mark.parametrize("adds", [False, True])
def test_the_norm_is_pytorchs(place, precision, layout, adds):
    arguments = place.put(X), place.put(WEIGHT), EPS, place.put(RESIDUAL) if adds else None
    result = mx.norm_quantize(*arguments, precision=precision, layout=layout, keep_unquantized=True)
    total = X + RESIDUAL if adds else X
    exact = functional.rms_norm(doubles(total), (K,), doubles(WEIGHT), EPS)
    assert_rounds_within(place.get(result.unquantized), exact)
    assert np.array_equal(place.get(result.residual), total) if adds else result.residual is None
    assert_same(place, result.operand, mx.quantize(result.unquantized, precision=precision))
    assert_feeds_the_product(place, result, precision)


@pytest.mark.parametrize(("precision", "layout"), FORMATS)
@pytest.mark.parametrize("gate", GATES, ids=str)
def test_the_gates_are_pytorchs(place, precision, layout, gate):
    options = {"precision": precision, "layout": layout, "keep_unquantized": True}
    result = mx.gate_quantize(place.put(GATE_UP), gate, **options)
    exact = GATES[gate](*doubles(GATE_UP).chunk(2, -1))
    assert_rounds_within(place.get(result.unquantized), exact, 2**-9 if gate == "situ" else 2**-16)
    assert_same(place, result.operand, mx.quantize(result.unquantized, precision=precision))
    assert_feeds_the_product(place, result, precision)


def test_the_residual_may_be_updated_in_place_within_wider_rows(place):
    both, weight = place.put(GATE_UP), place.put(WEIGHT)
    x, residual = both[:, :K], both[:, K:]
    apart = mx.norm_quantize(x, weight, EPS, residual)
    result = mx.norm_quantize(x, weight, EPS, residual, residual_out=residual)
    assert result.residual is residual
    assert result.unquantized is None
    assert_same(place, result.operand, apart.operand)
    np.testing.assert_array_equal(place.get(both), np.hstack([GATE_UP[:, :K], place.get(apart.residual)]))


@pytest.mark.parametrize("leading", [(0,), (), (2, 3), (32768 + 40,)])
def test_any_rows_get_what_each_gets_alone(place, leading):
    rows = np.arange(np.prod(leading, dtype=int)).reshape(leading) % M

    def results(chosen):
        x, residual, gate_up = (
            place.put(array[chosen]) for array in (X[:, :32], RESIDUAL[:, :32], X[:, :64])
        )
        options = {"layout": "packed_scales", "keep_unquantized": True}
        norm = mx.norm_quantize(x, place.put(WEIGHT[:32]), EPS, residual, **options)
        gate = mx.gate_quantize(gate_up, precision="mxfp8", keep_unquantized=True)
        return [mx.dequantize(norm.operand), *norm[1:], mx.dequantize(gate.operand), gate.unquantized]

    for actual, alone in zip(results(rows), results(np.arange(M)), strict=True):
        assert actual.shape == (*leading, 32)
        assert rows.size == 0 or np.array_equal(place.get(actual), place.get(alone)[rows])


def test_wrong_calls_name_their_cause_and_write_nothing(place):
    x, weight, residual = place.put(X), place.put(WEIGHT), place.put(RESIDUAL)
    long_row = place.put(np.zeros(32800, BF16))
    in_place = {"residual": residual, "residual_out": residual}
    cases = [
        (TypeError, "weight has dtype float32", (x, place.put(WEIGHT.astype(np.float32)), EPS), in_place),
        (ValueError, "weight has shape", (x, weight[:32], EPS), in_place),
        (ValueError, "residual has shape", (x, weight, EPS, residual[:5]), {}),
        (ValueError, "without a residual", (x, weight, EPS), {"residual_out": residual}),
        (ValueError, "precision is 'bf16'", (x, weight, EPS), {"precision": "bf16", **in_place}),
        (ValueError, "MXFP4 alone", (x, weight, EPS), {"precision": "mxfp8", "layout": "packed_scales"}),
        (mx.Error, "epsilon", (x, weight, 0), in_place),
        (mx.Error, "above 32768", (long_row, long_row, EPS), {}),
        (mx.Error, "overlaps", (x[1:], weight, EPS, residual[1:]), {"residual_out": residual[:-1]}),
    ]
    for error, message, arguments, options in cases:
        with pytest.raises(error, match=message):
            mx.norm_quantize(*arguments, **options)
    with pytest.raises(ValueError, match="each half"):
        mx.gate_quantize(x)
    with pytest.raises(ValueError, match="gate is 'gelu'"):
        mx.gate_quantize(place.put(GATE_UP), "gelu")
    np.testing.assert_array_equal(place.get(residual), RESIDUAL)


def feed_forward(module, place):
    """Both steps, each before its product, from mxfp4_tuned or from its operators."""
    first, second = (mx.pack_weights(*map(place.put, random_mxfp4(n, K))) for n in (2 * K, N))
    weight = place.put(WEIGHT * BF16(2**-8))

    def block(x, residual):
        normed = module.norm_quantize(x, weight, EPS, residual, layout="packed_scales")
        gated = module.gate_quantize(module.gemm(normed.operand, first), "gpt-oss", precision="mxfp8")
        return module.gemm(gated.operand, second), normed.residual

    return block


def test_the_operators_compile_into_one_graph(torch_place):
    torch.compiler.reset()
    compiled = torch.compile(
        feed_forward(mx_torch, torch_place), fullgraph=True, dynamic=True, backend="aot_eager"
    )
    eager = feed_forward(mx, torch_place)
    for m in (5, M):
        inputs = torch_place.put(X[:m]), torch_place.put(RESIDUAL[:m])
        with torch.compiler.set_stance("default" if m == 5 else "fail_on_recompile"):
            for actual, expected in zip(compiled(*inputs), eager(*inputs), strict=True):
                assert_same(torch_place, actual, expected)


def test_a_graph_captures_the_operators(gpu):
    block, x, residual = feed_forward(mx_torch, gpu), gpu.put(RESIDUAL), gpu.put(RESIDUAL)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        captured = block(x, residual)
    x.copy_(gpu.put(X))
    graph.replay()
    for actual, expected in zip(captured, block(x, residual), strict=True):
        assert_same(gpu, actual, expected)


def test_the_operators_are_registered_soundly(torch_place):
    x, weight, gate_up = (torch_place.put(array) for array in (X[:6].reshape(2, 3, K), WEIGHT, GATE_UP[:4]))
    operators = torch.ops.mxfp4_tuned
    norm = x.transpose(0, 1), weight, EPS, x.transpose(0, 1), "mxfp4", "even", "plain", False
    results = torch.library.opcheck(operators.norm_quantize.default, norm)
    gate = gate_up, "situ", 3.0, None, None, "mxfp4", "ceil", "plain", True
    results |= torch.library.opcheck(operators.gate_quantize.default, gate)
    assert set(results.values()) == {"SUCCESS"}


@pytest.mark.parametrize("module", [mx, mx_torch])
def test_backward_is_refused(torch_place, module):
    x, weight = torch_place.put(X), torch.nn.Parameter(torch_place.put(WEIGHT))
    with pytest.raises(RuntimeError, match=r"norm_quantize has no gradient$"):
        module.norm_quantize(x, weight, EPS, keep_unquantized=True).unquantized.sum().backward()


@pytest.mark.parametrize("shuffle", [False, True])
def test_aiters_conventions(torch_place, shuffle):
    x, weight, residual, gate_up = map(torch_place.put, (X, WEIGHT, RESIDUAL, GATE_UP))
    layout = "packed_scales" if shuffle else "plain"
    pair, y, second, total = mx_torch.fused_rms_mxfp4_quant(
        x, weight, EPS, x[:, :32], weight[:32], 0.5, residual, shuffle, shuffle, True
    )
    expected = mx.norm_quantize(x, weight, EPS, residual, keep_unquantized=True)
    for actual, right in zip((mx.Operand(*pair, layout=layout), y, total), expected, strict=True):
        assert_same(torch_place, actual, right)
    assert_same(torch_place, second, functional.rms_norm(x[:, :32], (32,), weight[:32], 0.5))
    assert mx_torch.fused_rms_mxfp4_quant(x, weight, EPS)[1:] == (None, None, None)

    pair = mx_torch.act_mul_and_mxfp4_quant(gate_up, "silu", shuffle=shuffle)
    assert_same(torch_place, mx.Operand(*pair, layout=layout), mx.gate_quantize(gate_up).operand)
    with pytest.raises(ValueError, match="'gelu'"):
        mx_torch.act_mul_and_mxfp4_quant(gate_up, "gelu")
    with pytest.raises(ValueError, match="only with shuffle"):
        mx_torch.act_mul_and_mxfp4_quant(gate_up, "silu", scale_shuffle_padding=True)
