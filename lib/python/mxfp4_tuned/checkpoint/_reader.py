"""Reads layers: their tensors, and the settings that say how to run them."""

import os
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from .._operand import BLOCK
from ._dialects import dialect_of, read_config
from ._files import TensorFiles
from ._layer import LayerTensors, LinearWeights, Transforms
from ._settings import CheckpointError

_CODE_NAMES = ("weight_packed", "weight")
_SCALE_NAMES = ("weight_scale", "scale", "weight_scale_inv")
_CODE_DTYPES, _SCALE_DTYPES = ("U8", "I8", "F4"), ("U8", "F8_E8M0")


def _first_of(layer: LayerTensors, parts: Sequence[str]) -> str | None:
    return next((part for part in parts if part in layer), None)


def _quantized_parts(layer: LayerTensors) -> tuple[str, str]:
    """The names of the layer's codes and scales."""
    codes, scales = _first_of(layer, _CODE_NAMES), _first_of(layer, _SCALE_NAMES)
    path = layer.files.path
    if codes is None:
        if f"{layer.name}_blocks" in layer.files:
            raise layer.error("holds the weights of many experts, not those of one linear layer")
        raise KeyError(f"{path} has no {layer.name}.weight")
    dtype = layer.header(codes)[0]
    if dtype.startswith("F8"):
        raise layer.error(f"is FP8 ({dtype}), not MXFP4; gemm() multiplies FP8 operands")
    if scales is None:
        reason = "its scales are missing" if dtype in _CODE_DTYPES else "that layer is not quantised"
        raise KeyError(f"{path} has no {layer.name}.weight_scale: {reason}")
    return codes, scales


def _take_mxfp4(layer: LayerTensors, codes_part: str, scales_part: str) -> tuple[Tensor, Tensor]:
    for part, dtypes in ((codes_part, _CODE_DTYPES), (scales_part, _SCALE_DTYPES)):
        if (dtype := layer.header(part)[0]) not in dtypes:
            raise layer.error(f"is not MXFP4: its {part} is {dtype}; expected {' or '.join(dtypes)}")
    codes, scales = layer.take(codes_part).view(torch.uint8), layer.take(scales_part).view(torch.uint8)
    if codes.dim() == scales.dim() + 1 and codes.shape[-1] == BLOCK // 2:
        codes = codes.flatten(-2)
    if scales.dim() < 2 or codes.shape != (*scales.shape[:-1], scales.shape[-1] * BLOCK // 2):
        raise layer.error(
            f"is not MXFP4: its {codes_part} has shape {tuple(codes.shape)} and its {scales_part} "
            f"{tuple(scales.shape)}; expected [N, K/2] and [N, K/32]"
        )
    return codes, scales


def _take_bias(layer: LayerTensors, part: str, shape: Sequence[int]) -> Tensor | None:
    if part not in layer:
        return None
    bias = layer.take(part)
    if bias.shape != tuple(shape) or not bias.is_floating_point():
        found = f"{bias.dtype} {tuple(bias.shape)}"
        raise layer.error(f"has a {part} of {found}; expected floats of shape {tuple(shape)}")
    return bias.to(torch.float32, copy=True)


def _fuse(names: Sequence[str], layers: Sequence[LinearWeights]) -> LinearWeights:
    first = layers[0]
    for name, layer in zip(names, layers, strict=True):
        if layer.codes.shape[1] != first.codes.shape[1]:
            difference = f"K is {2 * first.codes.shape[1]} and {2 * layer.codes.shape[1]}"
        elif layer.activations != first.activations:
            difference = f"their activations are {tuple(first.activations)} and {tuple(layer.activations)}"
        elif not layer.transforms.same_as(first.transforms):
            difference = "their rotations differ"
        else:
            continue
        raise CheckpointError(f"{names[0]} and {name} cannot be joined: {difference}")
    biases = [
        torch.zeros(len(part.codes), device="cpu") if part.bias is None else part.bias for part in layers
    ]
    return first._replace(
        codes=torch.cat([layer.codes for layer in layers]),
        scales=torch.cat([layer.scales for layer in layers]),
        bias=torch.cat(biases).float() if any(layer.bias is not None for layer in layers) else None,
    )


class Checkpoint:
    """A model's folder, or one safetensors file, with the config.json and the shard index that lie there.

    Tensors are read on demand, to host memory.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.tensors = TensorFiles(Path(path))
        self.config = read_config(self.tensors.folder)
        self._dialect = dialect_of(self.config)

    @property
    def unapplied(self) -> tuple[str, ...]:
        """Settings that act outside the layers, such as a quantised KV cache. A loader of whole models must
        apply or refuse each."""
        return self._dialect.unapplied

    def is_quantized(self, name: str) -> bool:
        layer = LayerTensors(self.tensors, name)
        return bool(_first_of(layer, _CODE_NAMES) and _first_of(layer, _SCALE_NAMES))

    def transforms(self, name: str) -> Transforms:
        """Those of a linear layer that is not quantised, which a checkpoint may rotate all the same."""
        layer = LayerTensors(self.tensors, name)
        n, k = layer.header("weight")[1]
        layer.skip("weight", "bias")
        return self._take_transforms(layer, n, k)

    def linear(self, names: str | Sequence[str]) -> LinearWeights:
        """One MXFP4 layer; or several joined along N, as q, k and v are."""
        if isinstance(names, str):
            return self._linear(names)
        if not names:
            raise ValueError("the list of layers is empty")
        return _fuse(names, [self._linear(name) for name in names])

    def _linear(self, name: str) -> LinearWeights:
        layer = LayerTensors(self.tensors, name)
        parts = _quantized_parts(layer)
        activations = self._dialect.activations(layer)
        codes, scales = _take_mxfp4(layer, *parts)
        if codes.dim() != 2:
            raise layer.error(f"has weights of shape {tuple(codes.shape)}; expected [N, K/2]")
        n, k = len(codes), 2 * codes.shape[1]
        bias = _take_bias(layer, "bias", (n,))
        return LinearWeights(codes, scales, bias, activations, self._take_transforms(layer, n, k))

    def _take_transforms(self, layer: LayerTensors, n: int, k: int) -> Transforms:
        """The last step of reading a layer: no tensor may be left after it."""
        gain, input_matrix, output_matrix = transforms = self._dialect.transforms(layer, n, k)
        layer.refuse_untaken()
        if gain is not None and gain.shape != (k,):
            raise layer.error(f"has an input_prescale of shape {tuple(gain.shape)}; expected ({k},)")
        for matrix, features in ((input_matrix, k), (output_matrix, n)):
            if matrix is not None and features % len(matrix):
                raise layer.error(f"has a rotation of size {len(matrix)}, which does not divide {features}")
        return transforms
