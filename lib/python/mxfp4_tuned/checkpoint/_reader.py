"""A checkpoint's layers, by name."""

import functools
import os
from collections.abc import Sequence
from pathlib import Path

from .._gate import Gate
from .._operand import Precision
from ._dialects import dialect_of, read_config
from ._experts import EXPERT_NAME, ExpertLayer, ExpertWeights
from ._files import TensorFiles
from ._gates import gate_of
from ._layer import Activations, LayerTensors, LinearWeights, Transforms
from ._linear import (
    CODE_NAMES,
    first_of,
    fuse,
    linear_size,
    quantized_parts,
    read_linear,
    read_settings,
    require_alike,
    take_transforms,
)
from ._problems import Problem, dense_problems, expert_problems

_FLOAT_DTYPES = ("BF16", "F16", "F32", "F64")


class Checkpoint:
    """A model's folder, or one safetensors file, with the config.json and the shard index that lie there.

    Tensors are read on demand, to host memory.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.tensors = TensorFiles(Path(path))
        self.config = read_config(self.tensors.folder)
        self._text_config = self.config.section("text_config") or self.config
        self._dialect = dialect_of(self.config)

    @property
    def unapplied(self) -> tuple[str, ...]:
        """Settings that act outside the layers, such as a quantised KV cache. A loader of whole models must
        apply or refuse each."""
        return self._dialect.unapplied

    def is_quantized(self, name: str) -> bool:
        """Whether a linear layer's weights are in any format but plain floats."""
        layer = LayerTensors(self.tensors, name)
        codes = first_of(layer, CODE_NAMES)
        return codes is not None and ("weight_scale" in layer or layer.header(codes)[0] not in _FLOAT_DTYPES)

    def is_fp8(self, name: str) -> bool:
        return f"{name}.weight" in self.tensors and self.tensors.header(f"{name}.weight")[0].startswith("F8")

    @functools.cached_property
    def expert_layers(self) -> list[str]:
        """The names of the expert layers that are quantised."""
        layers: dict[str, None] = {}
        for match in filter(None, map(EXPERT_NAME.match, self.tensors.names)):
            is_new = match["layer"] not in layers
            if is_new and (match["number"] is None or self.is_quantized(match.string.rpartition(".")[0])):
                layers[match["layer"]] = None
        return list(layers)

    @functools.cached_property
    def linear_layers(self) -> list[str]:
        """The names of the linear layers that are quantised, outside the experts."""
        split = (name.rpartition(".") for name in self.tensors.names if not EXPERT_NAME.match(name))
        return [layer for layer, _, part in split if part in CODE_NAMES and self.is_quantized(layer)]

    @functools.cached_property
    def float_layers(self) -> list[str]:
        """The names of the float matrices outside the experts, embeddings included."""
        names = (
            name for name in self.tensors.names if name.endswith(".weight") and not EXPERT_NAME.match(name)
        )
        matrices = (name.removesuffix(".weight") for name in names if len(self.tensors.header(name)[1]) == 2)
        return [name for name in matrices if not self.is_quantized(name)]

    def linear_settings(self, names: Sequence[str]) -> tuple[Activations, Transforms]:
        """What linear() gives beside the weights and the bias, which it does not read."""
        settings = [read_settings(LayerTensors(self.tensors, name), self._dialect) for name in names]
        require_alike(names, settings)
        return settings[0]

    def activations(self, name: str) -> Activations:
        """Those of an MXFP4 linear layer, without reading its weights."""
        layer = LayerTensors(self.tensors, name)
        quantized_parts(layer)
        return self._dialect.activations(layer)

    def transforms(self, name: str) -> tuple[Transforms, list[str]]:
        """Those of a linear layer, which a checkpoint may rotate whether it is quantised or not; and the
        parts of the layer that they were read from."""
        layer = LayerTensors(self.tensors, name)
        n, k = linear_size(layer) if self.is_quantized(name) else layer.header("weight")[1]
        return take_transforms(layer, self._dialect, n, k), layer.taken

    def linear(self, names: str | Sequence[str]) -> LinearWeights:
        """One MXFP4 layer; or several joined along N, as q, k and v are."""
        if isinstance(names, str):
            return read_linear(LayerTensors(self.tensors, names), self._dialect)
        if not names:
            raise ValueError("the list of layers is empty")
        return fuse(names, [self.linear(name) for name in names])

    def expert_layer(self, name: str) -> ExpertLayer:
        return ExpertLayer(self.tensors, self._dialect, name, self._text_config["model_type"] == "gpt_oss")

    def experts(
        self, name: str, *, tp_rank: int = 0, tp_size: int = 1, expert_map: Sequence[int] | None = None
    ) -> ExpertWeights:
        """An expert layer, such as "model.layers.0.mlp.experts"; or the part of it that one rank runs."""
        return self.expert_layer(name).read(tp_rank, tp_size, expert_map)

    def gate(self) -> Gate:
        return gate_of(self.config)

    def problems(
        self, tp: int = 1, *, expert_parallel: bool = False, quantize_a: Precision | None = None
    ) -> list[Problem]:
        """The distinct MXFP4 shapes on each of `tp` ranks, from the headers alone. Experts come first."""
        if tp < 1:
            raise ValueError(f"tp is {tp}; expected a positive number of ranks")
        found: list[Problem] = []
        for name in self.expert_layers:
            if not self.has_fp8_experts(name):
                layer = self.expert_layer(name)
                precision = quantize_a or layer.activations().precision(name)
                found += expert_problems(layer, precision, tp, expert_parallel, self._text_config)
        dense = {
            name: (
                quantize_a or self.activations(name).precision(name),
                *linear_size(LayerTensors(self.tensors, name)),
            )
            for name in self.linear_layers
            if not self.is_fp8(name)
        }
        return list(dict.fromkeys([*found, *dense_problems(dense, tp, self._text_config)]))

    def has_fp8_experts(self, name: str) -> bool:
        return any(
            self.is_fp8(tensor.rpartition(".")[0]) for tensor in self.tensors.starting_with(f"{name}.0.")
        )
