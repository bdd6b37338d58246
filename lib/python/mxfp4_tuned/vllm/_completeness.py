"""Makes vLLM's loader refuse a checkpoint that lacks a float tensor.

vLLM tracks what it has loaded only in models that are not quantised, and counts a parameter that it joins
from several tensors as loaded after the first. It offers a quantisation method no hook for either.
"""

import functools
import itertools
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor
from vllm.model_executor.layers.fused_moe.routed_experts import RoutedExperts
from vllm.model_executor.layers.linear import LinearBase, UnquantizedLinearMethod
from vllm.model_executor.model_loader.default_loader import DefaultModelLoader

from ..checkpoint import CheckpointError
from . import METHOD


def _linear_parts(name: str, layer: Any, fused: dict[str, list[str]]) -> Iterator[tuple[str, Tensor]]:
    parent, _, last = name.rpartition(".")
    sizes, parts = getattr(layer, "output_partition_sizes", []), fused.get(last, [])
    if len(sizes) < 2:
        return
    for kind, parameter in layer.named_parameters(recurse=False):
        for index, row in enumerate(itertools.accumulate(sizes[:-1], initial=0)):
            part = f"{parent}.{parts[index]}" if len(parts) == len(sizes) else f"part {index} of {name}"
            yield f"{part}.{kind}", parameter.data[row : row + 1, ...]


def _expert_parts(name: str, layer: Any) -> Iterator[tuple[str, Tensor]]:
    for expert, (gate_up, down) in enumerate(zip(layer.w13_weight.data, layer.w2_weight.data, strict=True)):
        for part, rows in zip(("gate", "up", "down"), (*gate_up.chunk(2), down), strict=True):
            yield f"the {part} weights of this rank's expert {expert} in {name}", rows


def _first_values(model: Any) -> dict[str, Tensor]:
    """A view of the first value of each float tensor that vLLM joins with others. It is never padding."""
    parts: list[tuple[str, Tensor]] = []
    for name, layer in model.named_modules():
        if isinstance(layer, LinearBase) and isinstance(layer.quant_method, UnquantizedLinearMethod):
            parts += _linear_parts(name, layer, getattr(model, "packed_modules_mapping", {}))
        elif isinstance(layer, RoutedExperts) and hasattr(layer, "w13_weight"):
            parts += _expert_parts(name, layer)
    return {name: rows[(0,) * rows.dim()] for name, rows in parts if rows.numel() and not rows.is_meta}


@functools.cache
def require_whole_checkpoints() -> None:
    load_weights = DefaultModelLoader.load_weights

    @functools.wraps(load_weights)
    def load_all_weights(loader: Any, model: Any, model_config: Any) -> None:
        # A draft model borrows tensors from its target, which also verifies all that it proposes.
        if model_config.quantization != METHOD or model_config.runner_type == "draft":
            load_weights(loader, model, model_config)
            return
        if loader.enable_weights_track is None:
            loader.enable_weights_track = True
        for value in _first_values(model).values():
            value.fill_(torch.nan)
        load_weights(loader, model, model_config)
        for name, value in _first_values(model).items():
            if value.isnan():
                raise CheckpointError(f"{model_config.model} lacks {name}, or has NaN there")

    DefaultModelLoader.load_weights = load_all_weights
