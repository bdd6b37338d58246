"""Whole models: loading, quantising, generating and saving."""

import copy
import importlib.util
import json
import re
import shutil

import pytest

from reference import DATA, relative_error

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
from safetensors.torch import load_file, save_file

from mxfp4_tuned.checkpoint import Checkpoint, CheckpointError
from mxfp4_tuned.torch import Experts, Linear
from mxfp4_tuned.transformers import from_pretrained, quantize_model
from tiny_models import ALL_EXPERTS, ARCHITECTURES, TOKENS, logits, save_gpt_oss, tiny_model

CHECKPOINTS, MODELS = DATA / "checkpoints", DATA / "models"
NAMES = sorted(path.name for path in CHECKPOINTS.iterdir() if path.is_dir())
Q, DOWN = "model.layers.0.self_attn.q_proj", "model.layers.0.mlp.down_proj"


def count(model, kind):
    return sum(isinstance(module, kind) for module in model.modules())


def edited(source, folder, tensors=(), **settings):
    """A copy with other tensors, of which None removes one, and other quantisation settings."""
    config = json.loads((source / "config.json").read_text())
    config["quantization_config"] |= settings
    (folder / "config.json").write_text(json.dumps(config))
    changed = load_file(source / "model.safetensors") | dict(tensors)
    save_file({name: t.clone() for name, t in changed.items() if t is not None}, folder / "model.safetensors")
    return folder


@pytest.mark.parametrize("name", NAMES)
def test_each_writers_layers_run_as_written_and_are_saved_whole(name, tmp_path):
    model, expected = (
        from_pretrained(CHECKPOINTS / name),
        load_file(CHECKPOINTS / f"{name}.expected.safetensors"),
    )
    for layer in (Q, DOWN):
        assert (
            relative_error(
                model.get_submodule(layer)(expected[f"{layer}.input"]), expected[f"{layer}.output"]
            )
            < 1e-3
        )
    model.save_pretrained(tmp_path)
    assert torch.equal(logits(from_pretrained(tmp_path)), logits(model))


@pytest.mark.parametrize("name", ["quark-qwen3-moe", "quark-gpt-oss"])
def test_quarks_experts_give_its_logits_and_are_saved_as_it_saves_them(torch_place, name, tmp_path):
    model, expected = (
        from_pretrained(MODELS / name, device=torch_place.device),
        load_file(MODELS / f"{name}.expected.safetensors"),
    )
    assert (count(model, Experts), count(model, Linear)) == (1, 4)
    assert relative_error(logits(model, expected["tokens"]), expected["logits"]) < 0.015
    model.save_pretrained(tmp_path)
    torch.testing.assert_close(
        *(load_file(f / "model.safetensors") for f in (tmp_path, MODELS / name)), rtol=0, atol=0
    )


def test_gpt_oss_gives_the_logits_of_transformers_own_loader(tmp_path):
    save_gpt_oss(tmp_path, **ALL_EXPERTS)
    theirs = transformers.AutoModelForCausalLM.from_pretrained(
        tmp_path, quantization_config=transformers.Mxfp4Config(dequantize=True)
    )
    ours = from_pretrained(tmp_path)
    assert count(ours, Experts) == 2
    assert relative_error(logits(ours), logits(theirs)) < 0.015


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_quantised_model_keeps_its_logits_and_reloads_bit_for_bit(architecture, tmp_path):
    model = tiny_model(architecture, **ALL_EXPERTS).float()
    expected = logits(model)
    assert quantize_model(model) is model
    assert count(model, Experts) == (0 if architecture in ("llama", "gelu experts") else 2)
    assert relative_error(logits(model), expected) < 0.01
    model.save_pretrained(tmp_path, max_shard_size="40KB")
    assert torch.equal(logits(from_pretrained(tmp_path)), logits(model))
    assert torch.equal(logits(copy.deepcopy(model)), logits(model))


@pytest.mark.parametrize("architecture", ["mixtral", "qwen3", "deepseek", "granite", "gpt-oss"])
def test_skipped_experts_are_saved_as_transformers_saves_them(architecture, tmp_path):
    tiny_model(architecture).save_pretrained(tmp_path / "float")
    model = quantize_model(tiny_model(architecture), skip=["*.0.*.experts"])
    model.save_pretrained(tmp_path / "mixed")
    theirs, ours = (load_file(tmp_path / name / "model.safetensors") for name in ("float", "mixed"))
    names = [name for name in theirs if re.search(r"layers\.0\..*(\.experts\.|put_linear)", name)]
    assert names
    assert all(torch.equal(ours[name], theirs[name]) for name in names)
    assert torch.equal(logits(from_pretrained(tmp_path / "mixed")), logits(model))


@pytest.mark.parametrize("architecture", ["llama", "granite", "gpt-oss", "gelu experts"])
def test_transformers_own_loader_never_makes_experts_up(architecture, tmp_path):
    model = quantize_model(tiny_model(architecture))
    model.save_pretrained(tmp_path)
    export = json.loads((tmp_path / "config.json").read_text())["quantization_config"]["export"]
    assert any("mxfp4_tuned" in key for key in export) == (architecture != "llama")
    load = transformers.AutoModelForCausalLM.from_pretrained
    if not importlib.util.find_spec("quark"):
        with pytest.raises(ImportError, match="Quark"):
            load(tmp_path)
    elif architecture == "llama":
        assert relative_error(logits(load(tmp_path)), logits(model)) < 0.015
    else:
        with pytest.raises(TypeError, match=r"need mxfp4_tuned\.transformers\.from_pretrained"):
            load(tmp_path)


@pytest.mark.parametrize("architecture", ["qwen3", "gpt-oss"])
def test_quarks_own_importer_reads_saved_experts(architecture, tmp_path):
    quark = pytest.importorskip("quark.torch", reason="amd-quark is not installed")
    model, empty = (
        quantize_model(tiny_model(architecture, **ALL_EXPERTS)),
        tiny_model(architecture, **ALL_EXPERTS),
    )
    model.save_pretrained(tmp_path)
    for weight in empty.parameters():
        weight.data.zero_()
    importlib.import_module("quark.torch.utils.llm").preprocess_for_quantization(empty)
    imported = quark.import_model_from_safetensors(empty, str(tmp_path)).eval()
    assert relative_error(logits(imported), logits(model)) < 0.02


def test_each_layers_precision_is_saved_and_can_be_overridden(tmp_path):
    model = quantize_model(tiny_model("mixtral"), "mxfp8", skip=["*.o_proj"])
    model.model.layers[0].mlp.experts.quantize_a = "mxfp4"
    model.model.layers[1].self_attn.q_proj.scale_rule = "floor"
    model.save_pretrained(tmp_path)
    assert "model.layers.0.block_sparse_moe.experts.3.w3.weight" in Checkpoint(tmp_path).tensors
    loaded = from_pretrained(tmp_path)
    assert count(loaded, Linear) == 6
    assert torch.equal(logits(loaded), logits(model))
    overridden = from_pretrained(
        tmp_path, quantize_a="bf16", attn_implementation="eager", dtype=torch.float32
    )
    assert {getattr(module, "quantize_a", "bf16") for module in overridden.modules()} == {"bf16"}
    assert (overridden.config._attn_implementation, logits(overridden).dtype) == ("eager", torch.float32)


def test_generate_with_a_static_cache_in_one_compiled_graph(torch_place):
    model = quantize_model(tiny_model("gpt-oss").to(torch_place.device), batch_invariant=True)
    options = {"max_new_tokens": 4, "min_new_tokens": 4, "do_sample": False}
    expected = model.generate(TOKENS.to(model.device), **options)
    torch.compiler.reset()
    graphs = []
    compiling = transformers.CompileConfig(
        fullgraph=True, backend=lambda graph, _: graphs.append(graph) or graph, mode=None
    )
    compiling._compile_all_devices = True
    tokens = model.generate(
        TOKENS.to(model.device), cache_implementation="static", compile_config=compiling, **options
    )
    assert torch.equal(tokens, expected)
    assert "mxfp4_tuned.moe" in graphs[0].code


def test_gradients_reach_the_embeddings_through_frozen_layers():
    model, gradients = tiny_model("qwen3", **ALL_EXPERTS).float(), []
    for step in (lambda: None, lambda: quantize_model(model)):
        step()
        gradients += torch.autograd.grad(
            model(TOKENS, labels=TOKENS).loss, model.get_input_embeddings().weight
        )
    assert relative_error(gradients[1], gradients[0]) < 0.02


def test_rotations_of_experts_and_of_float_layers_are_applied(tmp_path):
    source = MODELS / "quark-qwen3-moe"
    tensors = load_file(source / "model.safetensors")
    # Swapping the halves of each 64 inputs is a rotation that MXFP4 weights can follow exactly.
    layers = [
        "lm_head",
        "model.layers.0.mlp.gate",
        *(f"model.layers.0.mlp.experts.{e}.down_proj" for e in range(4)),
    ]
    for layer in layers:
        tensors[f"{layer}.input_rotation"] = torch.eye(64, dtype=torch.float64).roll(32, 0)
        for name in {f"{layer}.weight", f"{layer}.weight_scale"} & set(tensors):
            tensors[name] = tensors[name].roll(tensors[name].shape[1] // 2, 1)
    rotation = {"name": "rotation", "trainable": True, "online_config": {"online_rotation_layers": layers}}
    model = from_pretrained(edited(source, tmp_path, tensors, algo_config=[rotation]))
    expected = load_file(MODELS / "quark-qwen3-moe.expected.safetensors")
    assert relative_error(logits(model, expected["tokens"]), expected["logits"]) < 0.015
    model.save_pretrained(tmp_path / "saved")
    assert torch.equal(logits(from_pretrained(tmp_path / "saved")), logits(model))


EXPERT = "model.layers.0.mlp.experts.3"
PARTS = [
    f"{name}.{part}" for name in ("gate_up_proj", "down_proj") for part in ("weight", "weight_scale", "bias")
]
REFUSALS = [
    ({"model.norm.weight": None}, {}, "no model.norm.weight"),
    ({f"{Q}.bias": None}, {}, "q_proj has no bias"),
    ({f"{Q}.weight": None}, {}, "q_proj.weight"),
    ({f"{Q}.weight_scale": None}, {}, "scales are missing"),
    ({f"{EXPERT}.down_proj.bias": None}, {}, "bias"),
    ({f"{EXPERT}.{part}": None for part in PARTS}, {}, "config.json says"),
    ({f"{Q}.weight": torch.ones(64, 64).to(torch.float8_e4m3fn)}, {}, "is FP8"),
    ({"lm_head.input_rotation": torch.eye(64)}, {}, "lm_head.input_rotation"),
    ({"model.norm.bias": torch.ones(64)}, {}, "model.norm.bias"),
    ({}, {"softmax_quant_spec": {"dtype": "fp8_e4m3"}}, "softmax_quant_spec"),
]


@pytest.mark.parametrize(("tensors", "settings", "cause"), REFUSALS, ids=[case[2] for case in REFUSALS])
def test_a_partial_or_foreign_checkpoint_is_refused_by_name(tmp_path_factory, tensors, settings, cause):
    folder = edited(MODELS / "quark-gpt-oss", tmp_path_factory.mktemp("model"), tensors, **settings)
    with pytest.raises((CheckpointError, KeyError), match=cause) as error:
        from_pretrained(folder)
    assert str(folder) in str(error.value)


def test_a_cut_or_missing_file_is_named(tmp_path):
    quantize_model(tiny_model("llama")).save_pretrained(tmp_path, max_shard_size="10KB")
    shard = min(tmp_path.glob("model-*"))
    shard.write_bytes(shard.read_bytes()[:-5])
    with pytest.raises(CheckpointError, match=shard.name):
        from_pretrained(tmp_path)
    for file in (shard, tmp_path / "config.json"):
        file.unlink()
        with pytest.raises(FileNotFoundError, match=file.name):
            from_pretrained(tmp_path)
    shutil.rmtree(tmp_path)
    with pytest.raises(FileNotFoundError, match="does not exist"):
        from_pretrained(tmp_path)


def test_wrong_models_and_options_are_refused(tmp_path):
    model = tiny_model("llama")
    model.save_pretrained(tmp_path)
    with pytest.raises(CheckpointError, match="quantize_model"):
        from_pretrained(tmp_path)
    with pytest.raises(ValueError, match="tp_plan"):
        from_pretrained(CHECKPOINTS / "quark-w4a4", tp_plan="auto")
    for options, cause in (({"quantize_a": "fp8"}, "quantize_a"), ({"skip": ["*.wo"]}, "names no layer")):
        with pytest.raises(ValueError, match=cause):
            quantize_model(model, **options)
    with pytest.raises(ValueError, match="already quantised"):
        quantize_model(quantize_model(model))
    with pytest.warns(UserWarning, match="down_proj"):
        quantize_model(tiny_model("llama", intermediate_size=48))
