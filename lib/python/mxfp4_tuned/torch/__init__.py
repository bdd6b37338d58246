"""Operators that trace under torch.compile, and modules with frozen MXFP4 weights."""

from ._aiter import gemm_a4w4
from ._experts import Experts
from ._linear import Linear
from ._moe_op import moe
from ._ops import dequantize, gemm, quantize

__all__ = ["Experts", "Linear", "dequantize", "gemm", "gemm_a4w4", "moe", "quantize"]
