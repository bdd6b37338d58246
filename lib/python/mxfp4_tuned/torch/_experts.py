"""A layer of experts with MXFP4 weights."""

import os
import struct
from typing import Any

import torch
from torch import Tensor

from .._abi import GATES, ROW_ORDERS, SCALE_RULES
from .._experts import PackedExperts, RowOrder, check_experts, pack_experts
from .._gate import Gate, complete_gate
from .._operand import BLOCK, Precision, ScaleRule, packed_scale_shape
from ..checkpoint import Checkpoint
from ._module import ACTIVATION_BITS, NAN_SCALE, PackedModule, name_of, output_dtype
from ._moe_op import moe
from ._ops import quantize

_WEIGHTS = ("packed_gate_up", "packed_gate_up_scale", "packed_down", "packed_down_scale")
_BIASES = ("gate_up_bias", "down_bias")
_MAX_ALL_EXPERTS = 1 << 20


def _forward(
    x: Tensor, ids: Tensor, weights: Tensor, layer: tuple[Any, ...], options: dict[str, Any]
) -> Tensor:
    dtype = output_dtype(x)
    *fields, gate = layer
    return moe(x.bfloat16(), PackedExperts(*fields), ids, weights.float(), Gate(*gate), **options).to(dtype)


torch.fx.wrap("_forward")  # it branches on the input's dtype, which symbolic tracing cannot follow


class Experts(PackedModule):
    """A mixture-of-experts layer after its router, with frozen weights. Until they are loaded it gives NaN.

    `gate`, `quantize_a` and `scale_rule` that are left out follow the checkpoint or the state that is loaded.
    Without either they are "silu", "bf16" and "even".
    """

    DENSE_NAME = "gate_up_proj"
    DEFAULT_PRECISION = "bf16"
    packed_gate_up: Tensor
    packed_gate_up_scale: Tensor
    packed_down: Tensor
    packed_down_scale: Tensor
    gate_up_bias: Tensor | None
    down_bias: Tensor | None
    expert_map: Tensor | None

    def __init__(
        self,
        num_experts: int,
        hidden_size: int,
        intermediate_size: int,
        bias: bool = False,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
        *,
        gate: Gate | str | None = None,
        quantize_a: Precision | None = None,
        scale_rule: ScaleRule | None = None,
        batch_invariant: bool = False,
        overlap_previous: bool = False,
    ) -> None:
        super().__init__(dtype, quantize_a, scale_rule)
        sizes = (num_experts, hidden_size, intermediate_size)
        if min(sizes) < 1 or hidden_size % BLOCK or intermediate_size % BLOCK:
            raise ValueError(
                f"num_experts, hidden_size and intermediate_size are {sizes}; "
                "all must be positive, and the last two multiples of 32"
            )
        self.num_experts, self.hidden_size, self.intermediate_size = sizes
        self.gate = complete_gate("silu" if gate is None else gate)
        if gate is not None:
            self._chosen.add("gate")
        self.row_order: RowOrder = "tiles"
        self.batch_invariant, self.overlap_previous = batch_invariant, overlap_previous
        projections = {
            "gate_up": (2 * intermediate_size, hidden_size),
            "down": (hidden_size, intermediate_size),
        }
        for name, (n, k) in projections.items():
            codes = torch.zeros(num_experts, n, k // 2, dtype=torch.uint8, device=device)
            self.register_buffer(f"packed_{name}", codes)
            scales = codes.new_full((num_experts, *packed_scale_shape(n, k)), NAN_SCALE)
            self.register_buffer(f"packed_{name}_scale", scales)
            biases = codes.new_zeros(num_experts, n, dtype=torch.float32) if bias else None
            self.register_buffer(f"{name}_bias", biases)
        self.register_buffer("expert_map", None)

    def forward(self, hidden_states: Tensor, top_k_index: Tensor, top_k_weights: Tensor) -> Tensor:
        """Takes [..., H], and each token's expert ids and their weights, [..., top_k]."""
        names = ("quantize_a", "expert_map", "scale_rule", "batch_invariant", "overlap_previous")
        options = {name: getattr(self, name) for name in names}
        return _forward(hidden_states, top_k_index, top_k_weights, (*self.weights, tuple(self.gate)), options)

    @property
    def weights(self) -> PackedExperts:
        """For moe(), explain_moe() and unpack_expert()."""
        return PackedExperts(
            *(self.packed_gate_up, self.packed_gate_up_scale, self.packed_down, self.packed_down_scale),
            *(self.row_order, self.gate_up_bias, self.down_bias),
        )

    @classmethod
    def from_weights(
        cls, experts: PackedExperts, expert_map: Tensor | None = None, **options: Any
    ) -> "Experts":
        """From packed weights, which it shares unless `device` moves them. Options are the constructor's."""
        checked = check_experts(experts)
        device = options.pop("device", None)
        device = getattr(experts.gate_up, "device", "cpu") if device is None else device
        sizes = (checked.count, checked.hidden, checked.intermediate)
        layer = cls(*sizes, checked.bias_type is not None, "meta", **options)
        layer.row_order = experts.row_order
        for name, part in zip(_WEIGHTS, experts, strict=False):
            shape = getattr(layer, name).shape  # aiter pads its scales with further rows
            flat = torch.as_tensor(part, device=device).view(torch.uint8).view(-1)
            setattr(layer, name, flat[: shape.numel()].view(shape))
        for name in _BIASES if checked.bias_type else ():
            bias, empty = getattr(experts, name), getattr(layer, name)
            bias = torch.zeros_like(empty, device=device) if bias is None else torch.as_tensor(bias)
            setattr(layer, name, bias.detach().to(device, torch.float32))
        if expert_map is not None:
            layer.expert_map = torch.as_tensor(expert_map).to(device, torch.int32)
        layer._prepare_buffers()
        return layer

    @classmethod
    def from_safetensors(
        cls,
        path: str | os.PathLike[str] | Checkpoint,
        layer: str,
        *,
        tp_rank: int = 0,
        tp_size: int = 1,
        expert_map: Tensor | None = None,
        **options: Any,
    ) -> "Experts":
        """From a checkpoint, with the gate, precision and scale rule that it states.

        A tensor-parallel rank gets its part of the intermediate size, and the ranks' outputs add up to the
        layer's. With `expert_map`, only the experts to which it gives an index are read.
        """
        checkpoint = path if isinstance(path, Checkpoint) else Checkpoint(path)
        places = None if expert_map is None else expert_map.tolist()
        stored = checkpoint.experts(layer, tp_rank=tp_rank, tp_size=tp_size, expert_map=places)
        gate = options.pop("gate", None)
        options.setdefault("device", "cpu")
        packed = pack_experts(*stored[:6])
        experts = cls.from_weights(packed, expert_map, gate=gate or checkpoint.gate(), **options)
        experts.follow(stored.activations, layer)
        return experts

    @classmethod
    def from_dense(
        cls,
        gate_up: Tensor,
        down: Tensor,
        gate_up_bias: Tensor | None = None,
        down_bias: Tensor | None = None,
        interleaved: bool = False,
        **options: Any,
    ) -> "Experts":
        """Quantises weights of [E, 2I, H] and [E, H, I], after rounding them to bf16."""
        parts: list[Any] = []
        rule: ScaleRule = options.get("scale_rule") or "even"
        for weight in (gate_up, down):
            if not weight.is_floating_point() or weight.element_size() == 1:
                raise TypeError(f"the weights have dtype {weight.dtype}: that layer is already quantised")
            each = [quantize(matrix.bfloat16(), scale_rule=rule)[:2] for matrix in weight.detach()]
            parts += [torch.stack(part) for part in zip(*each, strict=True)]
        options.setdefault("dtype", torch.float32 if gate_up.dtype == torch.float64 else gate_up.dtype)
        parts += [gate_up_bias, down_bias, interleaved]
        return cls.from_weights(pack_experts(*parts), **options)

    def extra_repr(self) -> str:
        names = (
            "num_experts",
            "hidden_size",
            "intermediate_size",
            "quantize_a",
            "scale_rule",
            "batch_invariant",
        )
        fields = [f"{name}={getattr(self, name)}" for name in names]
        return ", ".join([*fields, f"gate={self.gate.name}", f"bias={self.down_bias is not None}"])

    def _settings(self) -> list[int]:
        """The gate's constants are stored as the bits of doubles, and 0 where it has none."""
        return [
            *(self.num_experts, self.hidden_size, self.intermediate_size),
            *(ACTIVATION_BITS[self.quantize_a], SCALE_RULES[self.scale_rule], ROW_ORDERS[self.row_order]),
            0 if self.expert_map is None else len(self.expert_map),
            GATES[self.gate.name],
            *struct.unpack("3q", struct.pack("3d", *(constant or 0 for constant in self.gate[1:]))),
        ]

    def _restore(self, settings: list[int]) -> None:
        if settings[:3] != (sizes := self._settings()[:3]):
            raise ValueError(f"the saved layer has E, H, I = {settings[:3]}, but this one {sizes}")
        activation_bits, rule, order, all_experts, gate, *bits = settings[3:]
        if not 0 <= all_experts <= _MAX_ALL_EXPERTS:
            raise ValueError(f"{settings} is damaged, or from a later release")
        constants = struct.unpack("3d", struct.pack("3q", *bits))
        self._adopt(
            quantize_a=name_of(activation_bits, ACTIVATION_BITS),
            scale_rule=name_of(rule, SCALE_RULES),
            row_order=name_of(order, {name: ROW_ORDERS[name] for name in ("tiles", "halves")}),
            gate=complete_gate(Gate(name_of(gate, GATES), *(constant or None for constant in constants))),
        )
        if all_experts != (0 if self.expert_map is None else len(self.expert_map)):
            unloaded = self.packed_down.new_zeros(all_experts, dtype=torch.int32)
            self.expert_map = unloaded if all_experts else None

    def _pack_state(self, state: dict[str, Any], prefix: str) -> None:
        # The map can come before the settings, when a state is loaded shard by shard.
        if prefix + "expert_map" in state and prefix + "settings" not in state and self.expert_map is None:
            self.expert_map = self.packed_down.new_zeros(len(state[prefix + "expert_map"]), dtype=torch.int32)
