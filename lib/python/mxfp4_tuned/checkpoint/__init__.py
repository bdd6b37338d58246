"""Reads MXFP4 checkpoints as Quark, compressed-tensors, transformers and DeepSeek write them.

    layer = Checkpoint("my-model").linear("model.layers.0.mlp.down_proj")

A setting or a tensor that changes a layer's maths is either returned with the layer or refused by name.
"""

from ._experts import ExpertWeights
from ._hub import local_folder
from ._layer import Activations, LinearWeights, Transforms
from ._problems import Problem
from ._reader import Checkpoint
from ._settings import CheckpointError

__all__ = [
    "Activations",
    "Checkpoint",
    "CheckpointError",
    "ExpertWeights",
    "LinearWeights",
    "Problem",
    "Transforms",
    "local_folder",
]
