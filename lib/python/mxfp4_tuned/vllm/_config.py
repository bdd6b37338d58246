"""What vLLM asks of a quantisation method. Only the checkpoint reader interprets the checkpoint."""

import re
from typing import Any

import torch
from vllm.model_executor.layers.quantization.base_config import QuantizationConfig

from . import METHOD


class Config(QuantizationConfig):
    """Every vLLM process imports this, so the rest is imported only once the plugin is chosen."""

    def __init__(self) -> None:
        super().__init__()
        self._model, self._revision = "", None
        self._mappers: list[Any] = []
        self._layers: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_layers": None}  # it holds open files

    @classmethod
    def get_name(cls) -> str:
        return METHOD

    @classmethod
    def get_supported_act_dtypes(cls) -> list[torch.dtype]:
        return [torch.bfloat16, torch.float16, torch.float32]

    @classmethod
    def get_min_capability(cls) -> int:
        return 0  # the library checks the device itself

    @staticmethod
    def get_config_filenames() -> list[str]:
        return []

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "Config":
        return cls()

    @classmethod
    def override_quantization_method(
        cls, hf_quant_cfg: Any, user_quant: str | None, hf_config: Any = None
    ) -> str | None:
        return METHOD if user_quant == METHOD else None

    def maybe_update_config(self, model_name: str, hf_config: Any = None, revision: Any = None) -> None:
        self._model, self._revision = model_name, revision

    def apply_vllm_mapper(self, hf_to_vllm_mapper: Any) -> None:
        self._mappers.append(hf_to_vllm_mapper)
        if self._layers:
            self._layers.rename(hf_to_vllm_mapper)

    def get_quant_method(self, layer: torch.nn.Module, prefix: str) -> Any:
        if self._layers is None:
            from ._layers import Layers

            self._layers = Layers(self._model, self._revision)
            for mapper in self._mappers:
                self._layers.rename(mapper)
        return self._layers.method_for(layer, prefix, self.packed_modules_mapping)

    def get_checkpoint_weight_mapper(self) -> Any:
        """Keeps vLLM's loader away from the tensors that the reader gives to our layers."""
        from vllm.model_executor.models.utils import WeightsMapper

        patterns = self._layers.read_by_us if self._layers else []
        return WeightsMapper(orig_to_new_regex={re.compile("|".join(patterns)): None} if patterns else {})
