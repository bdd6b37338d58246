"""Wrote release-0.1.0.safetensors, with the package of commit 767c8b3 on PYTHONPATH: a Linear's state dict,
packed weights, and that release's outputs for an input."""

import sys

import torch
from safetensors.torch import save_file

import mxfp4_tuned
from mxfp4_tuned.torch import Linear

torch.manual_seed(0)
dense, x = torch.nn.Linear(256, 56), torch.randn(3, 256).bfloat16()
tensors = {f"state.{name}": tensor for name, tensor in Linear.from_linear(dense).state_dict().items()}
weights = mxfp4_tuned.quantize(dense.weight.detach().bfloat16(), layout="packed")
tensors |= {"values": weights.values, "scales": weights.scales, "x": x}
tensors |= {"w4a4": Linear.from_linear(dense)(x), "w4a16": Linear.from_linear(dense, keep_a=True)(x)}
save_file(tensors, sys.argv[1])
