"""AMD Quark's settings, as of version 0.13."""

import math
import re
from fnmatch import fnmatchcase

import torch
from torch import Tensor

from ._layer import Activations, Dialect, LayerTensors, Transforms
from ._settings import Settings

# These change only the weights that were saved.
_FOLDED_ALGORITHMS = ("smooth", "autosmoothquant", "awq", "gptq", "gptaq", "qronos", "autoround")


def _check_spec(spec: Settings) -> None:
    spec.refuse_unknown(
        "dtype qscheme group_size ch_axis is_dynamic symmetric round_method scale_type scale_format"
        " scale_calculation_mode is_scale_quant observer_cls zero_point_type enable_buffer_reuse"
        " max_input_numel"
    )
    spec.require(is_scale_quant=(None, False))


def _require_mxfp4(spec: Settings, axes: tuple[int, ...]) -> None:
    spec.require(dtype=("fp4",), group_size=(32,), scale_format=("e8m0",))
    spec.require(qscheme=("per_group", None), ch_axis=(*axes, None), symmetric=(None, True))
    _check_spec(spec)


def _input_format(spec: Settings, layer: LayerTensors) -> Activations:
    if not spec:
        return Activations("bf16")
    if spec["dtype"] == "fp4":
        _require_mxfp4(spec, (-1,))
        spec.require(is_dynamic=(True, None), round_method=("half_even", None))
        spec.require(scale_calculation_mode=("even", "floor", "ceil", None))
        return Activations("mxfp4", spec["scale_calculation_mode"] or "even")
    _check_spec(spec)
    layer.skip("input_scale", "input_zero_point")  # they serve only a quantiser that is not ours
    if spec["dtype"] == "fp8_e4m3":
        is_mx = (spec["scale_format"], spec["group_size"], spec["is_dynamic"]) == ("e8m0", 32, True)
        if not is_mx:
            return Activations("fp8")
        spec.require(scale_calculation_mode=("even", "floor", "ceil", None))
        return Activations("mxfp8", spec["scale_calculation_mode"] or "even")
    return Activations("bf16" if spec["dtype"] == "bfloat16" else str(spec["dtype"]))


def _rotation_settings(config: Settings) -> Settings:
    rotations = []
    for algorithm in config.sections("algo_config"):
        algorithm.require(name=("rotation", *_FOLDED_ALGORITHMS))
        if algorithm["name"] == "rotation":
            algorithm.refuse_unknown(
                "name r1 r2 r3 r4 rotation_size random_r1 random_r2 online_r1_rotation online_config"
                " trainable train_smooth smooth_positions scaling_layers backbone model_decoder_layers"
                " v_proj o_proj self_attn mlp"
            )
            algorithm.section("online_config").refuse_unknown(
                "online_rotation_layers use_input_prescale shared_parallel shared_input_rotation"
            )
            rotations.append(algorithm)
    if len(rotations) > 1:
        raise config.refuse("algo_config", "only one rotation is supported")
    return rotations[0] if rotations else Settings({}, config.file)


def _matches_template(name: str, template: str, first: bool) -> bool:
    """A template is a layer's name with `layer_id` for its block's number, and `*` for an expert's."""
    pattern = re.escape(template).replace(r"\*", "[^.]+").replace("pre_layer_id", r"\d+")
    return bool(re.fullmatch(pattern.replace("layer_id", "0" if first else r"[1-9]\d*"), name))


def stored_transforms(layer: LayerTensors, size: int | None, trained: bool, prescaled: bool) -> Transforms:
    """A Hadamard matrix is stored as signs; a trained rotation is stored as it is applied."""
    shared = f"shared_input_rotation_{size}"
    if "input_rotation" in layer:
        matrix = layer.take("input_rotation")
    elif names := [name for name in layer.files.names if name.rpartition(".")[2] == shared]:
        matrix = layer.files.read(names[-1])
    else:
        raise layer.error(f"has an online rotation, but neither input_rotation nor {shared} is stored")
    if not trained:
        matrix = matrix.float() / math.sqrt(max(matrix.shape, default=1))
    gain: Tensor | None = None
    if prescaled:
        if "input_prescale" not in layer:
            raise layer.error("has no input_prescale, though use_input_prescale is set")
        gain = layer.take("input_prescale").to(torch.float32, copy=True)
    return Transforms(gain, layer.check_matrix(matrix, "input_rotation", size, orthogonal=True))


class Quark(Dialect):
    def __init__(self, config: Settings) -> None:
        config.refuse_unknown(
            "quant_method quant_mode version export exclude algo_config global_quant_config"
            " layer_quant_config layer_type_quant_config kv_cache_quant_config kv_cache_post_rope"
            " softmax_quant_spec"
        )
        config.require(quant_mode=("eager_mode", None))
        export = config.section("export")
        export.refuse_unknown("weight_format pack_method kv_cache_group min_kv_scale weight_merge_groups")
        # FP4 is packed in one order, whichever pack_method is named.
        export.require(weight_format=("real_quantized", None), pack_method=("reorder", "order", None))
        self._config = config
        self._by_name = config.named_sections("layer_quant_config")
        self._rotation = _rotation_settings(config)
        self._rotated_layers = set(self._rotation.section("online_config").names("online_rotation_layers"))
        excluded = config.names("exclude")
        self._excluded_names = set(excluded)
        self._excluded_globs = [pattern for pattern in excluded if set(pattern) & set("*?[")]
        outside = ((config, "kv_cache_quant_config"), (config, "softmax_quant_spec"), (self._rotation, "r3"))
        self.unapplied = tuple(settings.describe(key) for settings, key in outside if settings[key])

    def _scheme(self, name: str) -> Settings:
        if name in self._by_name:
            return self._by_name[name]
        for pattern, scheme in self._by_name.items():
            if fnmatchcase(name, pattern):
                return scheme
        by_type = self._config.named_sections("layer_type_quant_config")
        return by_type.get("Linear") or self._config.section("global_quant_config")

    def activations(self, layer: LayerTensors) -> Activations:
        if layer.name in self._excluded_names or any(
            fnmatchcase(layer.name, g) for g in self._excluded_globs
        ):
            raise layer.error("has quantised tensors, though `exclude` names it")
        cache = self._config.section("kv_cache_quant_config")
        for pattern in cache.values:
            if fnmatchcase(layer.name, pattern):
                raise cache.refuse(pattern, f"quantising the output of {layer.name} is not supported")
        scheme = self._scheme(layer.name)
        scheme.refuse_unknown("weight input_tensors target_device")
        _require_mxfp4(scheme.section("weight"), (-1, 1))
        return _input_format(scheme.section("input_tensors"), layer)

    def _is_rotated(self, name: str) -> bool:
        rotation = self._rotation
        if self._rotated_layers:
            return name in self._rotated_layers
        if rotation["r4"] and name.endswith("down_proj"):
            return True
        return bool(rotation["online_r1_rotation"]) and any(
            _matches_template(name, template, first=blocks == "first_layer")
            for blocks in ("first_layer", "middle_layers")
            for group in rotation.section("scaling_layers").sections(blocks)
            for template in group.names(
                "next_modules" if group["target_modules"] is None else "target_modules"
            )
        )

    def transforms(self, layer: LayerTensors, n: int, k: int) -> Transforms:
        if not self._is_rotated(layer.name):
            return Transforms()
        rotation = self._rotation
        prescaled = bool(rotation.section("online_config")["use_input_prescale"])
        return stored_transforms(
            layer, rotation["rotation_size"] or k, bool(rotation["trainable"]), prescaled
        )
