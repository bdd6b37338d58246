"""A linear layer with MXFP4 weights."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _library
from .._abi import SCALE_RULES
from .._gemm import bind
from .._operand import BLOCK, CODE_TILE_ROWS, Operand, Precision, ScaleRule, packed_scale_shape, round_up
from .._weights import check_packed, pack_weights
from ..checkpoint import Checkpoint, Transforms
from ._module import ACTIVATION_BITS, FLOAT_DTYPES, NAN_SCALE, PackedModule, name_of, output_dtype
from ._ops import dequantize, gemm, quantize
from ._plain_calls import is_plain, is_plain_call
from ._read_only import ReadOnlyTensor, refuse_write
from ._rotation import factor, rotate

_MAX_BOUND_CALLS = 64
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
    if bias is not None and bias.dtype not in (torch.float32, torch.bfloat16):
        bias = bias.float()
    y = gemm(x.bfloat16(), Operand(codes, scales, layout="packed", rows=n), bias, out_dtype=dtype, **options)
    return y if output_matrix is None else rotate(y, output_matrix)


torch.fx.wrap("_forward")  # it branches on the input's dtype, which symbolic tracing cannot follow


class Linear(PackedModule):
    """Stands in for torch.nn.Linear, with frozen weights. Until they are loaded, its outputs are NaN.

    `quantize_a` and `scale_rule` that are left out follow the checkpoint or the state that is loaded. Without
    either they are "mxfp4" and "even". `keep_a` chooses between "bf16" and "mxfp4".
    """

    DENSE_NAME = "weight"
    DEFAULT_PRECISION = "mxfp4"
    packed_weight: Tensor
    packed_scale: Tensor
    bias: Tensor | None
    input_gain: Tensor | None
    input_matrix: Tensor | None
    input_outer_matrix: Tensor | None
    output_matrix: Tensor | None
    _bound_calls: dict[tuple[Any, ...], Callable[[Tensor], Tensor]]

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
        quantize_a: Precision | None = None,
        batch_invariant: bool = False,
        overlap_previous: bool = False,
    ) -> None:
        if keep_a is not None and quantize_a is not None and bool(keep_a) != (quantize_a == "bf16"):
            raise ValueError(f"keep_a={keep_a} contradicts quantize_a={quantize_a!r}")
        if keep_a is not None and quantize_a is None:
            quantize_a = "bf16" if keep_a else "mxfp4"
        super().__init__(dtype, quantize_a, scale_rule)
        if in_features < 1 or in_features % BLOCK or out_features < 1:
            raise ValueError(
                f"in_features is {in_features} and out_features {out_features}; "
                "both must be positive, and in_features a multiple of 32"
            )
        self.in_features, self.out_features = in_features, out_features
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
        if not is_plain_call(input) or self._parameters:
            return self.with_bias(input, self.bias)
        # Buffers can be replaced behind a module's back, so their addresses are part of the key.
        buffers = self._buffers
        bias = buffers.get("bias")
        key = (
            input.shape,
            input.device,
            buffers["packed_weight"].data_ptr(),  # type: ignore[union-attr]
            buffers["packed_scale"].data_ptr(),  # type: ignore[union-attr]
            None if bias is None else (bias.data_ptr(), bias.dtype, bias.requires_grad),
            _library.generation,
        )
        if call := self._bound_calls.get(key):
            return call(input)
        output = self.with_bias(input, self.bias)
        if self._can_bind():
            if len(self._bound_calls) >= _MAX_BOUND_CALLS:
                self._bound_calls.clear()
            self._bound_calls[key] = bind(input, self.weights, bias, **self._options())
        return output

    def _options(self) -> dict[str, Any]:
        names = ("quantize_a", "scale_rule", "batch_invariant", "overlap_previous")
        return {name: getattr(self, name) for name in names}

    def with_bias(self, x: Tensor, bias: Tensor | None) -> Tensor:
        """The layer's operator, with `bias` in place of its own."""
        transforms = (self.input_gain, self.input_matrix, self.input_outer_matrix, self.output_matrix)
        weights = (self.packed_weight, self.packed_scale, self.out_features)
        return _forward(x, weights, bias, transforms, self._options())

    def _can_bind(self) -> bool:
        """Whether the library can take the buffers as they are, with nothing to do around it."""
        return self.bias is self._buffers.get("bias") and all(
            name not in _TRANSFORMS and is_plain(buffer) and buffer.dtype in (torch.uint8, torch.float32)
            for name, buffer in self._own_buffers()
        )

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_bound_calls": {}}

    @property
    def keep_a(self) -> bool:
        return self.quantize_a == "bf16"

    @keep_a.setter
    def keep_a(self, keep: bool) -> None:
        self.quantize_a = "bf16" if keep else "mxfp4"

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
        self.__dict__["_bound_calls"] = {}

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
        linear.follow(stored.activations, layer)
        linear.set_transforms(stored.transforms)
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
        names = ("in_features", "out_features", *self._options())
        fields = [*(f"{name}={getattr(self, name)}" for name in names), f"bias={self.bias is not None}"]
        return ", ".join(fields + [name for name in _TRANSFORMS if getattr(self, name) is not None])

    def set_transforms(self, transforms: Transforms) -> None:
        """Runs a checkpoint's online rotations around the product."""
        gain, input_matrix, output_matrix = transforms
        factors = (None, None) if input_matrix is None else factor(input_matrix)
        for name, tensor in zip(_TRANSFORMS, (gain, *factors, output_matrix), strict=True):
            setattr(self, name, None if tensor is None else tensor.to(self.packed_weight.device))

    def _settings(self) -> list[int]:
        sizes = [0 if (tensor := getattr(self, name)) is None else len(tensor) for name in _TRANSFORMS]
        activation_bits = ACTIVATION_BITS[self.quantize_a]
        return [self.out_features, self.in_features, activation_bits, SCALE_RULES[self.scale_rule], *sizes]

    def _restore(self, settings: list[int]) -> None:
        n, k, activation_bits, rule, *sizes = settings
        if (n, k) != (self.out_features, self.in_features):
            raise ValueError(
                f"the saved layer is {n} x {k}, but this one {self.out_features} x {self.in_features}"
            )
        if not all(0 <= size <= max(n, k) for size in sizes):
            raise ValueError(f"{settings} is damaged, or from a later release")
        self._adopt(
            quantize_a=name_of(activation_bits, ACTIVATION_BITS), scale_rule=name_of(rule, SCALE_RULES)
        )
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
