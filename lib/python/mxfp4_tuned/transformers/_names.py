"""transformers renames some checkpoints' tensors as it loads them, and back as it saves them."""

import re
from typing import Any

from torch import nn
from transformers.conversion_mapping import get_model_conversion_mapping
from transformers.core_model_loading import WeightConverter, WeightRenaming, rename_source_key

from ..checkpoint import CheckpointError


class ModuleFinder:
    """Finds the module that a checkpoint's layer belongs to."""

    def __init__(self, model: Any) -> None:
        conversions = get_model_conversion_mapping(model)
        self._renamings = [entry for entry in conversions if isinstance(entry, WeightRenaming)]
        self._converters = [entry for entry in conversions if isinstance(entry, WeightConverter)]
        self._modules: dict[str, nn.Module] = dict(model.named_modules(remove_duplicate=False))
        self._prefix = model.base_model_prefix

    def _existing(self, *names: str) -> str | None:
        spellings = (
            s
            for name in names
            for s in (name, f"{self._prefix}.{name}", name.removeprefix(f"{self._prefix}."))
        )
        return next((name for name in spellings if name in self._modules), None)

    def linear(self, layer: str, *, quantized: bool = True) -> str | None:
        key, converted = rename_source_key(f"{layer}.weight", self._renamings, self._converters)
        if converted is None:
            return self._existing(key.rpartition(".")[0], layer)
        if layer in self._modules or not quantized:
            return self._existing(layer)
        raise CheckpointError(
            f"transformers rearranges {layer} into {key} as it loads it, which MXFP4 weights do not allow"
        )

    def experts(self, layer: str, first_linear: str) -> str | None:
        key, _ = rename_source_key(f"{first_linear}.weight", self._renamings, self._converters)
        return self._existing(re.sub(r"(.*experts)\..*", r"\1", key), layer)


def expert_spelling(model: Any) -> tuple[str, ...]:
    """What checkpoints of this architecture call an expert's linear layers."""
    if model.config.get_text_config().model_type == "gpt_oss":
        return ("gate_up_proj", "down_proj")
    patterns = (pattern for entry in get_model_conversion_mapping(model) for pattern in entry.source_patterns)
    numbered = any("experts" in pattern and "w3" in pattern for pattern in patterns)
    return ("w1", "w3", "w2") if numbered else ("gate_proj", "up_proj", "down_proj")


def stacks_experts(model: Any) -> bool:
    """Whether its checkpoints hold each expert apart, and transformers stacks them as it loads."""
    patterns = (pattern for entry in get_model_conversion_mapping(model) for pattern in entry.source_patterns)
    return any(pattern.endswith(f"experts.*.{expert_spelling(model)[0]}.weight") for pattern in patterns)


def keep_only_renamings(model: Any) -> None:
    """save_pretrained() would undo the other conversions too, such as splitting fused layers."""
    conversions = getattr(model, "_weight_conversions", None)
    if conversions is None:
        conversions = get_model_conversion_mapping(model, add_legacy=False)
    model._weight_conversions = [entry for entry in conversions if type(entry) is WeightRenaming]


def saved_names(model: Any, layer: str) -> list[str]:
    """A layer's name, and what save_pretrained() makes of it where that differs."""
    key = f"{layer}.weight"
    for renaming in reversed(model._weight_conversions):
        key, _ = renaming.reverse_transform().rename_source_key(key)
    return list(dict.fromkeys([layer, key.rpartition(".")[0]]))
