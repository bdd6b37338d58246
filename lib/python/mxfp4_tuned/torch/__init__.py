"""Operators that trace under torch.compile, and modules with frozen MXFP4 weights."""

from ._aiter import gemm_a4w4
from ._linear import Linear
from ._ops import dequantize, gemm, quantize

__all__ = ["Linear", "dequantize", "gemm", "gemm_a4w4", "quantize"]
