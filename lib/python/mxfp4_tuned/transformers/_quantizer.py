"""The quantiser that transformers asks, as it loads, compiles and saves a model of ours."""

from typing import Any

from transformers.quantizers.auto import register_quantization_config, register_quantizer
from transformers.quantizers.base import HfQuantizer
from transformers.utils.quantization_config import QuantizationConfigMixin

from ._layers import LayerLoader
from ._names import keep_only_renamings
from ._saving import checkpoint_tensors, quantization_settings

METHOD = "mxfp4_tuned"


@register_quantization_config(METHOD)
class Config(QuantizationConfigMixin):
    """`source` is for LayerLoader. `settings` are those of the checkpoint that would be saved."""

    def __init__(self, quant_method: Any = METHOD, source: dict[str, Any] | None = None) -> None:
        self.quant_method, self.source = quant_method, source
        self.settings: dict[str, Any] = {"quant_method": METHOD}

    def to_dict(self) -> dict[str, Any]:
        return self.settings


@register_quantizer(METHOD)
class Quantizer(HfQuantizer):
    quantization_config: Config
    _loader: LayerLoader

    def _process_model_before_weight_loading(self, model: Any, **options: Any) -> None:
        if self.quantization_config.source is None:
            raise ValueError("load this model with mxfp4_tuned.transformers.from_pretrained()")
        self._loader = LayerLoader(model, **self.quantization_config.source)
        self.pre_quantized = False  # what is left for transformers is floats, which it should cast

    def _process_model_after_weight_loading(self, model: Any, **options: Any) -> None:
        self._loader.load()
        del self._loader
        self.attach(model)

    def attach(self, model: Any) -> None:
        model.hf_quantizer, model.config.quantization_config = self, self.quantization_config
        model.is_quantized, model.quantization_method = True, METHOD
        keep_only_renamings(model)

    def get_state_dict_and_metadata(self, model: Any) -> tuple[Any, dict[str, str]]:
        if getattr(model, "_hf_peft_config_loaded", False):  # only the adapters are saved
            return None, {}
        self.quantization_config.settings = quantization_settings(model)
        return checkpoint_tensors(model), {}

    def is_serializable(self, *_: Any) -> bool:
        return True

    @property
    def is_compileable(self) -> bool:
        return True

    @property
    def is_trainable(self) -> bool:
        """Adapters are, over the frozen weights."""
        return True
