"""The gate of a model's experts, from its config.json."""

from .._gate import Gate, complete_gate
from ._settings import Settings

_CONSTANTS = ("swiglu_limit", "swiglu_alpha", "activation_situ_beta", "activation_situ_linear_beta")


def gate_of(model: Settings) -> Gate:
    text = model.section("text_config") or model
    for key, value in text.values.items():
        if ("swiglu" in key or "situ_" in key) and key not in _CONSTANTS and value is not None:
            raise text.refuse(key, "that setting is not supported; pass the gate yourself")
    limit, alpha, beta, linear_beta = (text[key] for key in _CONSTANTS)
    activation = text["hidden_act"]
    # gpt-oss says "silu", and so does MiniMax-M3 once transformers has saved it.
    if text["model_type"] == "gpt_oss" or activation == "swigluoai" or (activation == "silu" and alpha):
        return complete_gate(Gate("gpt-oss", limit, alpha))
    if activation == "situ" and beta and linear_beta:
        return complete_gate(Gate("situ", beta, up_limit=linear_beta))
    if activation in ("silu", "swish"):
        return complete_gate(Gate("clamped", limit) if limit else "silu")
    raise text.refuse("hidden_act", "that states no supported gate; pass the gate yourself")
