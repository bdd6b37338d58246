"""Random MXFP4 weights, and the MX formats in plain PyTorch, written apart from the library's kernels."""

from typing import NamedTuple

import torch
from graphs import DEVICE

import mxfp4_tuned

FP4_VALUES = [0, 0.5, 1, 1.5, 2, 3, 4, 6]
# What each scale rule adds to the bf16 bits of a block's largest magnitude (docs/numerics.md).
FP4_ADDENDS = {"even": 0x20, "floor": 0}
FP8_ADDENDS = {"even": 0x1F, "floor": 0}


class Weights(NamedTuple):
    """As a checkpoint holds them: bytes [..., N, K/2] and [..., N, K/32]."""

    codes: torch.Tensor
    scales: torch.Tensor

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + self.scales.nbytes


def random_weights(n: int, k: int) -> Weights:
    """Rounded normal values that keep a product near 1. As after training, rows differ in size."""
    gains = torch.exp2(0.5 * torch.randn(n, 1, device=DEVICE)) / k**0.5
    plain = mxfp4_tuned.quantize(torch.randn(n, k, device=DEVICE, dtype=torch.bfloat16).mul_(gains))
    return Weights(plain.values, plain.scales)


def dequantized(codes: torch.Tensor, scales: torch.Tensor) -> torch.Tensor:
    values = torch.tensor(FP4_VALUES + [-value for value in FP4_VALUES], device=DEVICE, dtype=torch.float64)
    elements = values[torch.stack((codes & 15, codes >> 4), -1).int()].view(*scales.shape, 32)
    return elements.mul_(torch.exp2(scales.double() - 127)[..., None]).flatten(1)


def rounded(a: torch.Tensor, format_name: str | None, rule: str = "even") -> torch.Tensor:
    """The float64 values that "mxfp4" or "mxfp8" holds of bf16 rows of ordinary size; None leaves them."""
    if format_name is None:
        return a.double()
    blocks = a.view(len(a), -1, 32)
    addend, top_exponent = (FP4_ADDENDS[rule], 2) if format_name == "mxfp4" else (FP8_ADDENDS[rule], 8)
    exponent = ((blocks.abs().amax(-1, True).view(torch.int16) + addend) >> 7) - 127 - top_exponent
    scale = torch.exp2(exponent.double())
    x = blocks.double() / scale
    if format_name == "mxfp8":
        return (x.clamp(-448, 448).to(torch.float8_e4m3fn).double() * scale).flatten(1)
    spacing = 0.5 + 0.5 * (x.abs() >= 2) + 1.0 * (x.abs() >= 4)
    return (((x / spacing).round() * spacing).clamp(-6, 6) * scale).flatten(1)
