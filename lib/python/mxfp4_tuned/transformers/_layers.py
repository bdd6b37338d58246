"""Loads a model's MXFP4 layers through the checkpoint reader, while transformers loads all else."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import nn
from transformers.utils.logging import tqdm

from ..checkpoint import Checkpoint, CheckpointError, Transforms
from ..torch import Experts, Linear
from ._experts import SeparateExperts, dense_weights, gate_of, is_gated_experts
from ._names import ModuleFinder
from ._rotated import add_transforms

_RESERVED = "reserved_for_mxfp4"
_BYTES_PER_WEIGHT = 17 / 32


class _Placeholder(nn.Module):
    """Has a buffer of a layer's size, so that a device map counts it, and shows the device that it gets."""

    def __init__(self, original: nn.Module) -> None:
        super().__init__()
        size = int(sum(weight.numel() for weight in original.parameters()) * _BYTES_PER_WEIGHT)
        self.register_buffer(_RESERVED, torch.empty(size, dtype=torch.uint8, device="meta"))
        # Some models initialise their children's weights.
        self.weight, self.bias = (
            torch.empty(getattr(original, "weight", torch.empty(0)).shape, device="meta"),
            None,
        )


class LayerLoader:
    """Made before transformers loads the model, it takes the MXFP4 layers out. load() then puts them in."""

    def __init__(self, model: Any, path: str, device: str | None, options: dict[str, Any]) -> None:
        self._model, self._checkpoint, self._device = model, Checkpoint(path), device
        self._options = options
        self._finder = ModuleFinder(model)
        self._makers: dict[str, Callable[..., nn.Module]] = {}
        self._rotated: list[tuple[Any, Transforms]] = []
        for layer in self._checkpoint.expert_layers:
            self._plan_experts(layer)
        for layer in self._checkpoint.linear_layers:
            self._plan_linear(layer)
        if not self._makers:
            raise CheckpointError(
                f"{path} has no MXFP4 layer of a {type(model).__name__}; quantize_model() makes them"
            )
        self._plan_rotated_floats()
        self._ignore("_keys_to_ignore_on_load_missing", rf"\.{_RESERVED}$")
        ours = "|".join(map(re.escape, self._makers))
        self._ignore(
            "_keys_to_ignore_on_load_unexpected", rf"(?:^|\.)(?:{ours})\.|shared_input_rotation_\d+$"
        )

    def _ignore(self, attribute: str, pattern: str) -> None:
        patterns = getattr(self._model, attribute) or set()
        setattr(self._model, attribute, type(patterns)([*patterns, pattern]))

    def _reserve(self, name: str, make: Callable[..., nn.Module]) -> None:
        original = self._model.get_submodule(name)
        self._makers[name] = partial(make, original, dtype=next(original.parameters()).dtype, **self._options)
        self._model.set_submodule(name, _Placeholder(original))

    def _error(self, layer: str, message: str) -> CheckpointError:
        return CheckpointError(f"{self._checkpoint.tensors.path}: {layer} {message}")

    def _plan_linear(self, layer: str) -> None:
        if (name := self._finder.linear(layer)) is None:
            return  # transformers reports it, unless the architecture is known to leave it out
        if type(module := self._model.get_submodule(name)) is not nn.Linear:
            raise self._error(layer, f"is quantised, but is a {type(module).__name__}, not a plain Linear")
        self._checkpoint.activations(layer)  # refuses other formats before anything is loaded
        self._reserve(name, partial(self._linear, layer))

    def _linear(self, layer: str, original: Any, **options: Any) -> Linear:
        linear = Linear.from_safetensors(self._checkpoint, layer, **options)
        if linear.weight.shape != original.weight.shape:
            raise self._error(
                layer, f"is {tuple(linear.weight.shape)}, but config.json says {tuple(original.weight.shape)}"
            )
        if linear.bias is None and original.bias is not None:
            raise self._error(layer, "has no bias, though config.json gives it one")
        return linear

    def _plan_experts(self, layer: str) -> None:
        stored = self._checkpoint.expert_layer(layer)
        first = f"{layer}.gate_up_proj" if stored.stacked else stored.linear_names(0)[0]
        if (name := self._finder.experts(layer, first)) is None:
            return
        module = self._model.get_submodule(name)
        if isinstance(module, nn.ModuleList) and not stored.stacked:  # as a model's own code may have them
            for expert in range(stored.count):
                for linear in stored.linear_names(expert):
                    self._plan_linear(linear)
            return
        if not is_gated_experts(module):
            raise self._error(layer, f"is a {type(module).__name__}, which is not a layer of gated experts")
        sizes, expected = (
            (stored.count, stored.hidden, stored.intermediate),
            tuple(dense_weights(module)[1].shape),
        )
        if sizes != expected:
            raise self._error(layer, f"has E, H, I = {sizes}, but config.json says {expected}")
        self._reserve(name, partial(self._experts, layer))

    def _experts(self, layer: str, original: Any, **options: Any) -> nn.Module:
        stored, gate = self._checkpoint.expert_layer(layer), gate_of(original)
        if gate and stored.fits_one_kernel():
            experts = Experts.from_safetensors(self._checkpoint, layer, gate=gate, **options)
            if original.has_bias and experts.down_bias is None:
                raise self._error(layer, "has no biases, though its architecture does")
            return experts
        if stored.stacked:
            raise self._error(layer, "has a gate that is not supported")
        read = partial(Linear.from_safetensors, self._checkpoint, **options)
        layers = [
            dict(zip(stored.spelling, map(read, stored.linear_names(e)), strict=True))
            for e in range(stored.count)
        ]
        return SeparateExperts(original, layers)

    def _plan_rotated_floats(self) -> None:
        for layer in self._checkpoint.float_layers:
            if (name := self._finder.linear(layer, quantized=False)) is None:
                continue
            if isinstance(module := self._model.get_submodule(name), nn.Embedding):
                continue
            transforms, parts = self._checkpoint.transforms(layer)
            if transforms.empty:
                continue
            # A router was a Linear to some writers and not to others: only a tensor of its own tells.
            if not isinstance(module, nn.Linear) and not parts:
                raise self._error(layer, f"may be rotated, but is a {type(module).__name__}")
            self._rotated.append((module, transforms))
            for part in parts:
                self._ignore("_keys_to_ignore_on_load_unexpected", re.escape(f"{name}.{part}") + "$")

    def load(self) -> None:
        places = set(map(str, getattr(self._model, "hf_device_map", {}).values()))
        if "disk" in places or ("cpu" in places and len(places) > 1):
            raise ValueError("the device map offloads layers, which MXFP4 ones do not support")
        for name, make in tqdm(self._makers.items(), desc="Loading MXFP4 layers"):
            device = self._device or self._model.get_submodule(name).get_buffer(_RESERVED).device
            self._model.set_submodule(name, nn.Identity())  # frees the reserved memory first
            self._model.set_submodule(name, make(device=device).eval())
        for module, transforms in self._rotated:
            add_transforms(module, transforms, module.weight.device)
