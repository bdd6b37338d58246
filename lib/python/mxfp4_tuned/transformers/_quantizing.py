"""quantize_model()."""

import warnings
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any

from torch import Tensor, nn
from transformers.utils.logging import tqdm

from .._abi import PRECISIONS, enum_value
from .._operand import BLOCK, Precision
from .._weights import pack_weights
from ..torch import Experts, Linear, quantize
from ._experts import SeparateExperts, dense_weights, gate_of, is_gated_experts
from ._names import expert_spelling
from ._quantizer import Config, Quantizer


def _candidates(model: Any) -> Iterator[str]:
    """Routers and the output layer are left alone: they are small, and lose most by rounding."""
    head = model.get_output_embeddings()
    for name, module in model.named_modules():
        if type(module) is nn.Linear:
            beside_experts = hasattr(model.get_submodule(name.rpartition(".")[0]), "experts")
            if module is not head and not beside_experts and "router" not in name.split("."):
                yield name
        elif hasattr(module, "has_gate"):
            yield name


def _fits(module: nn.Module) -> bool:
    if isinstance(module, nn.Linear):
        return module.in_features % BLOCK == 0
    return is_gated_experts(module) and all(size % BLOCK == 0 for size in dense_weights(module)[1].shape[1:])


def _separate(module: Any, spelling: tuple[str, ...], options: dict[str, Any]) -> SeparateExperts:
    def linear(weight: Tensor, bias: Tensor | None) -> Linear:
        codes, scales = quantize(weight.detach().bfloat16())[:2]
        return Linear.from_weights(pack_weights(codes, scales), bias, dtype=weight.dtype, **options)

    gate_up, down, gate_up_bias, down_bias = dense_weights(module)
    half = down.shape[2]
    halves = (
        [slice(half), slice(half, None)] if module.is_concatenated else [slice(i, None, 2) for i in (0, 1)]
    )
    experts = []
    for e in range(len(down)):
        layers = [
            linear(gate_up[e, rows], None if gate_up_bias is None else gate_up_bias[e, rows])
            for rows in (halves if len(spelling) == 3 else [slice(None)])
        ]
        layers.append(linear(down[e], None if down_bias is None else down_bias[e]))
        experts.append(dict(zip(spelling, layers, strict=True)))
    return SeparateExperts(module, experts)


def quantize_model(
    model: Any,
    quantize_a: Precision | None = None,
    *,
    skip: Sequence[str] = (),
    batch_invariant: bool = False,
    overlap_previous: bool = False,
) -> Any:
    """Rounds a model's linear layers and experts to MXFP4, in place, and returns it.

    Activations stay bf16 unless `quantize_a` is "mxfp8" or "mxfp4". `skip` has names or globs of layers to
    leave alone. save_pretrained() then writes a checkpoint in Quark's format.
    """
    enum_value("quantize_a", quantize_a or "bf16", PRECISIONS)
    if getattr(model, "is_quantized", False):
        raise ValueError("the model is already quantised")
    if any(weight.is_meta for weight in model.parameters()):
        raise ValueError("the model has weights on the meta device, or offloaded; load all of them first")
    names = list(_candidates(model))
    for pattern in [skip] if isinstance(skip, str) else skip:
        if not (skipped := {name for name, _ in model.named_modules() if fnmatchcase(name, pattern)}):
            raise ValueError(f"skip has {pattern!r}, which names no layer")
        names = [name for name in names if not any(f"{name}.".startswith(f"{other}.") for other in skipped)]
    fitting = [name for name in names if _fits(model.get_submodule(name))]
    if not fitting:
        raise ValueError(
            f"{type(model).__name__} has no nn.Linear or gated experts with inputs that 32 divides"
        )
    if left := [name for name in names if name not in fitting]:
        warnings.warn(
            f"{len(left)} layers stay in floats, as MXFP4 cannot hold them; first {left[0]}", stacklevel=2
        )

    options: dict[str, Any] = {"quantize_a": quantize_a or "bf16"}
    options |= {"batch_invariant": batch_invariant, "overlap_previous": overlap_previous}
    for name in tqdm(fitting, desc="Quantising"):
        module, layer = model.get_submodule(name), nn.Module()
        if isinstance(module, nn.Linear):
            layer = Linear.from_linear(module, **options)
        elif gate := gate_of(module):
            layer = Experts.from_dense(
                *dense_weights(module), not module.is_concatenated, gate=gate, **options
            )
        else:
            layer = _separate(module, expert_spelling(model), options)
        model.set_submodule(name, layer.train(module.training))
    Quantizer(Config()).attach(model)
    return model
