"""The settings of compressed-tensors, which llm-compressor writes, as of version 0.21."""

import math
import re
from collections.abc import Iterable

import torch
from torch import Tensor

from ._layer import Activations, Dialect, LayerTensors, Transforms
from ._settings import CheckpointError, Settings

_FORMAT = "mxfp4-pack-quantized"
_CLASSES = ("Linear", "Module")
_FOLDED_LOCATIONS = ("weight_input", "weight_output")
_ATTENTION_LOCATIONS = ("q_attn", "k_cache")
# A group may be a preset's name with a list of targets. These are the MXFP4 presets' activations.
_PRESETS = {"MXFP4A16": "bf16", "MXFP4": "mxfp4", "MXFP4XFP8": "fp8"}


def _best_target(name: str, targets: Iterable[str]) -> str | None:
    """The layer's own name comes first, then the patterns in alphabetical order, then its class."""
    targets = sorted(targets)
    if name in targets:
        return name
    for target in targets:
        try:
            if target.startswith("re:") and re.match(target[3:], name):
                return target
        except re.error as error:
            raise CheckpointError(f"the target {target!r} is not a valid pattern: {error}") from error
    return next((target for target in targets if target in _CLASSES), None)


def _applies_to(use: Settings, name: str) -> bool:
    return bool(_best_target(name, use.names("targets"))) and not _best_target(name, use.names("ignore"))


def _check_arguments(arguments: Settings) -> None:
    arguments.refuse_unknown(
        "num_bits type symmetric group_size strategy block_structure dynamic actorder scale_dtype zp_dtype"
        " observer observer_kwargs"
    )


def _require_mxfp4(arguments: Settings) -> None:
    arguments.require(num_bits=(4,), type=("float",), group_size=(32,), strategy=("group", None))
    arguments.require(symmetric=(True, None), scale_dtype=("torch.uint8", None), block_structure=(None,))
    # Ordering by `group` would give each column its own group index.
    arguments.require(actorder=(None, False, "weight", "static"))
    _check_arguments(arguments)


def _input_format(arguments: Settings, layer: LayerTensors) -> Activations:
    if not arguments:
        return Activations("bf16")
    kind = (arguments["type"] or "int", arguments["num_bits"] or 8)
    if kind == ("float", 4):
        _require_mxfp4(arguments)
        arguments.require(dynamic=(True,))
        return Activations("mxfp4")
    _check_arguments(arguments)
    layer.skip("input_scale", "input_zero_point")  # they serve only a quantiser that is not ours
    if kind == ("float", 8):
        is_mx = (arguments["scale_dtype"], arguments["group_size"]) == ("torch.uint8", 32)
        return Activations("mxfp8" if is_mx and arguments["dynamic"] else "fp8")
    return Activations(f"{kind[0]}{kind[1]}")


def _compose(matrices: list[Tensor]) -> Tensor | None:
    """One matrix that does what these do in turn."""
    if len(matrices) < 2:
        return matrices[0] if matrices else None
    size = math.lcm(*map(len, matrices))
    product: Tensor = torch.linalg.multi_dot([torch.block_diag(*[m] * (size // len(m))) for m in matrices])
    return product


class _TransformGroup:
    def __init__(self, name: str, scheme: Settings) -> None:
        scheme.refuse_unknown("type apply randomize requires_grad head_dim precision")
        self.name, self.scheme, self.uses = name, scheme, scheme.sections("apply")
        for use in self.uses:
            use.refuse_unknown("targets ignore location inverse")
            use.require(location=("input", "output", *_FOLDED_LOCATIONS, *_ATTENTION_LOCATIONS))

    def matrix(self, layer: LayerTensors, use: Settings, features: int) -> Tensor:
        scheme, size = self.scheme, self.scheme["head_dim"] or features
        scheme.require(type=("hadamard", "random-hadamard", "random-matrix"))
        module = f"{self.name}_{use['location']}"
        weight = self._stored(layer, use, "weight", (size, size))
        weight = layer.check_matrix(weight, module, size, orthogonal=False)
        if scheme["type"] == "random-matrix":  # stored as it is applied, an inverse too
            return weight
        if scheme["randomize"]:
            order = self._stored(layer, use, "perm", (size,))
            if order.is_floating_point() or sorted(order.tolist()) != list(range(size)):
                raise layer.error(f"has a rotation whose {module}.perm is not a permutation")
            weight = weight[order][:, order]
        weight = (weight.T.contiguous() if use["inverse"] else weight) / math.sqrt(size)
        return layer.check_matrix(weight, module, size, orthogonal=not scheme["requires_grad"])

    def _stored(self, layer: LayerTensors, use: Settings, part: str, shape: tuple[int, ...]) -> Tensor:
        """The layers of a group share one tensor for each size, and it is saved under only one of them."""
        own, files = f"{self.name}_{use['location']}.{part}", layer.files
        if own in layer:
            return layer.take(own)
        shared = []
        for other in self.uses:
            if self.scheme["type"] != "random-matrix" or bool(other["inverse"]) == bool(use["inverse"]):
                ending = f".{self.name}_{other['location']}.{part}"
                is_linear = other["location"] not in _ATTENTION_LOCATIONS
                shared += [
                    files.read(name)
                    for name in files.names
                    if name.endswith(ending)
                    and (not is_linear or _applies_to(other, name.removesuffix(ending)))
                    and files.header(name)[1] == shape
                ]
        if not shared or not all(torch.equal(shared[0], tensor) for tensor in shared):
            raise layer.error(
                f"has an online rotation, but no {own}, and no one tensor that its group shares"
            )
        return shared[0]


class CompressedTensors(Dialect):
    def __init__(self, config: Settings) -> None:
        config.refuse_unknown(
            "quant_method version format config_groups ignore quantization_status global_compression_ratio"
            " kv_cache_scheme transform_config"
        )
        config.require(quantization_status=("compressed", None))
        self._config = config
        self._groups = config.section("config_groups")
        self._group_of = {target: name for name in self._groups.values for target in self._targets(name)}
        transforms = config.section("transform_config")
        transforms.refuse_unknown("config_groups")
        self._transforms = [
            _TransformGroup(*item) for item in transforms.named_sections("config_groups").items()
        ]
        uses = [use for group in self._transforms for use in group.uses]
        self.unapplied = (
            *([config.describe("kv_cache_scheme")] if config["kv_cache_scheme"] else []),
            *(use.describe("location") for use in uses if use["location"] in _ATTENTION_LOCATIONS),
        )

    def _targets(self, group: str) -> list[str]:
        is_preset = isinstance(self._groups[group], list)
        return self._groups.names(group) if is_preset else self._groups.section(group).names("targets")

    def activations(self, layer: LayerTensors) -> Activations:
        target = _best_target(layer.name, self._group_of)
        if target is None or _best_target(layer.name, self._config.names("ignore")):
            raise layer.error("has quantised tensors, though `ignore` names it or no group's `targets` do")
        if "weight_shape" in layer:
            n, half_k = layer.header("weight_packed")[1]
            if layer.take("weight_shape").tolist() != [n, 2 * half_k]:
                raise layer.error("has a weight_shape other than that of its weight_packed")
        name = self._group_of[target]
        if isinstance(self._groups[name], list):
            self._config.require(format=(_FORMAT,))
            if name.upper() not in _PRESETS:
                raise self._groups.refuse(name, f"only the presets {', '.join(_PRESETS)} are supported")
            return Activations(_PRESETS[name.upper()])
        group = self._groups.section(name)
        group.refuse_unknown("targets format weights input_activations")
        _require_mxfp4(group.section("weights"))
        self._config.require(format=(_FORMAT, "mixed-precision") if group["format"] else (_FORMAT,))
        group.require(format=(_FORMAT, None))
        return _input_format(group.section("input_activations"), layer)

    def transforms(self, layer: LayerTensors, n: int, k: int) -> Transforms:
        def matrices(location: str, features: int) -> list[Tensor]:
            return [
                group.matrix(layer, use, features)
                for group in self._transforms
                for use in group.uses
                if use["location"] == location and _applies_to(use, layer.name)
            ]

        # The writer puts each new input hook in front of the earlier ones.
        return Transforms(None, _compose(matrices("input", k)[::-1]), _compose(matrices("output", n)))
