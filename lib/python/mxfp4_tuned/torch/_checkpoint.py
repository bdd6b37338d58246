"""Reads a layer of a Quark MXFP4 checkpoint."""

import os
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor


def _read_tensors(path: Path, names: set[str]) -> dict[str, Tensor]:
    from safetensors import safe_open  # noqa: PLC0415 (needed for this alone)

    files = sorted(path.glob("*.safetensors")) if path.is_dir() else [path]
    if not files:
        raise FileNotFoundError(f"{path} holds no .safetensors file")
    tensors: dict[str, Tensor] = {}
    for file in files:
        with safe_open(file, framework="pt") as shard:
            for name in names.intersection(shard.keys()):
                if name in tensors:
                    raise ValueError(f"{name} is in more than one file of {path}; name the one to read")
                tensors[name] = shard.get_tensor(name)
    return tensors


def read_layers(path: str | os.PathLike[str], layers: Sequence[str]) -> tuple[Tensor, Tensor, Tensor | None]:
    """The codes, scales and bias of the layers, joined along N."""
    names = {f"{layer}.{part}" for layer in layers for part in ("weight", "weight_scale", "bias")}
    tensors = _read_tensors(Path(path), names)
    for layer in layers:
        if f"{layer}.weight" not in tensors:
            raise KeyError(f"{path} has no {layer}.weight")
        if f"{layer}.weight_scale" not in tensors:
            raise KeyError(f"{path} has no {layer}.weight_scale: that layer is not quantised")
    codes = [tensors[f"{layer}.weight"] for layer in layers]
    if len({part.shape[1:] for part in codes}) != 1:
        raise ValueError(
            f"layers {list(layers)} cannot be joined: their shapes are {[c.shape for c in codes]}"
        )
    scales = [tensors[f"{layer}.weight_scale"] for layer in layers]
    if not any(f"{layer}.bias" in tensors for layer in layers):
        return torch.cat(codes), torch.cat(scales), None
    zeros = [torch.zeros(len(part), dtype=torch.bfloat16, device="cpu") for part in codes]
    biases = [tensors.get(f"{layer}.bias", zero) for layer, zero in zip(layers, zeros, strict=True)]
    return torch.cat(codes), torch.cat(scales), torch.cat(biases)
