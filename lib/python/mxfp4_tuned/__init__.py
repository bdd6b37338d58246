"""MXFP4 and block-scaled matrix products and expert layers, with kernels tuned for each shape.

    weights = mxfp4_tuned.pack_weights(codes, scales)
    c = mxfp4_tuned.gemm(a, weights)

It takes NumPy arrays and PyTorch tensors. mxfp4_tuned.torch adds what torch.compile and models need.
"""

from ._dequantize import dequantize
from ._experts import PackedExperts, pack_experts, unpack_expert
from ._explanation import Explanation
from ._fused import Quantized, gate_quantize, norm_quantize
from ._gate import Gate
from ._gemm import explain, gemm
from ._installation import version as _version
from ._library import Error, libraries, miss_report, record_misses, use_library
from ._moe import explain_moe, moe
from ._operand import Layout, Operand, Precision, ScaleRule
from ._quantize import quantize
from ._weights import pack_gguf, pack_weights, unpack_gguf, unpack_weights

__version__ = _version()

__all__ = [
    "Error",
    "Explanation",
    "Gate",
    "Layout",
    "Operand",
    "PackedExperts",
    "Precision",
    "Quantized",
    "ScaleRule",
    "dequantize",
    "explain",
    "explain_moe",
    "gate_quantize",
    "gemm",
    "libraries",
    "miss_report",
    "moe",
    "norm_quantize",
    "pack_experts",
    "pack_gguf",
    "pack_weights",
    "quantize",
    "record_misses",
    "unpack_expert",
    "unpack_gguf",
    "unpack_weights",
    "use_library",
]
