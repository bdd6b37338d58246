"""From a Quark MXFP4 checkpoint to a GEMM in a graph: python examples/quickstart.py CHECKPOINT_FOLDER"""

import sys
from pathlib import Path

import torch

import mxfp4_tuned
from mxfp4_tuned.torch import Linear

device = "cuda" if torch.cuda.is_available() else "cpu"
layer = Linear.from_safetensors(sys.argv[1], "model.layers.0.mlp.down_proj", device=device)
x = torch.randn(16, layer.in_features, dtype=torch.bfloat16, device=device)

mxfp4_tuned.record_misses(device)
y = layer(x)
if device == "cuda":
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = layer(x)
    graph.replay()

print(mxfp4_tuned.explain(x, layer.weights))
Path("misses.csv").write_text(mxfp4_tuned.miss_report(device))  # for `make tune SHAPES=misses.csv`
