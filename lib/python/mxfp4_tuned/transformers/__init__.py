"""Whole transformers models on these kernels.

model = mxfp4_tuned.transformers.from_pretrained("openai/gpt-oss-20b", device="cuda")
"""

from ._loading import from_pretrained
from ._quantizing import quantize_model

__all__ = ["from_pretrained", "quantize_model"]
