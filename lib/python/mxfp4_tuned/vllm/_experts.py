"""Expert layers. The checkpoint reader cuts each rank's part; vLLM routes, and adds the ranks' outputs."""

from typing import Any

import torch
from torch import Tensor
from vllm.model_executor.layers.fused_moe.fused_moe_method_base import FusedMoEMethodBase

from .._gate import Gate
from ..checkpoint import Checkpoint, CheckpointError
from ..torch import Experts


def _gate_of(layer: Any, checkpoint: Checkpoint) -> Gate:
    moe, activation = layer.moe_config, layer.activation.value
    limit, alpha, offset = moe.swiglu_limit, moe.swiglu_alpha, moe.swiglu_beta
    if activation == "silu" and alpha in (None, 1) and not offset:
        return Gate("silu") if limit is None else Gate("clamped", limit)
    if activation == "swigluoai" and (gate := checkpoint.gate()).name == "gpt-oss":
        return gate
    if activation == "swigluoai_uninterleave" and limit and offset == 1:
        return Gate("gpt-oss", limit, alpha or 1.0)
    if activation == "situ" and moe.activation_situ_linear_beta and limit is None:
        return Gate("situ", moe.activation_situ_beta, up_limit=moe.activation_situ_linear_beta)
    raise ValueError(
        f"{layer.layer_name} has the activation {activation}, which mxfp4_tuned does not support"
    )


class ExpertsMethod(FusedMoEMethodBase):
    def __init__(self, moe: Any, checkpoint: Checkpoint, name: str, options: dict[str, Any]) -> None:
        super().__init__(moe)
        self._checkpoint, self._name, self._options = checkpoint, name, options

    def maybe_roundup_sizes(self, hidden_size: int, intermediate_size: int, *_: Any) -> tuple[int, int]:
        return hidden_size, intermediate_size

    def create_weights(self, layer: Any, params_dtype: torch.dtype, **_: Any) -> None:
        if layer.apply_router_weight_on_input:
            raise ValueError(
                f"{layer.layer_name} weights its experts' inputs, which mxfp4_tuned does not support"
            )
        if layer.expert_map_manager.num_fused_shared_experts:
            raise ValueError("mxfp4_tuned runs shared experts as linear layers; turn their fusion off")
        stored = self._checkpoint.expert_layer(self._name)
        sizes = (stored.count, stored.hidden, stored.intermediate)
        if sizes != (expected := (self.moe.num_experts, self.moe.hidden_dim, self.moe.intermediate_size)):
            raise CheckpointError(f"{self._name} has E, H, I = {sizes}, but vLLM's layer {expected}")
        placement = {"device": torch.empty(0).device, "dtype": params_dtype}
        self._options = self._options | placement | {"gate": _gate_of(layer, self._checkpoint)}

    def get_fused_moe_quant_config(self, layer: Any) -> None:
        """None: the layer takes its input unquantised."""

    def process_weights_after_loading(self, layer: Any) -> None:
        part = {"tp_rank": self.moe.tp_rank, "tp_size": self.moe.tp_size, "expert_map": layer.expert_map}
        layer.mxfp4 = Experts.from_safetensors(self._checkpoint, self._name, **part, **self._options)

    def apply(
        self, layer: Any, x: Tensor, topk_weights: Tensor, topk_ids: Tensor, *_: Any, **__: Any
    ) -> Tensor:
        y: Tensor = layer.mxfp4(x, topk_ids, topk_weights)
        return y
