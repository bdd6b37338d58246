"""The Experts module: against transformers' own code, from checkpoints, and under PyTorch's tools."""

import copy

import numpy as np
import pytest

import mxfp4_tuned as mx
from layers import (
    alternate,
    checkpoint_tensors,
    error,
    layer_output,
    plain_layer,
    random_layer,
    random_routing,
    save_checkpoint,
)
from reference import dequantize, relative_error

torch = pytest.importorskip("torch")
from safetensors.torch import load_model, save_model

from mxfp4_tuned.checkpoint import Checkpoint, CheckpointError
from mxfp4_tuned.torch import Experts

LAYER, ROUTING = random_layer(), random_routing(19)
SEPARATE, NAME = ("gate_proj", "up_proj", "down_proj"), "mlp.experts"
FP4 = {"dtype": "fp4", "group_size": 32, "scale_format": "e8m0"}
MXFP8 = FP4 | {"dtype": "fp8_e4m3", "is_dynamic": True, "scale_calculation_mode": "floor"}


def quark(inputs=None, **settings):
    scheme = {"weight": FP4, "input_tensors": inputs}
    return {"quantization_config": {"quant_method": "quark", "global_quant_config": scheme, **settings}}


@pytest.fixture
def routing(torch_place):
    return [torch_place.put(part) for part in ROUTING]


def experts_on(device, layer=LAYER, **options):
    return Experts.from_weights(mx.pack_experts(*layer), device=device, **options)


def transformers_experts(name):
    transformers = pytest.importorskip("transformers")
    from importlib import import_module

    module = {"GptOss": "gpt_oss", "DeepseekV3": "deepseek_v3", "DeepseekV4": "deepseek_v4"}[name]
    code = import_module(f"transformers.models.{module}.modeling_{module}")
    width = "moe_intermediate_size" if name != "GptOss" else "intermediate_size"
    count = "n_routed_experts" if name != "GptOss" else "num_local_experts"
    config = getattr(transformers, f"{name}Config")(hidden_size=96, **{width: 160, count: 5})
    config._experts_implementation = "eager"
    theirs = getattr(code, f"{name}Experts")(config)
    gate_up, down = dequantize(*LAYER[:2]), dequantize(*LAYER[2:4])
    state = {"gate_up_proj": gate_up, "down_proj": down}
    if name == "GptOss":
        state = {"gate_up_proj": alternate(gate_up).mT, "down_proj": down.mT}
        state |= {"gate_up_proj_bias": alternate(LAYER[4]), "down_proj_bias": LAYER[5]}
    theirs.load_state_dict({key: torch.tensor(value) for key, value in state.items()})
    return theirs


@pytest.mark.parametrize(
    ("name", "gate", "parts"),
    [("GptOss", "gpt-oss", 6), ("DeepseekV3", "silu", 4), ("DeepseekV4", "clamped", 4)],
)
def test_outputs_and_gradients_are_those_of_transformers(routing, name, gate, parts):
    x, ids, weights = routing
    gradient, results = torch.randn(x.shape, generator=torch.Generator().manual_seed(0)).to(x.device), []
    for layer in (experts_on(x.device, LAYER[:parts], gate=gate), transformers_experts(name).to(x.device)):
        inputs = x.float().requires_grad_(), weights.clone().requires_grad_()
        y = layer(inputs[0], ids, inputs[1])
        results.append((y, *torch.autograd.grad(y, inputs, gradient)))
    for ours, theirs in zip(*results, strict=True):
        assert relative_error(ours, theirs) < 0.005


def test_the_slopes_of_situ():
    from mxfp4_tuned.torch._moe_gradient import activation_and_slopes

    g, u = (torch.linspace(-30, 30, 50, dtype=torch.float64).roll(n).requires_grad_() for n in (0, 20))
    h, *slopes = activation_and_slopes(mx.Gate("situ", 4, None, 25), g, u)
    torch.testing.assert_close(h, 4 * (g / 4).tanh() * g.sigmoid() * 25 * (u / 25).tanh())
    torch.testing.assert_close(slopes, list(torch.autograd.grad(h.sum(), (g, u))))


def test_one_compilation_serves_every_batch_and_its_gradient(routing):
    x, ids, weights = routing
    layer = experts_on(x.device, gate="gpt-oss", expert_map=torch.tensor([4, -1, 2, 1, 0]))
    torch.compiler.reset()
    compiled = torch.compile(layer, fullgraph=True, dynamic=True, backend="aot_eager")
    for tokens in (19, 2, 7):
        batch = [x[:tokens].clone().requires_grad_(), ids[:tokens].clone(), weights[:tokens].clone()]
        with torch._dynamo.config.patch(error_on_recompile=tokens != 19):
            outputs = compiled(*batch), layer(*batch)
        assert torch.equal(*outputs)
        assert torch.equal(*(torch.autograd.grad(y.sum(), batch[0])[0] for y in outputs))
    assert torch.equal(torch.fx.symbolic_trace(layer)(x, ids, weights), layer(x, ids, weights))


def test_one_graph_serves_every_routing(gpu):
    layer, buffers = experts_on("cuda"), [gpu.put(part) for part in ROUTING]
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = layer(*buffers)
    for seed in (2, 3):
        routing = random_routing(19, seed=seed)
        for buffer, part in zip(buffers, routing, strict=True):
            buffer.copy_(gpu.put(part))
        graph.replay()
        assert error(gpu.get(y), layer_output(LAYER, *routing)) < 0.005


def test_the_state_restores_or_refuses_settings(routing, tmp_path):
    device = routing[0].device
    options = {"gate": mx.Gate("gpt-oss", 3.3), "quantize_a": "mxfp8", "scale_rule": "floor"}
    saved = experts_on(device, expert_map=torch.tensor([4, -1, 2, 1, 0, 3]), **options)
    saved.row_order = "halves"
    loaded, assigned = (Experts(5, 96, 160, bias=True, device=place) for place in (device, "meta"))
    assert loaded(*routing).isnan().all()
    with pytest.raises(ValueError, match="meta"):
        assigned(*routing)
    save_model(saved, tmp_path / "layer.safetensors")
    load_model(loaded, tmp_path / "layer.safetensors")
    assigned.load_state_dict(saved.state_dict(), assign=True)
    for layer in (loaded, assigned, copy.deepcopy(saved).half()):
        assert torch.equal(layer(*routing), saved(*routing))
    for refusing, cause in (
        (Experts(5, 96, 160, bias=True, gate="silu"), "gate="),
        (Experts(5, 96, 128, bias=True), "E, H, I"),
        (Experts(5, 96, 160), "bias=False"),
    ):
        with pytest.raises(RuntimeError, match=cause):
            refusing.load_state_dict(saved.state_dict(), strict=False)


def test_dense_weights_are_quantised(routing):
    dense = [torch.tensor(dequantize(*LAYER[i : i + 2]), device=routing[0].device) for i in (0, 2)]
    assert torch.equal(Experts.from_dense(*dense)(*routing), experts_on(dense[0].device, LAYER[:4])(*routing))


COMPRESSED = {"quant_method": "compressed-tensors", "format": "mxfp4-pack-quantized"}
WRITERS = {
    "gpt-oss": ([()], {"model_type": "gpt_oss", "quantization_config": {"quant_method": "mxfp4"}}, "gpt-oss"),
    "Quark": ([SEPARATE], quark(), "silu"),
    "Quark's gpt-oss": ([("gate_up_proj", "down_proj")], {"model_type": "gpt_oss"} | quark(), "gpt-oss"),
    "DeepSeek-V4": (
        [("w1", "w3", "w2"), "weight", "scale"],
        {"swiglu_limit": 10.0, "quantization_config": {"quant_method": "fp8", "expert_dtype": "fp4"}},
        "clamped",
    ),
    "Kimi-K3": (
        [("w1", "w3", "w2"), "weight_packed"],
        {
            "text_config": {
                "hidden_act": "situ",
                "activation_situ_beta": 4,
                "activation_situ_linear_beta": 25,
            },
            "quantization_config": COMPRESSED | {"config_groups": {"MXFP4A16": ["Linear"]}},
        },
        "situ",
    ),
}


@pytest.mark.parametrize(("naming", "config", "gate"), WRITERS.values(), ids=WRITERS)
def test_each_writers_layer_whole_and_over_ranks(torch_place, routing, tmp_path, naming, config, gate):
    save_checkpoint(tmp_path, checkpoint_tensors(LAYER, *naming), **config)
    assert Checkpoint(tmp_path).expert_layers == [NAME]
    splits = (
        [{}],
        [{"tp_rank": rank, "tp_size": 4} for rank in range(4)],
        [{"expert_map": torch.tensor(places)} for places in ([1, -1, 0, -1, 2], [-1, 0, -1, 1, -1])],
    )
    for ranks in splits:
        layers = [
            Experts.from_safetensors(tmp_path, NAME, device=torch_place.device, **rank) for rank in ranks
        ]
        y = sum(layer(*routing).float() for layer in layers)
        assert error(torch_place.get(y), layer_output(LAYER, *ROUTING, gate)) < 0.005


@pytest.mark.parametrize(("intermediate", "expected"), [(1536, [3] * 4), (2880, [5.75, 5.75, 5.75, 5.25])])
def test_ranks_are_cut_at_whole_blocks_of_the_real_size(tmp_path, intermediate, expected):
    save_checkpoint(tmp_path, checkpoint_tensors(plain_layer(intermediate, 4), SEPARATE), **quark(FP4))
    routing = torch.ones(1, 256), torch.tensor([[0, 3]]), torch.tensor([[0.5, 0.5]])
    for rank, value in enumerate(expected):
        assert (Experts.from_safetensors(tmp_path, NAME, tp_rank=rank, tp_size=4)(*routing) == value).all()


def test_the_precision_follows_the_checkpoint_unless_chosen(tmp_path):
    save_checkpoint(tmp_path, checkpoint_tensors(LAYER, SEPARATE), **quark(MXFP8))
    layer = Experts.from_safetensors(tmp_path, NAME)
    assert (layer.quantize_a, layer.scale_rule) == ("mxfp8", "floor")
    assert Experts.from_safetensors(tmp_path, NAME, quantize_a="bf16").quantize_a == "bf16"


DOWN = f"{NAME}.2.down_proj"
ROTATION = [{"name": "rotation", "rotation_size": 32, "online_config": {"online_rotation_layers": [DOWN]}}]
REFUSALS = [
    (quark() | {"hidden_act": "gelu"}, {}, "hidden_act"),
    (quark() | {"swiglu_limits": [7]}, {}, "swiglu_limits"),
    (quark(layer_quant_config={DOWN: {"weight": FP4, "input_tensors": FP4}}), {}, "more than one way"),
    (quark(algo_config=ROTATION), {f"{DOWN}.input_rotation": np.ones((32, 32), np.int8)}, "rotation"),
    (quark(), {f"{NAME}.2.norm.weight": np.ones(3)}, "norm.weight"),
    (quark(), {f"{DOWN}.lora_A": np.ones(3)}, "lora_A"),
    (quark(), {f"{DOWN}.weight_scale": None}, "scales are missing"),
    (
        quark(),
        {f"{DOWN}.weight": LAYER[2][0, :, :16].copy(), f"{DOWN}.weight_scale": LAYER[3][0, :, :1].copy()},
        "sizes",
    ),
]


@pytest.mark.parametrize(("config", "tensors", "cause"), REFUSALS, ids=[case[2] for case in REFUSALS])
def test_what_one_kernel_cannot_run_is_refused_by_name(tmp_path_factory, config, tensors, cause):
    kept = {name: t for name, t in (checkpoint_tensors(LAYER, SEPARATE) | tensors).items() if t is not None}
    folder = save_checkpoint(tmp_path_factory.mktemp("model"), kept, **config)
    with pytest.raises((CheckpointError, KeyError), match=cause):
        Experts.from_safetensors(folder, NAME)


def test_fused_rows_of_an_unknown_order_and_wrong_ranks_are_refused(tmp_path):
    save_checkpoint(tmp_path, checkpoint_tensors(LAYER, ("gate_up_proj", "down_proj")), **quark())
    with pytest.raises(CheckpointError, match="no expert 0 of gate_proj"):
        Experts.from_safetensors(tmp_path, NAME)
    save_checkpoint(tmp_path, checkpoint_tensors(LAYER, SEPARATE), **quark())
    for options, cause in (
        ({"tp_size": 6}, "no rank 0 of 6"),
        ({"tp_rank": 1}, "no rank 1 of 1"),
        ({"expert_map": torch.tensor([0, 1])}, "2 entries"),
        ({"expert_map": torch.tensor([0, 0, 1, 2, 3])}, "indices"),
    ):
        with pytest.raises(ValueError, match=cause):
            Experts.from_safetensors(tmp_path, NAME, **options)


def test_a_layers_problems_on_each_rank(tmp_path):
    save_checkpoint(tmp_path, checkpoint_tensors(LAYER, SEPARATE), num_experts_per_tok=3, **quark(MXFP8))
    checkpoint = Checkpoint(tmp_path)
    assert checkpoint.problems(2) == [("moe_w4a8", 96, 96, 5, 3), ("moe_w4a8", 64, 96, 5, 3)]
    spread = checkpoint.problems(2, expert_parallel=True, quantize_a="bf16")
    assert spread == [("moe_w4a16", 160, 96, 2, 3), ("moe_w4a16", 160, 96, 3, 3)]
