"""Tells the writers apart, and holds those that have few settings."""

from pathlib import Path

from ._compressed_tensors import CompressedTensors
from ._layer import Activations, Dialect, LayerTensors, Transforms
from ._quark import Quark, stored_transforms
from ._settings import Settings


class GptOss(Dialect):
    def __init__(self, config: Settings) -> None:
        config.refuse_unknown("quant_method modules_to_not_convert dequantize")


class DeepSeek(Dialect):
    """An FP8 checkpoint, whose routed experts may be FP4. Each tensor's dtype tells which it is."""

    def __init__(self, config: Settings) -> None:
        config.refuse_unknown(
            "quant_method fmt scale_fmt weight_block_size activation_scheme expert_dtype dequantize"
            " modules_to_not_convert modules_to_convert ignored_layers"
        )
        config.require(fmt=("e4m3", None), scale_fmt=("ue8m0", "float", None))
        config.require(activation_scheme=("dynamic", "static", None), expert_dtype=("fp4", "fp8", None))

    def activations(self, layer: LayerTensors) -> Activations:
        layer.skip("activation_scale")  # serves only a quantiser that is not ours
        return Activations("fp8")


class Unstated(Dialect):
    """Tensors without a quantization_config. Under Quark's names they get Quark's default scheme, W4A4."""

    def activations(self, layer: LayerTensors) -> Activations:
        return Activations("mxfp4" if "weight" in layer and "weight_scale" in layer else "bf16")

    def transforms(self, layer: LayerTensors, n: int, k: int) -> Transforms:
        if "input_rotation" in layer:
            trained = layer.header("input_rotation")[0] != "I8"
            return stored_transforms(layer, None, trained, "input_prescale" in layer)
        if any("shared_input_rotation_" in name for name in layer.files.names):
            raise layer.error("may use a shared_input_rotation, and only config.json can tell")
        return Transforms()


_DIALECTS = {"quark": Quark, "compressed-tensors": CompressedTensors, "mxfp4": GptOss, "fp8": DeepSeek}


def read_config(folder: Path) -> Settings:
    file = folder / "config.json"
    return Settings.read(file) if file.exists() or file.is_symlink() else Settings({}, file)


def dialect_of(model: Settings) -> Dialect:
    for parent in (model, model.section("text_config")):
        for key in ("quantization_config", "compression_config"):
            if config := parent.section(key):
                config.require(quant_method=tuple(_DIALECTS))
                dialect: Dialect = _DIALECTS[config["quant_method"]](config)
                return dialect
    return Unstated()
