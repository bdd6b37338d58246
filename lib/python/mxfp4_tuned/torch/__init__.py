"""Operators that trace under torch.compile, and modules with frozen MXFP4 weights."""

from ._aiter import act_mul_and_mxfp4_quant, fused_rms_mxfp4_quant, gemm_a4w4
from ._experts import Experts
from ._fused_ops import gate_quantize, norm_quantize
from ._linear import Linear
from ._moe_op import moe
from ._ops import dequantize, gemm, quantize

__all__ = [
    "Experts",
    "Linear",
    "act_mul_and_mxfp4_quant",
    "dequantize",
    "fused_rms_mxfp4_quant",
    "gate_quantize",
    "gemm",
    "gemm_a4w4",
    "moe",
    "norm_quantize",
    "quantize",
]
