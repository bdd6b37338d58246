"""A linear layer with MXFP4 weights."""

import os
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._abi import SCALE_RULES, enum_value
from .._operand import BLOCK, CODE_TILE_ROWS, Operand, ScaleRule, packed_scale_shape, round_up
from .._weights import check_packed, pack_weights
from ..checkpoint import Checkpoint, Transforms
from ._module import FLOAT_DTYPES, NAN_SCALE, PackedModule, output_dtype, quantizer_for
from ._ops import dequantize, gemm, quantize
from ._read_only import ReadOnlyTensor, refuse_write
from ._rotation import factor, rotate

# The optional buffers of a rotated layer, and how many dimensions each has.
_TRANSFORMS = {"input_gain": 1, "input_matrix": 2, "input_outer_matrix": 2, "output_matrix": 2}
# The names of a layer's codes and scales in the checkpoints whose states load.
_PLAIN_NAMES = (("weight", "weight_scale"), ("weight_packed", "weight_scale"))


def _forward(
    x: Tensor,
    weights: tuple[Tensor, Tensor, int],
    bias: Tensor | None,
    transforms: tuple[Tensor | None, ...],
    options: dict[str, Any],
) -> Tensor:
    codes, scales, n = weights
    gain, input_matrix, input_outer_matrix, output_matrix = transforms
    dtype = output_dtype(x)
    if x.is_nested or x.layout != torch.strided:
        raise TypeError("the input is a nested or sparse tensor; expected a dense one")
    if not torch._C._get_tracing_state() and (x.dim() == 0 or x.shape[-1] != 2 * codes.shape[1]):
        raise ValueError(f"the input has shape {tuple(x.shape)}, but in_features is {2 * codes.shape[1]}")
    if gain is not None:
        x = x * gain.to(x.dtype)
    if input_matrix is not None:
        x = rotate(x, input_matrix, input_outer_matrix)
    if bias is not None and bias.dtype != torch.float32:
        bias = bias.float()
    y = gemm(x.bfloat16(), Operand(codes, scales, layout="packed", rows=n), bias, out_dtype=dtype, **options)
    return y if output_matrix is None else rotate(y, output_matrix)


torch.fx.wrap("_forward")  # it branches on the input's dtype, which symbolic tracing cannot follow


class Linear(PackedModule):
    """Stands in for torch.nn.Linear, with frozen weights. Until they are loaded, its outputs are NaN.

    `scale_rule` and `keep_a` that are left out follow the checkpoint or the state that is loaded. Without
    either they are "even" and False.
    """

    DENSE_NAME = "weight"
    packed_weight: Tensor
    packed_scale: Tensor
    bias: Tensor | None
    input_gain: Tensor | None
    input_matrix: Tensor | None
    input_outer_matrix: Tensor | None
    output_matrix: Tensor | None

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
        *,
        scale_rule: ScaleRule | None = None,
        keep_a: bool | None = None,
        batch_invariant: bool = False,
        overlap_previous: bool = False,
    ) -> None:
        super().__init__()
        if in_features < 1 or in_features % BLOCK or out_features < 1:
            raise ValueError(
                f"in_features is {in_features} and out_features {out_features}; "
                "both must be positive, and in_features a multiple of 32"
            )
        if dtype not in (None, *FLOAT_DTYPES):
            raise TypeError(f"dtype is {dtype}; expected bfloat16, float16 or float32")
        self.in_features, self.out_features, self.dtype = in_features, out_features, dtype or torch.bfloat16
        self.scale_rule: ScaleRule = scale_rule or "even"
        enum_value("scale_rule", self.scale_rule, SCALE_RULES)
        self.keep_a = bool(keep_a)
        self._chosen = {
            name for name, value in (("scale_rule", scale_rule), ("keep_a", keep_a)) if value is not None
        }
        self.batch_invariant, self.overlap_previous = batch_invariant, overlap_previous
        code_shape = (round_up(out_features, CODE_TILE_ROWS), in_features // 2)
        scale_shape = packed_scale_shape(out_features, in_features)
        self.register_buffer("packed_weight", torch.zeros(code_shape, dtype=torch.uint8, device=device))
        self.register_buffer("packed_scale", self.packed_weight.new_full(scale_shape, NAN_SCALE))
        # fp32 holds a checkpoint's bias of any type exactly.
        self.register_buffer(
            "bias", torch.zeros(out_features, dtype=torch.float32, device=device) if bias else None
        )
        for name in _TRANSFORMS:
            self.register_buffer(name, None)

    def forward(self, input: Tensor) -> Tensor:
        transforms = (self.input_gain, self.input_matrix, self.input_outer_matrix, self.output_matrix)
        options = {
            "scale_rule": self.scale_rule,
            "keep_a": self.keep_a,
            "batch_invariant": self.batch_invariant,
            "overlap_previous": self.overlap_previous,
        }
        weights = (self.packed_weight, self.packed_scale, self.out_features)
        return _forward(input, weights, self.bias, transforms, options)

    @property
    def weights(self) -> Operand:
        """The packed weights, for gemm(), explain() and unpack_weights(). They leave out any rotation."""
        return Operand(self.packed_weight, self.packed_scale, layout="packed", rows=self.out_features)

    @property
    def weight(self) -> Tensor:
        """dequantize(), computed only when its values are read. It cannot be written."""
        if torch.compiler.is_compiling():  # the compiler drops it if only its dtype or shape is used
            return self.dequantize()
        like = torch.empty(self.out_features, self.in_features, dtype=self.dtype, device="meta")
        return ReadOnlyTensor(like, self.packed_weight.device, self.dequantize)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "weight":
            refuse_write()
        super().__setattr__(name, value)

    def dequantize(self, dtype: torch.dtype | None = None) -> Tensor:
        """The [out_features, in_features] weight of the equal nn.Linear, any input rotation folded in."""
        if self.output_matrix is not None:
            raise RuntimeError("this layer's output rotation also turns its bias, so no weight stands for it")
        if self.input_gain is None and self.input_matrix is None:
            return dequantize(self.weights, dtype=dtype or self.dtype)
        weight = dequantize(self.weights, dtype=torch.float32)
        if self.input_matrix is not None:
            outer = self.input_outer_matrix
            weight = rotate(weight, self.input_matrix.T, None if outer is None else outer.T)
        return (weight if self.input_gain is None else weight * self.input_gain).to(dtype or self.dtype)

    @classmethod
    def from_weights(cls, weights: Operand, bias: Tensor | None = None, **options: Any) -> "Linear":
        """From packed weights, which it shares unless `device` moves them. Options are the constructor's."""
        checked = check_packed(weights)
        device = options.pop("device", None)
        device = getattr(weights.values, "device", "cpu") if device is None else device
        layer = cls(checked.k, checked.rows, bias is not None, "meta", **options)
        codes, scales = (torch.as_tensor(part, device=device).view(torch.uint8) for part in weights[:2])
        layer.packed_weight = codes[: len(layer.packed_weight)]
        layer.packed_scale = scales[: len(layer.packed_scale)]
        if bias is not None:
            if bias.shape != (checked.rows,):
                raise ValueError(f"bias has shape {tuple(bias.shape)}; expected ({checked.rows},)")
            layer.bias = bias.detach().to(device, torch.float32)
        layer._prepare_buffers()
        return layer

    @classmethod
    def from_safetensors(
        cls, path: str | os.PathLike[str] | Checkpoint, layer: str | Sequence[str], **options: Any
    ) -> "Linear":
        """From a checkpoint's folder or file, in the precision, scale rule and rotation that it states.

        Several layers are fused along N, as q, k and v are.
        """
        stored = (path if isinstance(path, Checkpoint) else Checkpoint(path)).linear(layer)
        linear = cls.from_weights(pack_weights(stored.codes, stored.scales), stored.bias, **options)
        if "keep_a" not in linear._chosen:
            linear.keep_a = quantizer_for(stored.activations, layer) is None
        if "scale_rule" not in linear._chosen:
            linear.scale_rule = stored.activations.scale_rule
        linear._set_transforms(stored.transforms)
        return linear

    @classmethod
    def from_linear(cls, linear: torch.nn.Linear, **options: Any) -> "Linear":
        """Quantises a layer's weights, after rounding them to bf16."""
        if not isinstance(linear, torch.nn.Linear):  # others, such as GPT-2's Conv1D, transpose their weight
            raise TypeError(f"linear is a {type(linear).__name__}; expected a torch.nn.Linear")
        weight = linear.weight.detach()
        if weight.dtype not in (*FLOAT_DTYPES, torch.float64):
            raise TypeError(f"linear.weight has dtype {weight.dtype}: that layer is already quantised")
        options.setdefault("dtype", weight.dtype if weight.dtype in FLOAT_DTYPES else torch.float32)
        if weight.is_meta:
            layer = cls(
                weight.shape[1], weight.shape[0], linear.bias is not None, **{"device": "meta", **options}
            )
        else:
            plain = quantize(weight.bfloat16(), scale_rule=options.get("scale_rule") or "even")
            layer = cls.from_weights(pack_weights(plain.values, plain.scales), linear.bias, **options)
        return layer.train(linear.training)

    def extra_repr(self) -> str:
        names = ("in_features", "out_features", "scale_rule", "keep_a", "batch_invariant", "overlap_previous")
        fields = [*(f"{name}={getattr(self, name)}" for name in names), f"bias={self.bias is not None}"]
        return ", ".join(fields + [name for name in _TRANSFORMS if getattr(self, name) is not None])

    def _set_transforms(self, transforms: Transforms) -> None:
        gain, input_matrix, output_matrix = transforms
        factors = (None, None) if input_matrix is None else factor(input_matrix)
        for name, tensor in zip(_TRANSFORMS, (gain, *factors, output_matrix), strict=True):
            setattr(self, name, None if tensor is None else tensor.to(self.packed_weight.device))

    def _settings(self) -> list[int]:
        sizes = [0 if (tensor := getattr(self, name)) is None else len(tensor) for name in _TRANSFORMS]
        activation_bits = 16 if self.keep_a else 4
        return [self.out_features, self.in_features, activation_bits, SCALE_RULES[self.scale_rule], *sizes]

    def _restore(self, settings: list[int]) -> None:
        n, k, activation_bits, rule, *sizes = settings
        if (n, k) != (self.out_features, self.in_features):
            raise ValueError(
                f"the saved layer is {n} x {k}, but this one {self.out_features} x {self.in_features}"
            )
        rules = {number: name for name, number in SCALE_RULES.items()}
        if activation_bits not in (4, 16) or rule not in rules or not all(0 <= s <= max(n, k) for s in sizes):
            raise ValueError(f"{settings} is damaged, or from a later release")
        saved = {"keep_a": activation_bits == 16, "scale_rule": rules[rule]}
        for name in self._chosen:
            if saved[name] != getattr(self, name):
                raise ValueError(
                    f"the saved layer has {name}={saved[name]}, but this one {getattr(self, name)}"
                )
        for name, value in saved.items():
            setattr(self, name, value)
        for (name, dimensions), size in zip(_TRANSFORMS.items(), sizes, strict=True):
            if size != (0 if (current := getattr(self, name)) is None else len(current)):
                unloaded = self.packed_weight.new_full((size,) * dimensions, torch.nan, dtype=torch.float32)
                setattr(self, name, unloaded if size else None)

    def _pack_state(self, state: dict[str, Any], prefix: str) -> None:
        for codes, scales in _PLAIN_NAMES:
            if prefix + codes in state and prefix + scales in state:
                weights = pack_weights(state.pop(prefix + codes), state.pop(prefix + scales))
                # Padding would hide a difference of a few rows from PyTorch's own check.
                if weights.rows != self.out_features:
                    raise ValueError(f"{prefix}{codes} has {weights.rows} rows; expected {self.out_features}")
                state[prefix + "packed_weight"], state[prefix + "packed_scale"] = weights[:2]
        # A transform can come before the settings, when a state is loaded shard by shard.
        for name in _TRANSFORMS:
            if prefix + name in state and prefix + "settings" not in state and getattr(self, name) is None:
                setattr(
                    self, name, self.packed_weight.new_empty(state[prefix + name].shape, dtype=torch.float32)
                )
