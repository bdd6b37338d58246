"""Operators that trace under torch.compile, and a Linear module. They are for inference: no gradients."""

from ._aiter import gemm_a4w4
from ._linear import Linear
from ._ops import gemm, quantize

__all__ = ["Linear", "gemm", "gemm_a4w4", "quantize"]
