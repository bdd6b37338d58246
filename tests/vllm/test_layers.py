"""vLLM builds and loads a model in this process. None of its compiled kernels is needed for that."""

import contextlib
from unittest import mock

import pytest
import torch
import vllm
from safetensors.torch import load_file, save_file

import mxfp4_tuned.vllm
from mxfp4_tuned.checkpoint import CheckpointError
from mxfp4_tuned.torch import Experts, Linear
from mxfp4_tuned.transformers import quantize_model
from reference import DATA
from tiny_models import save_gpt_oss, tiny_model

NEEDS_TRITON = vllm.__version_tuple__ >= (0, 33)


def make_config(folder, **options):
    settings = {"quantization": "mxfp4_tuned", "skip_tokenizer_init": True, "max_model_len": 32}
    # The cpu platform of 0.36 asks for a build of Triton that PyPI lacks, for kernels that do not run here.
    with mock.patch("vllm.triton_utils.HAS_TRITON", True) if NEEDS_TRITON else contextlib.nullcontext():
        return vllm.EngineArgs(str(folder), enforce_eager=True, **settings | options).create_engine_config()


@pytest.fixture
def load(tmp_path):
    from vllm import distributed
    from vllm.config import set_current_vllm_config
    from vllm.model_executor.model_loader import get_model

    def load_model(folder, **options):
        config = make_config(folder, **options)
        stack.enter_context(set_current_vllm_config(config))
        distributed.init_distributed_environment(1, 0, f"file://{tmp_path}/rendezvous", 0, "gloo")
        distributed.ensure_model_parallel_initialized(1, 1)
        return get_model(vllm_config=config)

    # vLLM's cpu worker, which is not started here, also disables empty_cache.
    with contextlib.ExitStack() as stack, mock.patch("torch.accelerator.empty_cache"):
        yield load_model
    distributed.destroy_model_parallel()
    distributed.destroy_distributed_environment()


@pytest.mark.parametrize("name", sorted(p.name for p in (DATA / "checkpoints").iterdir() if p.is_dir()))
def test_linear_layers_give_their_writers_outputs(load, name):
    layer = load(DATA / "checkpoints" / name).model.layers[0]
    expected = load_file(DATA / "checkpoints" / f"{name}.expected.safetensors")
    for module, stored in (
        (layer.self_attn.qkv_proj, "self_attn.q_proj"),
        (layer.mlp.down_proj, "mlp.down_proj"),
    ):
        x, y = (expected[f"model.layers.0.{stored}.{part}"] for part in ("input", "output"))
        assert isinstance(module.mxfp4, Linear)
        module.return_bias = False
        actual = module(x.to(module.mxfp4.packed_weight.device))[:, :64].float().cpu()
        assert (actual - y).norm() / y.float().norm() < 1e-3


@pytest.mark.parametrize("architecture", ["released gpt-oss", "gpt-oss", "granite", "qwen3"])
def test_expert_layers_give_the_bits_that_they_do_in_transformers(load, tmp_path, architecture):
    if architecture == "released gpt-oss":
        model = quantize_model(save_gpt_oss(tmp_path))
    else:
        model = quantize_model(tiny_model(architecture), "mxfp8")
        model.save_pretrained(tmp_path)
    served = [module for module in load(tmp_path).modules() if hasattr(module, "forward_modular")]
    device = served[0].mxfp4.packed_down.device
    x, (weights, ids) = torch.randn(7, 64).bfloat16().to(device), torch.rand(7, 4).to(device).topk(2)
    ours = [module for module in model.to(device).modules() if isinstance(module, Experts)]
    for theirs, experts in zip(served, ours, strict=True):
        assert torch.equal(theirs.forward_modular(x, weights, ids.int()), experts(x, ids, weights))


def save_quantized(architecture, **options):
    return lambda folder: quantize_model(tiny_model(architecture), **options).save_pretrained(folder)


LLAMA, FLOAT_EXPERTS = save_quantized("llama"), save_quantized("mixtral", skip=["*.0.mlp.experts"])


@pytest.mark.parametrize(
    ("save", "removed", "cause"),
    [
        (LLAMA, "self_attn.k_proj.bias", "bias"),
        (LLAMA, "self_attn.k_proj.weight", "only some"),
        (LLAMA, "post_attention_layernorm.weight", "post_attention_layernorm.weight"),
        (save_gpt_oss, "self_attn.sinks", "sinks"),
        (save_gpt_oss, "mlp.router.bias", "router.bias"),
        (save_gpt_oss, "self_attn.o_proj.weight", "o_proj.weight"),
        (save_gpt_oss, "self_attn.k_proj.weight", r"k_proj.weight|qkv_proj.weight\W+k"),
        (save_gpt_oss, "self_attn.v_proj.bias", r"v_proj.bias"),
        (FLOAT_EXPERTS, "block_sparse_moe.experts.2.w3.weight", "up weights of this rank's expert 2"),
    ],
)
def test_a_partial_checkpoint_is_refused(load, tmp_path, save, removed, cause):
    save(tmp_path)
    tensors = load_file(tmp_path / "model.safetensors")
    del tensors[f"model.layers.0.{removed}"]
    save_file(tensors, tmp_path / "model.safetensors")
    with pytest.raises(ValueError, match=cause):
        load(tmp_path)


@pytest.mark.parametrize(
    "save", [LLAMA, FLOAT_EXPERTS, save_quantized("deepseek", skip=["*.shared_experts"])]
)
def test_a_whole_checkpoint_leaves_no_nan(load, tmp_path, save):
    save(tmp_path)
    assert not any(parameter.isnan().any() for parameter in load(tmp_path).parameters())


@pytest.mark.parametrize("indexed", [True, False])
def test_a_missing_shard_is_named(load, tmp_path, indexed):
    quantize_model(tiny_model("llama")).save_pretrained(tmp_path, max_shard_size="10KB")
    (shard := max(tmp_path.glob("model-*"))).unlink()
    if not indexed:
        (tmp_path / "model.safetensors.index.json").unlink()
    with pytest.raises(FileNotFoundError, match=shard.name):
        load(tmp_path)


def test_a_model_without_mxfp4_and_an_unknown_option_are_refused(load, tmp_path):
    tiny_model("llama").save_pretrained(tmp_path)
    with pytest.raises(CheckpointError, match="no MXFP4 layer"):
        load(tmp_path)
    with pytest.raises(ValueError, match="precision"):
        load(DATA / "checkpoints/quark-w4a4", additional_config={"mxfp4_tuned": {"precision": "bf16"}})


def test_an_unknown_version_is_refused_only_once_the_plugin_is_chosen(monkeypatch):
    folder = DATA / "checkpoints/quark-w4a4"
    assert make_config(folder).quant_config.get_name() == "mxfp4_tuned"
    try:
        monkeypatch.setattr(vllm, "__version_tuple__", (0, 99, 0))
        mxfp4_tuned.vllm.register()
        assert make_config(folder, quantization=None).model_config.quantization == "quark"
        with pytest.raises(RuntimeError, match="works with vLLM"):
            make_config(folder)
    finally:
        monkeypatch.undo()
        mxfp4_tuned.vllm.register()
