"""Seeded two-layer models, whose weights MXFP4 holds exactly."""

import json

import torch
import transformers
from safetensors.torch import load_file, save_file

import mxfp4_tuned as mx

TOKENS = torch.arange(3, 15)[None]
# Where logits are compared across kernels: else a near tie sends a token to another expert.
ALL_EXPERTS = {"num_experts_per_tok": 4}
_COMMON = {
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "vocab_size": 64,
    "max_position_embeddings": 128,
    "initializer_range": 0.1,
    "pad_token_id": 0,
}
_EXPERTS = {"num_local_experts": 4, "num_experts_per_tok": 2}
_DEEPSEEK = {
    "n_routed_experts": 4,
    "num_experts_per_tok": 2,
    "moe_intermediate_size": 64,
    "n_group": 1,
    "topk_group": 1,
    "topk_method": "noaux_tc",
}
ARCHITECTURES = {
    "llama": ("llama", {"attention_bias": True, "tie_word_embeddings": True}),
    "gpt-oss": ("gpt_oss", _EXPERTS | {"head_dim": 32, "intermediate_size": 96}),
    "granite": ("granitemoe", _EXPERTS),
    "mixtral": ("mixtral", _EXPERTS),
    "gelu experts": ("mixtral", _EXPERTS | {"hidden_act": "gelu"}),
    "qwen3": ("qwen3_moe", {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 64}),
    "deepseek": (
        "deepseek_v3",
        _DEEPSEEK | {"first_k_dense_replace": 0, "q_lora_rank": 32, "kv_lora_rank": 32},
    ),
}


def tiny_model(architecture, **settings):
    model_type, own = ARCHITECTURES[architecture]
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(model_type, **_COMMON | own | settings)
    model = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).eval()
    for name, weight in model.named_parameters():
        matrix = weight.data.mT if model_type == "gpt_oss" and weight.dim() == 3 else weight.data
        if name.endswith("bias"):
            matrix.normal_(std=0.1)
        elif matrix.dim() > 1 and matrix.shape[-1] % 32 == 0:
            matrix.copy_(mx.dequantize(mx.quantize(matrix.bfloat16().contiguous())))
    return model


@torch.no_grad()
def logits(model, tokens=TOKENS):
    return model(tokens.to(model.device)).logits.cpu()


def save_gpt_oss(folder, **settings):
    """As OpenAI released it: stacked experts in MXFP4, and all else in bf16. Returns the float model."""
    model = tiny_model("gpt-oss", **settings)
    model.save_pretrained(folder)
    tensors = load_file(folder / "model.safetensors")
    for name in [name for name, tensor in tensors.items() if tensor.dim() == 3]:
        codes, scales = mx.quantize(tensors.pop(name).mT.contiguous())[:2]
        tensors |= {f"{name}_blocks": codes.unflatten(-1, (-1, 16)), f"{name}_scales": scales}
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    kept = ["model.layers.*.self_attn", "model.layers.*.mlp.router", "model.embed_tokens", "lm_head"]
    stated = {"quantization_config": {"quant_method": "mxfp4", "modules_to_not_convert": kept}}
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | stated))
    return model
