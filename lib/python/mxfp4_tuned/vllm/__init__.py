"""The vLLM plugin, which vLLM finds through its entry point. It does nothing until it is chosen:

vllm serve MODEL --quantization mxfp4_tuned
"""

from typing import Any

METHOD = "mxfp4_tuned"
_OLDEST, _NEWEST = (0, 32), (0, 36)


def _refusal(reason: str) -> type:
    """vLLM only logs a plugin's errors, so this stands in, and raises once the plugin is chosen."""
    from vllm.model_executor.layers.quantization.base_config import QuantizationConfig

    def override(_config: Any, user_quant: str | None, *_: Any, **__: Any) -> None:
        if user_quant == METHOD:
            raise RuntimeError(reason)

    def refuse(*_: Any, **__: Any) -> None:
        raise RuntimeError(reason)

    methods = dict.fromkeys(QuantizationConfig.__abstractmethods__, refuse)
    return type("Refusal", (QuantizationConfig,), methods | {"override_quantization_method": override})


def register() -> None:
    import vllm
    from vllm.model_executor.layers.quantization import register_quantization_config

    if _OLDEST <= tuple(vllm.__version_tuple__[:2]) <= _NEWEST:
        from ._config import Config

        register_quantization_config(METHOD)(Config)
    else:
        known = " to ".join(f"{major}.{minor}" for major, minor in (_OLDEST, _NEWEST))
        reason = f"mxfp4-tuned works with vLLM {known}, and this is {vllm.__version__}"
        register_quantization_config(METHOD)(_refusal(reason))
