"""Linear does what nn.Linear would, or raises an error that names the cause."""

import copy
import io

import pytest

import mxfp4_tuned as mx
from reference import DATA, relative_error

torch = pytest.importorskip("torch")
from safetensors.torch import load_file, load_model, save_file, save_model

from mxfp4_tuned.torch import Linear, gemm

N, K = 64, 256


@pytest.fixture
def device(torch_place):
    torch.manual_seed(0)
    return torch_place.device


@pytest.fixture
def dense(device):
    """Its weights are exact in MXFP4."""
    layer = torch.nn.Linear(K, N, device=device)
    layer.weight.data = mx.dequantize(mx.quantize(layer.weight.detach().bfloat16())).float()
    return layer


@pytest.fixture
def layer(dense):
    return Linear.from_linear(dense, keep_a=True)


@pytest.fixture
def x(device):
    return torch.randn(5, K, device=device).bfloat16()


def test_what_the_first_release_stored_still_loads(device):
    saved = {
        name: t.to(device, copy=True) for name, t in load_file(DATA / "release-0.1.0.safetensors").items()
    }
    state = {name[6:]: tensor for name, tensor in saved.items() if name.startswith("state.")}
    weights = mx.Operand(saved["values"], saved["scales"], layout="packed", rows=56)
    for name, options in (("w4a4", {}), ("w4a16", {"keep_a": True})):
        layer = Linear(256, 56, device=device, **options)
        layer.load_state_dict(state)
        assert relative_error(layer(saved["x"]), saved[name]) < 1e-3
        assert torch.equal(mx.gemm(saved["x"], weights, state["bias"], **options), layer(saved["x"]))


def test_a_layers_weights_are_not_packed_twice(layer, device):
    loaded = Linear(K, N, device=device)
    loaded.load_state_dict(layer.state_dict())
    for source in (layer, loaded, copy.deepcopy(layer), copy.deepcopy(layer).cpu().share_memory()):
        with pytest.raises(ValueError, match="already packed"):
            mx.pack_weights(source.packed_weight, source.packed_scale)
        with pytest.raises(ValueError, match="already packed"):
            loaded.load_state_dict({"weight": source.packed_weight, "weight_scale": source.packed_scale})


@pytest.mark.parametrize("keep_a", [True, False])
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32])
def test_the_input_and_a_trained_bias_get_gradients(dense, x, keep_a, dtype):
    layer = Linear.from_linear(dense, keep_a=keep_a)
    layer.bias = torch.nn.Parameter(layer.bias.clone())
    ours, theirs = x.to(dtype, copy=True).requires_grad_(), x.float().requires_grad_()
    gradient = torch.randn(5, N, device=x.device)
    (layer(ours) + ours[:, :N]).backward(gradient.to(dtype))
    (dense(theirs) + theirs[:, :N]).backward(gradient)
    assert relative_error(ours.grad, theirs.grad) < 0.01
    assert relative_error(layer.bias.grad, dense.bias.grad) < 0.01


def test_gradients_pass_through_a_rotation_and_the_compiler(device):
    path, name = DATA / "checkpoints/quark-rotated", "model.layers.0.mlp.down_proj"
    layer = Linear.from_safetensors(path, name, device=device)
    torch.compiler.reset()
    for function in (layer, torch.compile(layer, backend="aot_eager", fullgraph=True)):
        x, gradient = (
            torch.randn(3, 128, device=device, requires_grad=True),
            torch.randn(3, 64, device=device),
        )
        function(x).backward(gradient)
        assert relative_error(x.grad, gradient @ layer.dequantize(torch.float32)) < 0.01


def test_other_gradients_are_refused(layer, x):
    x.requires_grad_()
    for out in (None, torch.empty(5, N, device=x.device)):
        with pytest.raises(RuntimeError, match=r"use mxfp4_tuned\.torch\.gemm"):
            (mx.gemm(x, layer.weights, out=out) + x[:, :N]).sum().backward()
    gemm(x, layer.weights).sum().backward()
    assert relative_error(x.grad[0], layer.dequantize().sum(0)) < 0.01
    with pytest.raises(NotImplementedError, match="forward-mode"):
        torch.func.jvp(layer, (x,), (x,))


def test_the_state_restores_or_refuses_settings(dense, x, tmp_path):
    for options in ({"keep_a": True}, {"scale_rule": "floor"}):
        saved, loaded = Linear.from_linear(dense, **options), Linear(K, N, device=x.device)
        save_model(saved, tmp_path / "layer.safetensors")
        load_model(loaded, tmp_path / "layer.safetensors")
        assert torch.equal(loaded(x), saved(x))
    for options, cause in (
        ({"keep_a": True}, "quantize_a=mxfp4"),
        ({"scale_rule": "ceil"}, "scale_rule=floor"),
    ):
        refusing = Linear(K, N, device=x.device, **options)
        with pytest.raises(RuntimeError, match=cause):
            refusing.load_state_dict(saved.state_dict(), strict=False)
        assert refusing(x).isnan().all()
    with pytest.raises(RuntimeError, match="40 x 256, but this one 48 x 256"):
        Linear(K, 48, bias=False).load_state_dict(Linear(K, 40, bias=False).state_dict())


@pytest.mark.parametrize("order", [list, reversed])
def test_a_state_loads_shard_by_shard(order):
    saved = Linear.from_safetensors(DATA / "checkpoints/quark-rotated", "model.layers.0.self_attn.q_proj")
    loaded, x = Linear(64, 64), torch.randn(2, 64)
    for name, tensor in order(saved.state_dict().items()):
        loaded.load_state_dict({name: tensor}, strict=False)
    assert torch.equal(loaded(x), saved(x))
    plain = Linear.from_linear(torch.nn.Linear(64, 64))
    loaded.load_state_dict(plain.state_dict())
    assert torch.equal(loaded(x), plain(x))


def test_states_that_would_be_half_applied_are_refused_even_if_not_strict(dense, layer):
    codes, scales = mx.unpack_weights(layer.weights)
    rotated = {"weight": codes, "weight_scale": scales, "input_rotation": torch.eye(32)}
    cast = {name: tensor.half() for name, tensor in layer.state_dict().items()}
    for state, cause in ((dense.state_dict(), "dense"), (rotated, "input_rotation"), (cast, "float16")):
        with pytest.raises(RuntimeError, match=cause):
            layer.load_state_dict(state, strict=False)
    with pytest.raises(RuntimeError, match="size mismatch for weight"):
        dense.load_state_dict(layer.state_dict(), strict=False)


def test_copies_and_pickles_work(layer, x):
    file = io.BytesIO()
    torch.save(layer, file)
    file.seek(0)
    for other in (copy.deepcopy(layer), torch.load(file, weights_only=False)):
        assert torch.equal(other(x), layer(x))


def test_the_meta_device_gives_no_made_up_numbers(layer, x):
    empty = Linear(K, N, device="meta")
    with pytest.raises(ValueError, match="meta"):
        empty(x)
    assert empty(x.to("meta")).shape == (5, N)
    assert Linear.from_linear(torch.nn.Linear(K, N, device="meta")).weight.is_meta
    assert copy.deepcopy(empty).to_empty(device=x.device)(x).isnan().all()
    empty.load_state_dict(layer.state_dict(), assign=True)
    assert torch.equal(empty(x), layer(x))
    empty.bias = empty.bias.to("meta")
    with pytest.raises(ValueError, match="bias is on device meta"):
        empty(x)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_autocast(dense, layer, x, dtype):
    with torch.autocast(x.device.type, dtype):
        y = layer(x.float())
    assert y.dtype == dtype
    assert relative_error(y, dense(x.float())) < 0.005


def test_a_cast_changes_the_dtype_and_loses_nothing(layer, x):
    expected = layer(x.float())
    for cast, dtype in ((layer.half, torch.float16), (lambda: layer.type(torch.bfloat16), torch.bfloat16)):
        cast()
        assert layer.weight.dtype == layer(x.to(dtype)).dtype == dtype
        assert torch.equal(layer(x.float()), expected)
    with pytest.raises(TypeError, match="float64"):
        layer.double()
    with pytest.raises(TypeError, match="int64"):
        layer(x.long())
    with pytest.raises(ValueError, match="in_features is 256"):
        layer(x[:, :32])


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_weight_reads_as_the_dense_one_and_refuses_writes(dense, layer, x, mode):
    with mode():
        weight = layer.weight
        assert (weight.shape, weight.dtype, weight.device) == ((N, K), torch.float32, x.device)
        assert torch.equal(torch.nn.functional.linear(x.float(), weight, layer.bias), dense(x.float()))
        assert torch.equal(weight.T[3], dense.weight[:, 3])
        assert weight.to(torch.float16).add_(1).max() > 1
        for write in (
            lambda: weight.data.add_(1),
            weight[0].zero_,
            lambda: torch.nn.init.normal_(weight),
            lambda: torch.mul(dense.weight, 2, out=weight),
            lambda: setattr(weight, "data", dense.weight),
            lambda: setattr(layer, "weight", dense.weight),
        ):
            with pytest.raises(RuntimeError, match="read-only"):
                write()


def test_tracers(layer, x):
    model = torch.nn.Sequential(layer)
    torch.compiler.reset()
    traced = [
        torch.fx.symbolic_trace(model),
        torch.jit.trace(model, x),
        torch.export.export(model, (x,)).module(),
        torch.compile(
            lambda x: layer(x.to(layer.weight.dtype)).bfloat16(), backend="aot_eager", fullgraph=True
        ),
        torch.vmap(layer),
    ]
    for function in traced:
        assert torch.equal(function(2 * x), layer(2 * x))


def shifted(tensor, items):
    memory = tensor.new_empty(tensor.numel() + items)
    return memory[items:].view(tensor.shape).copy_(tensor.detach())


def test_tensors_need_no_alignment(dense, layer, x, tmp_path):
    expected = layer(x)
    wide = torch.cat([x[:, :4], x], dim=1)
    assert torch.equal(layer(wide[:1, 4:]), expected[:1])
    assert torch.equal(layer(wide[:, 4:]), expected)
    assert torch.equal(layer(x[:1].expand(3, K)), expected[:1].expand(3, N))
    dense.weight.data = shifted(dense.weight.bfloat16(), 4)
    assert torch.equal(Linear.from_linear(dense, keep_a=True)(x), expected)
    buffers = {name: shifted(tensor, 1) for name, tensor in layer.named_buffers()}
    assert torch.equal(torch.func.functional_call(layer, buffers, x), expected)
    for length in (0, 8):
        save_file(layer.state_dict(), tmp_path / f"{length}.safetensors", {"padding": "x" * length})
        mapped = Linear(K, N, device="meta")
        mapped.load_state_dict(load_file(tmp_path / f"{length}.safetensors"), assign=True)
        assert mapped.packed_weight.data_ptr() % 16 == 0
        assert torch.equal(mapped.to(x.device)(x), expected)


def test_only_dense_layers_are_quantised(layer):
    with pytest.raises(TypeError, match="Linear"):
        Linear.from_linear(torch.nn.Embedding(K, K))
    with pytest.raises(TypeError, match="already quantised"):
        Linear.from_linear(torch.nn.Linear(K, N).to(torch.float8_e4m3fn))


def test_transformers_does_not_reload_swapped_layers_as_random_ones(tmp_path):
    transformers = pytest.importorskip("transformers")
    config = transformers.LlamaConfig(
        hidden_size=64, intermediate_size=128, num_hidden_layers=1, num_attention_heads=2, vocab_size=32
    )
    model, again = transformers.LlamaForCausalLM(config), transformers.LlamaForCausalLM(config)
    for mlp in (model.model.layers[0].mlp, again.model.layers[0].mlp):
        for name in ("gate_proj", "up_proj", "down_proj"):
            setattr(mlp, name, Linear.from_linear(getattr(mlp, name)))
    model.save_pretrained(tmp_path)
    with pytest.raises(RuntimeError, match="mismatch"):
        transformers.LlamaForCausalLM.from_pretrained(tmp_path)
    again.load_state_dict(load_file(tmp_path / "model.safetensors"))
    tokens = torch.arange(6)[None]
    assert torch.equal(again(tokens).logits, model(tokens).logits)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_t5_runs_with_wo_swapped(dtype):
    transformers = pytest.importorskip("transformers")
    torch.manual_seed(0)
    config = transformers.T5Config(d_model=64, d_ff=128, num_layers=1, num_heads=2, d_kv=32, vocab_size=32)
    model, tokens = transformers.T5EncoderModel(config).eval().to(dtype), torch.arange(6)[None]
    mlp = model.encoder.block[0].layer[1].DenseReluDense
    quantized = Linear.from_linear(mlp.wo, keep_a=True)
    mlp.wo.weight.data = quantized.dequantize()
    expected = model(tokens).last_hidden_state
    mlp.wo = quantized
    assert relative_error(model(tokens).last_hidden_state, expected) < 0.01


def test_mxfp8_activations(dense, x):
    layer, restored = Linear.from_linear(dense, quantize_a="mxfp8"), Linear(K, N, device=x.device)
    blocks = x.float().view(5, -1, 32)
    scales = (blocks.abs().amax(-1, keepdim=True) / 448).log2().ceil().exp2()
    codes = (blocks / scales).to(torch.float8_e4m3fn)
    expected = dense((codes.float() * scales).view(5, K))
    restored.load_state_dict(layer.state_dict())
    quantized = mx.Operand(codes.view(5, K), scales[..., 0].to(torch.float8_e8m0fnu))
    prequantized = gemm(quantized, layer.weights, layer.bias, out_dtype=torch.float32)
    for y in (layer(x.float()), restored(x.float()), prequantized):
        assert relative_error(y, expected) < 1e-3
    with pytest.raises(ValueError, match="contradicts"):
        Linear(K, N, keep_a=True, quantize_a="mxfp8")
    with pytest.raises(mx.Error, match="contradicts keep_a"):
        mx.gemm(x, layer.weights, keep_a=True, quantize_a="mxfp8")


def test_repeated_calls_follow_every_change_to_the_layer(layer, x):
    other = Linear.from_linear(torch.nn.Linear(K, N, device=x.device), keep_a=True)
    changes = (
        lambda: None,
        lambda: layer.bias.add_(1),
        lambda: setattr(layer, "keep_a", False),
        lambda: setattr(layer, "scale_rule", "floor"),
        lambda: setattr(layer.packed_weight, "data", other.packed_weight),
        lambda: layer._buffers.update(packed_scale=other.packed_scale + 1),
        lambda: layer._buffers.update(bias=other.bias.bfloat16()),
        lambda: setattr(layer, "bias", None),
        lambda: setattr(layer, "bias", torch.nn.Parameter(other.bias.clone())),
    )
    for change in changes:
        change()
        options = {"quantize_a": layer.quantize_a, "scale_rule": layer.scale_rule}
        for batch in (x, x, x[:2], x[:2], x[None], x[None], x[:0], x[:0]):
            assert torch.equal(layer(batch), gemm(batch, layer.weights, layer.bias, **options))


def test_repeated_calls_skip_the_dispatcher_unless_something_watches_it(layer, x):
    from torch.fx.experimental.proxy_tensor import make_fx

    layer(x)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        expected = layer(x)
    # Operators have a namespace; the GPU driver's calls, which are listed too, have none.
    operators = {event.name for event in profile.events() if "::" in event.name}
    assert operators == {"aten::new_empty", "aten::empty"}
    for traced in (make_fx(layer)(x), torch.jit.trace(layer, x), copy.deepcopy(layer)):
        assert torch.equal(traced(-x), layer(-x))
    assert layer(x.clone().requires_grad_()).requires_grad
    with torch.autocast(x.device.type, torch.float16):
        assert layer(x).dtype == torch.float16
    assert torch.equal(torch.vmap(layer)(torch.stack([x, x]))[1], expected)
