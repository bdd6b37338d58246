"""The gates of an expert layer: how its gate projection g and its up projection u become one activation."""

from typing import NamedTuple

from . import _abi

_DEFAULTS: dict[str, dict[str, float]] = {
    "silu": {},
    "clamped": {"limit": 10.0},
    "gpt-oss": {"limit": 7.0, "alpha": 1.702},
    "situ": {"limit": 4.0, "up_limit": 25.0},
}
_FLOAT32_RANGE = (2.0**-126, 2.0**127)


class Gate(NamedTuple):
    """With s the sigmoid, G = min(g, limit) and U = clamp(u, -limit, limit):

    silu     g s(g) u
    clamped  G s(G) U                                                  limit = 10: DeepSeek-V4
    gpt-oss  G s(alpha G) (U + 1)                                      limit = 7, alpha = 1.702
    situ     limit tanh(g / limit) s(g) up_limit tanh(u / up_limit)    limit = 4, up_limit = 25: Kimi-K3
    """

    name: str
    limit: float | None = None
    alpha: float | None = None
    up_limit: float | None = None


def complete_gate(gate: Gate | str) -> Gate:
    """Checks a gate, and fills in the constants that it leaves out."""
    gate = gate if isinstance(gate, Gate) else Gate(gate)
    _abi.enum_value("gate", gate.name, _abi.GATES)
    constants = dict(_DEFAULTS[gate.name])
    for field, value in (("limit", gate.limit), ("alpha", gate.alpha), ("up_limit", gate.up_limit)):
        if value is None:
            continue
        if field not in constants:
            raise ValueError(f"the {gate.name} gate has no {field}")
        if not _FLOAT32_RANGE[0] <= value <= _FLOAT32_RANGE[1]:
            raise ValueError(f"the gate's {field} is {value}; expected a positive, finite number")
        constants[field] = float(value)
    return Gate(gate.name, **constants)
