"""A linear layer with MXFP4 weights."""

import os
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._operand import BLOCK, CODE_TILE_ROWS, Operand, ScaleRule, packed_scale_shape, round_up
from .._quantize import quantize
from .._weights import check_packed, pack_weights
from ._checkpoint import read_layers
from ._ops import gemm

_NAN_SCALE = 0xFF


class Linear(torch.nn.Module):
    """Stands in for torch.nn.Linear on bf16 inputs. Until weights are loaded, its outputs are NaN.

    load_state_dict() takes a Quark checkpoint's `weight` and `weight_scale`, and packs them. state_dict()
    gives `packed_weight` and `packed_scale`, which load too: the two layouts never share a name.
    """

    packed_weight: Tensor
    packed_scale: Tensor
    bias: Tensor | None
    overlap_previous: bool = False  # for layers that were pickled without it

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        device: torch.device | str | None = None,
        *,
        scale_rule: ScaleRule = "even",
        keep_a: bool = False,
        batch_invariant: bool = False,
        overlap_previous: bool = False,
    ) -> None:
        super().__init__()
        if in_features < 1 or in_features % BLOCK or out_features < 1:
            raise ValueError(
                f"in_features is {in_features} and out_features {out_features}; "
                "both must be positive, and in_features a multiple of 32"
            )
        self.in_features, self.out_features = in_features, out_features
        self.scale_rule, self.keep_a, self.batch_invariant = scale_rule, keep_a, batch_invariant
        self.overlap_previous = overlap_previous
        code_shape = (round_up(out_features, CODE_TILE_ROWS), in_features // 2)
        scale_shape = packed_scale_shape(out_features, in_features)
        self.register_buffer("packed_weight", torch.zeros(code_shape, dtype=torch.uint8, device=device))
        self.register_buffer("packed_scale", self.packed_weight.new_full(scale_shape, _NAN_SCALE))
        # fp32 holds a checkpoint's bias of any type exactly.
        self.register_buffer(
            "bias", torch.zeros(out_features, dtype=torch.float32, device=device) if bias else None
        )

    @property
    def weights(self) -> Operand:
        """The packed weights, for gemm(), explain() and unpack_weights()."""
        return Operand(self.packed_weight, self.packed_scale, layout="packed", rows=self.out_features)

    def forward(self, x: Tensor) -> Tensor:
        return gemm(
            x.contiguous(),
            self.weights,
            self.bias,
            scale_rule=self.scale_rule,
            keep_a=self.keep_a,
            batch_invariant=self.batch_invariant,
            overlap_previous=self.overlap_previous,
        )

    @classmethod
    def from_weights(cls, weights: Operand, bias: Tensor | None = None, **options: Any) -> "Linear":
        """From packed weights, which it shares unless `device` moves them. Options are the constructor's."""
        checked = check_packed(weights)
        device = options.pop("device", None) or weights.values.device
        layer = cls(checked.k, checked.rows, bias is not None, "meta", **options)
        codes, scales = (torch.as_tensor(part, device=device).view(torch.uint8) for part in weights[:2])
        layer.packed_weight = codes[: len(layer.packed_weight)]
        layer.packed_scale = scales[: len(layer.packed_scale)]
        if bias is not None:
            if bias.shape != (checked.rows,):
                raise ValueError(f"bias has shape {tuple(bias.shape)}; expected ({checked.rows},)")
            layer.bias = bias.detach().to(device, torch.float32).contiguous()
        return layer

    @classmethod
    def from_safetensors(
        cls, path: str | os.PathLike[str], layer: str | Sequence[str], **options: Any
    ) -> "Linear":
        """From LAYER.weight, .weight_scale and any .bias, in a file or a folder of shards.

        Several layers are fused along N, as q, k and v are.
        """
        codes, scales, bias = read_layers(path, [layer] if isinstance(layer, str) else layer)
        return cls.from_weights(pack_weights(codes, scales), bias, **options)

    @classmethod
    def from_linear(cls, linear: torch.nn.Linear, **options: Any) -> "Linear":
        """Quantises a layer's weights, after rounding them to bf16."""
        weight = linear.weight.detach().bfloat16().contiguous()
        weights = quantize(weight, scale_rule=options.get("scale_rule", "even"), layout="packed")
        return cls.from_weights(weights, linear.bias, **options)

    def extra_repr(self) -> str:
        names = ("in_features", "out_features", "scale_rule", "keep_a", "batch_invariant", "overlap_previous")
        return ", ".join(
            [*(f"{name}={getattr(self, name)}" for name in names), f"bias={self.bias is not None}"]
        )

    def _load_from_state_dict(self, state: dict[str, Any], prefix: str, *arguments: Any) -> None:
        if prefix + "weight" in state and prefix + "weight_scale" in state:
            weights = pack_weights(state.pop(prefix + "weight"), state.pop(prefix + "weight_scale"))
            # Padding would hide a difference of a few rows from PyTorch's own check.
            if weights.rows != self.out_features:
                raise ValueError(f"{prefix}weight has {weights.rows} rows; expected {self.out_features}")
            state[prefix + "packed_weight"], state[prefix + "packed_scale"] = weights[:2]
        super()._load_from_state_dict(state, prefix, *arguments)
