"""Reads one linear layer: its tensors, and the settings that say how to run them."""

from collections.abc import Sequence

import torch
from torch import Tensor

from .._operand import BLOCK
from ._layer import Activations, Dialect, LayerTensors, LinearWeights, Transforms
from ._settings import CheckpointError

CODE_NAMES = ("weight_packed", "weight")
_SCALE_NAMES = ("weight_scale", "scale", "weight_scale_inv")
_CODE_DTYPES, _SCALE_DTYPES = ("U8", "I8", "F4"), ("U8", "F8_E8M0")


def first_of(layer: LayerTensors, parts: Sequence[str]) -> str | None:
    return next((part for part in parts if part in layer), None)


def quantized_parts(layer: LayerTensors) -> tuple[str, str]:
    """The names of the layer's codes and scales."""
    codes, scales = first_of(layer, CODE_NAMES), first_of(layer, _SCALE_NAMES)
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


def take_mxfp4(layer: LayerTensors, codes_part: str, scales_part: str) -> tuple[Tensor, Tensor]:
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


def take_bias(layer: LayerTensors, part: str, shape: Sequence[int]) -> Tensor | None:
    if part not in layer:
        return None
    bias = layer.take(part)
    if bias.shape != tuple(shape) or not bias.is_floating_point():
        found = f"{bias.dtype} {tuple(bias.shape)}"
        raise layer.error(f"has a {part} of {found}; expected floats of shape {tuple(shape)}")
    return bias.to(torch.float32, copy=True)


def require_alike(names: Sequence[str], settings: Sequence[tuple[Activations, Transforms]]) -> None:
    """Layers can be joined only if they treat their input alike."""
    for name, (activations, transforms) in zip(names, settings, strict=True):
        if activations != settings[0][0]:
            difference = f"their activations are {tuple(settings[0][0])} and {tuple(activations)}"
        elif not transforms.same_as(settings[0][1]):
            difference = "their rotations differ"
        else:
            continue
        raise CheckpointError(f"{names[0]} and {name} cannot be joined: {difference}")


def fuse(names: Sequence[str], layers: Sequence[LinearWeights]) -> LinearWeights:
    first = layers[0]
    require_alike(names, [(layer.activations, layer.transforms) for layer in layers])
    if len(sizes := {2 * layer.codes.shape[1] for layer in layers}) > 1:
        raise CheckpointError(
            f"{', '.join(names)} cannot be joined: K is {' and '.join(map(str, sorted(sizes)))}"
        )
    biases = [
        torch.zeros(len(part.codes), device="cpu") if part.bias is None else part.bias for part in layers
    ]
    return first._replace(
        codes=torch.cat([layer.codes for layer in layers]),
        scales=torch.cat([layer.scales for layer in layers]),
        bias=torch.cat(biases).float() if any(layer.bias is not None for layer in layers) else None,
    )


def read_linear(layer: LayerTensors, dialect: Dialect) -> LinearWeights:
    parts = quantized_parts(layer)
    activations = dialect.activations(layer)
    codes, scales = take_mxfp4(layer, *parts)
    if codes.dim() != 2:
        raise layer.error(f"has weights of shape {tuple(codes.shape)}; expected [N, K/2]")
    n, k = len(codes), 2 * codes.shape[1]
    bias = take_bias(layer, "bias", (n,))
    transforms = take_transforms(layer, dialect, n, k)
    layer.refuse_untaken()
    return LinearWeights(codes, scales, bias, activations, transforms)


def read_settings(layer: LayerTensors, dialect: Dialect) -> tuple[Activations, Transforms]:
    """As read_linear(), for a caller that loads the weights and the bias by other means."""
    layer.skip(*quantized_parts(layer), "bias")
    settings = dialect.activations(layer), take_transforms(layer, dialect, *linear_size(layer))
    layer.refuse_untaken()
    return settings


def linear_size(layer: LayerTensors) -> tuple[int, int]:
    """N and K, from the header."""
    part = quantized_parts(layer)[1]
    if len(shape := layer.header(part)[1]) != 2:
        raise layer.error(f"has a {part} of shape {shape}; expected [N, K/32]")
    return shape[0], shape[1] * BLOCK


def take_transforms(layer: LayerTensors, dialect: Dialect, n: int, k: int) -> Transforms:
    gain, input_matrix, output_matrix = transforms = dialect.transforms(layer, n, k)
    if gain is not None and gain.shape != (k,):
        raise layer.error(f"has an input_prescale of shape {tuple(gain.shape)}; expected ({k},)")
    for matrix, features in ((input_matrix, k), (output_matrix, n)):
        if matrix is not None and features % len(matrix):
            raise layer.error(f"has a rotation of size {len(matrix)}, which does not divide {features}")
    return transforms
