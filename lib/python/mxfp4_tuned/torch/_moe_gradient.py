"""The expert layer's gradients, through its dequantised weights. Quantising counts as the identity."""

import torch
from torch import Tensor

from .._dequantize import dequantize
from .._experts import PackedExperts
from .._gate import Gate


def activation_and_slopes(gate: Gate, g: Tensor, u: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """A complete gate's activation, and its derivatives by g and by u."""
    limit = gate.limit or torch.inf
    if gate.up_limit:
        sigmoid, g_tanh, u_tanh = g.sigmoid(), (g / limit).tanh(), (u / gate.up_limit).tanh()
        left, right = limit * g_tanh * sigmoid, gate.up_limit * u_tanh
        left_slope, right_slope = (1 - g_tanh**2) * sigmoid + left * (1 - sigmoid), 1 - u_tanh**2
    else:
        alpha, clamped = gate.alpha or 1, g.clamp(max=limit)
        sigmoid = (alpha * clamped).sigmoid()
        left, right = clamped * sigmoid, u.clamp(-limit, limit) + (gate.name == "gpt-oss")
        left_slope, right_slope = (sigmoid + alpha * left * (1 - sigmoid)) * (g <= limit), u.abs() <= limit
    return left * right, left_slope * right, left * right_slope


def moe_gradients(
    gradient: Tensor,
    x: Tensor,
    experts: PackedExperts,
    ids: Tensor,
    weights: Tensor,
    gate: Gate,
    expert_map: Tensor | None,
) -> tuple[Tensor, Tensor]:
    """Those of x and of the routing weights. One expert at a time is held in floats."""
    if expert_map is not None:
        ids = torch.where(
            (ids >= 0) & (ids < len(expert_map)), expert_map[ids.clamp(0, len(expert_map) - 1)], -1
        )
    x_gradient = x.new_zeros(x.shape, dtype=torch.float32)
    weight_gradient = weights.new_zeros(weights.shape)
    for expert in ids.unique().tolist():
        if not 0 <= expert < len(experts.gate_up):
            continue
        tokens, slots = torch.where(ids == expert)
        gate_up, down = (dequantize(part, dtype=torch.float32) for part in experts.projections(expert))
        gate_up = torch.cat(experts.split_rows(gate_up))
        projected, incoming = x[tokens].float() @ gate_up.T, gradient[tokens].float()
        if experts.gate_up_bias is not None:
            projected += experts.gate_up_bias[expert]
        h, g_slope, u_slope = activation_and_slopes(gate, *projected.chunk(2, dim=1))
        h_gradient = incoming @ down
        weight_gradient[tokens, slots] = (h * h_gradient).sum(1)
        if experts.down_bias is not None:
            weight_gradient[tokens, slots] += incoming @ experts.down_bias[expert].float()
        h_gradient *= weights[tokens, slots, None]
        x_gradient.index_add_(0, tokens, torch.cat([h_gradient * g_slope, h_gradient * u_slope], 1) @ gate_up)
    return x_gradient.to(x.dtype), weight_gradient
