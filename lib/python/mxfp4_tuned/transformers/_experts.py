"""What takes the place of a transformers experts module."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from .._gate import Gate, complete_gate
from ..torch import Linear
from ..torch._moe_gradient import activation_and_slopes


def is_gated_experts(module: nn.Module) -> bool:
    """Whether it follows transformers' experts interface, with a gate and nothing after its down."""
    return bool(getattr(module, "has_gate", False)) and not getattr(module, "has_post_expert_norm", False)


def dense_weights(module: Any) -> tuple[Tensor, Tensor, Tensor | None, Tensor | None]:
    """[E, 2I, H] and [E, H, I], and their biases."""
    gate_up, down = (
        weight.mT if module.is_transposed else weight for weight in (module.gate_up_proj, module.down_proj)
    )
    biases = (module.gate_up_proj_bias, module.down_proj_bias) if module.has_bias else (None, None)
    return gate_up, down, *biases


def _join(g: Tensor, u: Tensor, concatenated: bool) -> Tensor:
    return torch.stack([g, u], dim=-2 if concatenated else -1).flatten(-2)


def gate_of(module: Any) -> Gate | None:
    """The kernels' gate that gives what the module's own code gives, if there is one.

    Settings do not tell: gpt-oss's say "silu". So the code is run, on values to beyond any limit.
    """
    limit = getattr(module, "limit", None) or getattr(module, "swiglu_limit", None)
    alpha = getattr(module, "alpha", None) or getattr(module, "swiglu_alpha", None)
    candidates = [Gate("silu")]
    if isinstance(limit, int | float) and 0 < limit < torch.inf:
        candidates += [Gate("clamped", limit), Gate("gpt-oss", limit, alpha)]
    magnitudes = torch.logspace(-2, 4, 25, dtype=torch.float32, device="cpu")
    values = torch.cat([magnitudes, -magnitudes])
    g, u = torch.meshgrid(values, values, indexing="ij")
    try:
        theirs = module._apply_gate(_join(g, u, module.is_concatenated))
    except (RuntimeError, TypeError):  # it has weights or arguments of its own
        return None
    for gate in map(complete_gate, candidates):
        if torch.allclose(activation_and_slopes(gate, g, u)[0], theirs, rtol=1e-4, atol=1e-6):
            return gate
    return None


class SeparateExperts(nn.ModuleList):
    """Experts as linear layers of their own, for what the one kernel cannot do: online rotations, other
    gates. It reads the routing on the host, so it is slow, and no graph captures it."""

    def __init__(self, original: Any, experts: Sequence[Mapping[str, Linear]]) -> None:
        super().__init__([nn.ModuleDict(layers) for layers in experts])
        if any(
            name not in ("gate_up_proj", "down_proj", "gate_up_proj_bias", "down_proj_bias")
            for name in original.state_dict()
        ):
            raise ValueError(
                f"{type(original).__name__} has weights beside its projections, which is not supported"
            )
        self.concatenated = original.is_concatenated
        self.apply_gate = original.to("meta")._apply_gate

    @torch.compiler.disable  # type: ignore[untyped-decorator, unused-ignore]
    def forward(self, hidden_states: Tensor, top_k_index: Tensor, top_k_weights: Tensor) -> Tensor:
        total = torch.zeros_like(hidden_states, dtype=torch.float32)
        for expert in top_k_index.unique().tolist():
            if 0 <= expert < len(self):
                tokens, slots = torch.where(top_k_index == expert)
                *projections, down = self[expert].children()
                g, *u = (projection(hidden_states[tokens]) for projection in projections)
                h = self.apply_gate(_join(g, u[0], self.concatenated) if u else g)
                total.index_add_(0, tokens, down(h).float() * top_k_weights[tokens, slots, None])
        return total.to(hidden_states.dtype)
