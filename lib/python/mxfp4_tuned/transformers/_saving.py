"""A model's MXFP4 layers as the tensors and settings of a checkpoint, in AMD Quark's format."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from .._experts import unpack_expert
from .._operand import Operand
from .._weights import unpack_weights
from ..torch import Experts, Linear
from ..torch._module import PackedModule
from ._experts import SeparateExperts
from ._names import expert_spelling, saved_names, stacks_experts

_EXPORT = {
    "kv_cache_group": [],
    "min_kv_scale": 0.0,
    "pack_method": "reorder",
    "weight_format": "real_quantized",
    "weight_merge_groups": None,
}
# transformers' own Quark loader skips quantised experts, and leaves random ones in their place. It alone
# refuses an unknown key of "export", and quotes it. Other readers look up only the keys that they know.
_EXPERTS_GUARD = {"these experts need mxfp4_tuned.transformers.from_pretrained": None}


def _spec(dtype: str, rule: str, dynamic: bool) -> dict[str, Any]:
    return {
        "dtype": dtype,
        "is_dynamic": dynamic,
        "qscheme": "per_group",
        "ch_axis": -1,
        "group_size": 32,
        "symmetric": None,
        "round_method": "half_even",
        "scale_type": "float",
        "scale_format": "e8m0",
        "scale_calculation_mode": rule,
        "mx_element_dtype": None,
        "observer_cls": "PerBlockMXObserver",
        "is_scale_quant": False,
    }


def _scheme(precision: str, rule: str) -> dict[str, Any]:
    if precision != "bf16" and rule == "round-up":
        raise ValueError("Quark's format cannot state the scale rule round-up; choose even, floor or ceil")
    inputs = (
        None if precision == "bf16" else _spec({"mxfp8": "fp8_e4m3", "mxfp4": "fp4"}[precision], rule, True)
    )
    unused = dict.fromkeys(("bias", "output_tensors", "target_device"))
    return {"weight": _spec("fp4", "even", False), "input_tensors": inputs, **unused}


def _rotation(name: str, module: Any) -> Tensor | None:
    if getattr(module, "output_matrix", None) is not None:
        raise ValueError(f"{name} has an output rotation, which Quark's format cannot state")
    if (matrix := getattr(module, "input_matrix", None)) is None:
        return None
    outer = module.input_outer_matrix
    whole: Tensor = (matrix if outer is None else torch.kron(outer, matrix)).cpu().double()
    if not bool(((whole.norm(dim=1) - 1).abs() < 0.05).all()):
        raise ValueError(
            f"{name} has an input transform that is no rotation, which Quark's format cannot state"
        )
    return whole


def _rotation_settings(model: Any) -> list[dict[str, Any]] | None:
    """Every rotation is stated as a trained one, which is stored just as it is applied."""
    rotated = {name: m for name, m in model.named_modules() if getattr(m, "input_matrix", None) is not None}
    if not rotated:
        return None
    sizes = {
        name: len(m.input_matrix) * (1 if m.input_outer_matrix is None else len(m.input_outer_matrix))
        for name, m in rotated.items()
    }
    whole = all(size == rotated[name].weight.shape[1] for name, size in sizes.items())
    gains = {module.input_gain is not None for module in rotated.values()}
    if len(gains) > 1 or not (whole or len(set(sizes.values())) == 1):
        raise ValueError(
            "the layers' rotations are of several sizes or kinds, which Quark's format cannot state"
        )
    layers = [saved for name in rotated for saved in saved_names(model, name)]
    return [
        {
            "name": "rotation",
            "trainable": True,
            "rotation_size": None if whole else max(sizes.values()),
            "scaling_layers": dict.fromkeys(("first_layer", "middle_layers", "last_layer"), ()),
            "online_r1_rotation": True,
            "online_config": {
                "shared_parallel": False,
                "online_rotation_layers": layers,
                "use_input_prescale": gains.pop(),
            },
        }
    ]


def quantization_settings(model: Any) -> dict[str, Any]:
    schemes: dict[str, tuple[str, str]] = {}
    excluded: list[str] = []
    for name, module in model.named_modules():
        if isinstance(module, PackedModule):
            suffix = ".*" if isinstance(module, Experts) else ""
            schemes |= {
                saved + suffix: (module.quantize_a, module.scale_rule) for saved in saved_names(model, name)
            }
        elif not isinstance(module, torch.nn.Embedding) and any(
            p.dim() > 1 for p in module.parameters(recurse=False)
        ):
            suffixes = ("", ".*") if name.endswith("experts") else ("",)
            excluded += [saved + suffix for saved in saved_names(model, name) for suffix in suffixes]
    usual = Counter(schemes.values()).most_common(1)[0][0]
    has_experts = any(isinstance(module, Experts | SeparateExperts) for module in model.modules())
    return {
        "quant_method": "quark",
        "quant_mode": "eager_mode",
        "version": "0.13",
        "export": _EXPORT | _EXPERTS_GUARD if has_experts else _EXPORT,
        "exclude": excluded,
        "global_quant_config": _scheme(*usual),
        "layer_quant_config": {name: _scheme(*scheme) for name, scheme in schemes.items() if scheme != usual},
        "layer_type_quant_config": {},
        "kv_cache_quant_config": {},
        "algo_config": _rotation_settings(model),
        "softmax_quant_spec": None,
    }


def _linear_tensors(
    name: str, weights: Operand, bias: Tensor | None, dtype: torch.dtype
) -> Iterator[tuple[str, Tensor]]:
    for part, tensor in zip(("weight", "weight_scale"), weights, strict=False):
        yield f"{name}.{part}", torch.as_tensor(tensor).to("cpu", copy=True)
    if bias is not None:
        is_exact = torch.equal(bias.to(dtype).to(bias.dtype), bias)
        yield f"{name}.bias", bias.detach().to("cpu", dtype if is_exact else bias.dtype, copy=True)


def _alternate(gate: Any, up: Any) -> Tensor:
    return torch.stack([gate, up], dim=1).flatten(0, 1)


def _expert_tensors(name: str, layer: Experts, spelling: tuple[str, ...]) -> Iterator[tuple[str, Tensor]]:
    if layer.expert_map is not None:
        raise ValueError(f"{name} holds only one rank's experts")
    for expert in range(layer.num_experts):
        *inputs, down = unpack_expert(layer.weights, expert)
        biases: list[Any] = (
            [None, None] if layer.gate_up_bias is None else [*layer.gate_up_bias[expert].chunk(2)]
        )
        if len(spelling) == 2:  # one layer, with a row of the gate and a row of up in turn
            gate, up = inputs
            inputs = [Operand(_alternate(gate.values, up.values), _alternate(gate.scales, up.scales))]
            biases = [None if biases[0] is None else _alternate(*biases)]
        biases.append(None if layer.down_bias is None else layer.down_bias[expert])
        for part, weights, bias in zip(spelling, (*inputs, down), biases, strict=True):
            yield from _linear_tensors(f"{name}.{expert}.{part}", weights, bias, layer.dtype)


def _unstack_float_experts(tensors: dict[str, Tensor], spelling: tuple[str, ...]) -> None:
    """vLLM looks for them only under the names that the architecture's own checkpoints use."""
    for name in [
        key.removesuffix(".gate_up_proj") for key in tensors if key.endswith("experts.gate_up_proj")
    ]:
        stacks = (*tensors.pop(f"{name}.gate_up_proj").chunk(2, dim=1), tensors.pop(f"{name}.down_proj"))
        for part, stack in zip(spelling, stacks, strict=True):
            tensors |= {f"{name}.{i}.{part}.weight": one.to("cpu", copy=True) for i, one in enumerate(stack)}


def checkpoint_tensors(model: Any) -> dict[str, Tensor]:
    packed = {name for name, module in model.named_modules() if isinstance(module, PackedModule)}
    tensors = {
        key: tensor for key, tensor in model.state_dict().items() if key.rpartition(".")[0] not in packed
    }
    spelling = expert_spelling(model)
    if stacks_experts(model):
        _unstack_float_experts(tensors, spelling)
    for name, module in model.named_modules():
        if isinstance(module, Linear):
            tensors.update(
                _linear_tensors(name, Operand(*unpack_weights(module.weights)), module.bias, module.dtype)
            )
        elif isinstance(module, Experts):
            tensors.update(_expert_tensors(name, module, spelling))
        if (rotation := _rotation(name, module)) is not None:
            tensors[f"{name}.input_rotation"] = rotation
            if module.input_gain is not None:
                tensors[f"{name}.input_prescale"] = module.input_gain.to("cpu", copy=True)
    return tensors
