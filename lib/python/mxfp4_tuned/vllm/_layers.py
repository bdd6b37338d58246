"""Matches vLLM's layers with the checkpoint's, and chooses each one's method."""

import re
from typing import Any

from vllm import envs
from vllm.config import get_current_vllm_config
from vllm.logger import init_logger
from vllm.model_executor.layers.fused_moe.routed_experts import RoutedExperts
from vllm.model_executor.layers.linear import LinearBase, UnquantizedLinearMethod

from ..checkpoint import Checkpoint, CheckpointError, local_folder
from . import METHOD
from ._completeness import require_whole_checkpoints
from ._experts import ExpertsMethod
from ._linear import LinearMethod

_OPTIONS = ("quantize_a", "scale_rule", "batch_invariant", "overlap_previous")
_LOAD_FORMATS = ("auto", "hf", "safetensors", "fastsafetensors")
_LOADED_BY_VLLM = "weight|weight_packed|weight_scale|bias"
_logger = init_logger(f"vllm.{METHOD}")


def _user_options(config: Any) -> dict[str, Any]:
    options = (
        dict(config.additional_config.get(METHOD, {})) if isinstance(config.additional_config, dict) else {}
    )
    if unknown := sorted(set(options) - set(_OPTIONS)):
        raise ValueError(f"--additional-config has {METHOD}.{unknown[0]}; expected {', '.join(_OPTIONS)}")
    return {"batch_invariant": bool(envs.VLLM_BATCH_INVARIANT)} | options


class Layers:
    def __init__(self, model: str, revision: str | None) -> None:
        config = get_current_vllm_config()
        if (load_format := config.load_config.load_format) not in _LOAD_FORMATS:
            raise ValueError(
                f"{METHOD} reads safetensors files, and does not support --load-format {load_format}"
            )
        self._options = _user_options(config)
        folder = local_folder(model, revision=revision, cache_dir=config.load_config.download_dir)
        checkpoint = self._checkpoint = Checkpoint(folder)
        self._check()
        require_whole_checkpoints()
        # From vLLM's name of each layer to the checkpoint's.
        self._names = {name: name for name in (*checkpoint.linear_layers, *checkpoint.expert_layers)}
        self.read_by_us = [r"shared_input_rotation_\d+$"]
        """Patterns of the tensors that vLLM's loader must leave alone."""
        counts = len(checkpoint.linear_layers), len(checkpoint.expert_layers)
        _logger.info("mxfp4-tuned serves %d linear layers and %d expert layers", *counts)

    def _check(self) -> None:
        checkpoint, path = self._checkpoint, self._checkpoint.tensors.path
        checkpoint.tensors.check()
        if checkpoint.unapplied:
            raise CheckpointError(f"{checkpoint.unapplied[0]}; {METHOD} does not apply that setting")
        if not checkpoint.linear_layers and not checkpoint.expert_layers:
            raise CheckpointError(
                f"{path} has no MXFP4 layer; mxfp4_tuned.transformers.quantize_model() makes them"
            )
        for name in checkpoint.float_layers:
            if "embed" not in name and not checkpoint.transforms(name)[0].empty:
                raise CheckpointError(
                    f"{path}: {name} is rotated but not quantised, which {METHOD} does not support"
                )

    def rename(self, mapper: Any) -> None:
        def rename_one(name: str) -> str:
            mapped = mapper.apply_list([f"{name}.weight"])
            return str(mapped[0]).rpartition(".")[0] if mapped else name

        self._names |= {rename_one(name): stored for name, stored in self._names.items()}

    def method_for(self, layer: Any, prefix: str, fused: dict[str, list[str]]) -> Any:
        parent, _, last = prefix.rpartition(".")
        if isinstance(layer, RoutedExperts) and prefix in self._names:
            self._claim(self._names[prefix], "")
            return ExpertsMethod(layer.moe_config, self._checkpoint, self._names[prefix], self._options)
        if not isinstance(layer, LinearBase):
            if prefix in self._names:
                raise CheckpointError(
                    f"{self._names[prefix]} is quantised, but is a {type(layer).__name__} in vLLM"
                )
            return None
        parts = (
            [prefix] if prefix in self._names else [f"{parent}.{part}" for part in fused.get(last, [last])]
        )
        names = [self._names[part] for part in parts if part in self._names]
        if not names:
            return UnquantizedLinearMethod()
        if len(names) < len(parts):
            raise CheckpointError(f"vLLM joins {', '.join(parts)}, but only some of them are quantised")
        for name in names:
            self._claim(name, rf"(?!(?:{_LOADED_BY_VLLM})$)")
        return LinearMethod(self._checkpoint, names, self._options)

    def _claim(self, stored: str, parts: str) -> None:
        spellings = "|".join(re.escape(name) for name, source in self._names.items() if source == stored)
        self.read_by_us.append(rf"^(?:{spellings})\.{parts}")
