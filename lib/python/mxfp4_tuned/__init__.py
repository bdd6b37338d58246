"""MXFP4 and block-scaled matrix products, with kernels tuned for each shape.

    weights = mxfp4_tuned.pack_weights(codes, scales)
    c = mxfp4_tuned.gemm(a, weights)

It takes NumPy arrays and PyTorch tensors. mxfp4_tuned.torch adds what torch.compile and models need.
"""

from ._dequantize import dequantize
from ._gemm import Explanation, explain, gemm
from ._library import Error, libraries, miss_report, record_misses, use_library
from ._library import version as _version
from ._operand import Layout, Operand, ScaleRule
from ._quantize import quantize
from ._weights import pack_gguf, pack_weights, unpack_gguf, unpack_weights

__version__ = _version()

__all__ = [
    "Error",
    "Explanation",
    "Layout",
    "Operand",
    "ScaleRule",
    "dequantize",
    "explain",
    "gemm",
    "libraries",
    "miss_report",
    "pack_gguf",
    "pack_weights",
    "quantize",
    "record_misses",
    "unpack_gguf",
    "unpack_weights",
    "use_library",
]
