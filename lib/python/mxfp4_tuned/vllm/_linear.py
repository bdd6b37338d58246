"""Linear layers. vLLM's loader cuts and joins their weights for each rank, and they are packed afterwards."""

from typing import Any

import torch
from torch import Tensor
from vllm.model_executor.layers.linear import LinearMethodBase, register_weight_loader_v2_supported_method
from vllm.model_executor.parameter import GroupQuantScaleParameter, ModelWeightParameter

from .._operand import BLOCK
from .._weights import pack_weights
from ..checkpoint import Checkpoint, CheckpointError, Transforms
from ..torch import Linear
from ..torch._module import NAN_SCALE


@register_weight_loader_v2_supported_method
class LinearMethod(LinearMethodBase):
    def __init__(self, checkpoint: Checkpoint, names: list[str], options: dict[str, Any]) -> None:
        self._name, self._options = f"{checkpoint.tensors.path}: {names[0]}", options
        self._activations, self._transforms = checkpoint.linear_settings(names)
        self._codes_name = "weight_packed" if f"{names[0]}.weight_packed" in checkpoint.tensors else "weight"
        self._biased = all(f"{name}.bias" in checkpoint.tensors for name in names)
        # Attention absorbs kv_b_proj's weights, which it gets by running the layer on an identity matrix.
        is_absorbed = names[0].endswith("kv_b_proj") and not self._transforms.empty
        if is_absorbed or self._transforms.output_matrix is not None:
            raise CheckpointError(f"{self._name} has a rotation that vLLM's use of the layer does not allow")

    def create_weights(
        self,
        layer: Any,
        input_size_per_partition: int,
        output_partition_sizes: list[int],
        input_size: int,
        output_size: int,
        params_dtype: torch.dtype,
        **extra_weight_attrs: Any,
    ) -> None:
        n, k = sum(output_partition_sizes), input_size_per_partition
        matrix = self._transforms.input_matrix
        if k % BLOCK or (matrix is not None and k % len(matrix)):
            raise ValueError(
                f"{self._name} would have {k} inputs on a rank, which cuts its blocks or its rotation"
            )
        layout = {"input_dim": 1, "output_dim": 0, "weight_loader": extra_weight_attrs["weight_loader"]}
        codes = torch.zeros(n, k // 2, dtype=torch.uint8)
        scales = codes.new_full((n, k // BLOCK), NAN_SCALE)
        layer.register_parameter(self._codes_name, ModelWeightParameter(data=codes, **layout))
        layer.register_parameter("weight_scale", GroupQuantScaleParameter(data=scales, **layout))
        self._dtype = params_dtype

    def process_weights_after_loading(self, layer: Any) -> None:
        if hasattr(layer, "mxfp4"):
            raise RuntimeError("mxfp4_tuned cannot reload weights")
        codes, scales = getattr(layer, self._codes_name).data, layer.weight_scale.data
        if bool((scales == NAN_SCALE).any()):
            raise CheckpointError(f"{self._name} has scales that are NaN, or that vLLM did not load")
        if layer.bias is not None and not self._biased:
            raise CheckpointError(f"{self._name} has no bias, though config.json gives it one")
        if layer.bias is None and self._biased:
            raise CheckpointError(f"{self._name} has a bias, which vLLM would leave out")
        linear = Linear.from_weights(pack_weights(codes, scales), dtype=self._dtype, **self._options)
        linear.follow(self._activations, self._name)
        gain, matrix, _ = self._transforms
        if gain is not None and len(gain) != linear.in_features:
            gain = gain.chunk(layer.tp_size)[layer.tp_rank]
        linear.set_transforms(Transforms(gain, matrix))
        layer.mxfp4, self._transforms = linear, Transforms()
        # vLLM still asks a layer's weight for its device.
        setattr(layer, self._codes_name, torch.nn.Parameter(codes.new_empty(0), requires_grad=False))
        del layer.weight_scale

    def apply(self, layer: Any, x: Tensor, bias: Tensor | None = None) -> Tensor:
        y: Tensor = layer.mxfp4(x) if bias is None else layer.mxfp4.with_bias(x, bias)
        return y

    def dequantize_weight(self, layer: Any) -> Tensor:
        weight: Tensor = layer.mxfp4.dequantize()
        return weight
