import numpy as np
import pytest

import mxfp4_tuned as mx
from reference import BF16, assert_rounds_to, exact_activations, product, random_mxfp4, read_vector

torch = pytest.importorskip("torch")
mx_torch = pytest.importorskip("mxfp4_tuned.torch", exc_type=ModuleNotFoundError)

N, K = 40, 288
CODES, SCALES = random_mxfp4(N, K)
A = exact_activations(70, K)
BIAS = (np.arange(N) - 7.0).astype(BF16)
C = product(A, CODES, SCALES) + BIAS.astype(np.float64)


@pytest.fixture
def layer(torch_place):
    weights = mx.pack_weights(CODES, SCALES)
    return mx_torch.Linear.from_weights(weights, torch_place.put(BIAS), device=torch_place.device)


def test_one_compilation_serves_every_m(torch_place, layer):
    def model(x):
        fused = layer(x)
        quantized = mx_torch.quantize(x, layout="packed_scales")
        return fused, mx_torch.gemm(quantized, layer.weights, layer.bias)

    torch.compiler.reset()
    compiled = torch.compile(model, fullgraph=True, dynamic=True)
    compiled(torch_place.put(A[:5]))
    with torch._dynamo.config.patch(error_on_recompile=True):
        for m in (2, 33, 70):
            for c in compiled(torch_place.put(A[:m])):
                assert_rounds_to(torch_place.get(c), C[:m])


def test_the_plain_functions_stay_right_under_compile(torch_place, layer):
    def model(x):
        return mx.gemm(x, layer.weights, layer.bias), mx.gemm(mx.quantize(x), layer.weights, layer.bias)

    torch.compiler.reset()
    compiled = torch.compile(model, backend="aot_eager")
    for m in range(1, 70, 3):
        for c in compiled(torch_place.put(A[:m])):
            assert_rounds_to(torch_place.get(c), C[:m])


def test_operators_are_registered_soundly(torch_place, layer):
    x = torch_place.put(A[:6].reshape(2, 3, K))
    arguments = (x, *layer.weights[:2], layer.bias, N, "packed", torch.float16, "even", False, False)
    results = torch.library.opcheck(torch.ops.mxfp4_tuned.gemm.default, arguments)
    results |= torch.library.opcheck(torch.ops.mxfp4_tuned.quantize.default, (x, "even", "plain"))
    assert set(results.values()) == {"SUCCESS"}


def test_linear_takes_any_input_that_torch_does(torch_place, layer):
    x = torch_place.put(A.reshape(7, 10, K)).transpose(0, 1)
    assert_rounds_to(torch_place.get(layer(x)), C.reshape(7, 10, N).transpose(1, 0, 2))
    assert layer(x[:0]).shape == (0, 7, N)


def test_linear_loads_and_fuses_layers_across_shards(torch_place, tmp_path):
    save_file = pytest.importorskip("safetensors.torch").save_file
    put = torch_place.put
    save_file({"q.weight": put(CODES[:24]), "q.weight_scale": put(SCALES[:24])}, tmp_path / "1.safetensors")
    save_file({"q.bias": put(BIAS[:24]), "k.weight": put(CODES[24:])}, tmp_path / "2.safetensors")
    save_file({"k.weight_scale": put(SCALES[24:]), "head.weight": put(A)}, tmp_path / "3.safetensors")

    layer = mx_torch.Linear.from_safetensors(tmp_path, ["q", "k"], device=torch_place.device)
    expected = product(A, CODES, SCALES) + np.where(np.arange(N) < 24, BIAS.astype(np.float64), 0)
    assert_rounds_to(torch_place.get(layer(put(A))), expected)
    with pytest.raises(KeyError, match=r"no v\.weight"):
        mx_torch.Linear.from_safetensors(tmp_path, "v")
    with pytest.raises(KeyError, match="not quantised"):
        mx_torch.Linear.from_safetensors(tmp_path, "head")


def test_state_dicts_of_both_layouts_load(torch_place):
    put = torch_place.put
    first, second = (torch.nn.Sequential(mx_torch.Linear(K, N, device=torch_place.device)) for _ in range(2))
    assert first(put(A)).isnan().all()
    checkpoint = {"0.weight": put(CODES), "0.weight_scale": put(SCALES), "0.bias": put(BIAS)}
    first.load_state_dict(checkpoint)
    second.load_state_dict(first.state_dict())
    assert_rounds_to(torch_place.get(second(put(A))), C)
    assert set(checkpoint) == {"0.weight", "0.weight_scale", "0.bias"}
    with pytest.raises(ValueError, match="has 39 rows"):
        first.load_state_dict({**checkpoint, "0.weight": put(CODES[1:]), "0.weight_scale": put(SCALES[1:])})


def test_linear_quantizes_a_dense_layer(torch_place):
    dense = torch.nn.Linear(K, 70, bias=False, device=torch_place.device)
    dense.weight.data = torch_place.put(A).float()
    c = mx_torch.Linear.from_linear(dense)(torch_place.put(A[:3]))
    assert_rounds_to(torch_place.get(c), A[:3].astype(np.float64) @ A.astype(np.float64).T)


def aiter_case(place):
    """aiter's own shuffled tensors, in its dtypes where this PyTorch has them."""

    def read(name, dtype, rows):
        return read_vector("m17_n48_k320", name, dtype, rows)

    b = place.put(read("b_shuffled.fp4", np.uint8, 48)).view(getattr(torch, "float4_e2m1fn_x2", torch.uint8))
    scales = place.put(read("b_shuffled.e8m0", np.uint8, 256))
    scales = scales.view(getattr(torch, "float8_e8m0fnu", torch.uint8))
    return place.put(read("a.bf16", BF16, 17)), b, scales, read("c.f64", np.float64, 17)


def test_aiters_calling_convention(torch_place):
    x, b, b_scale, expected = aiter_case(torch_place)
    a = mx_torch.quantize(x, layout="packed_scales")
    operands = (a.values.view(b.dtype), b, a.scales.view(b_scale.dtype), b_scale)
    assert_rounds_to(torch_place.get(mx_torch.gemm_a4w4(*operands, bpreshuffle=True)), expected)
    bias = torch.full((1, 48), 3.0, device=torch_place.device)
    for beta, added in ((None, 3), (2.0, 6), (0.0, 0)):
        c = mx_torch.gemm_a4w4(*operands, bias, torch.float16, beta=beta)
        assert_rounds_to(torch_place.get(c), expected + added, np.float16)
    for name, value in (("alpha", 2.0), ("bpreshuffle", False), ("global_A_scale", bias)):
        with pytest.raises(ValueError, match=name):
            mx_torch.gemm_a4w4(*operands, **{name: value})


def test_gpu_mode_entry(torch_place):
    from gpu_mode import custom_kernel

    x, b, b_scale, expected = aiter_case(torch_place)
    assert_rounds_to(torch_place.get(custom_kernel((x, None, None, b, b_scale))), expected)
