"""What the modules with packed weights share: moving, casting, saving and loading."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import torch
from torch import Tensor

from .._abi import SCALE_RULES, enum_value
from .._operand import Precision, ScaleRule
from .._packed_memory import mark_packed
from ..checkpoint import Activations
from ._ops import aligned

NAN_SCALE = 0xFF
ACTIVATION_BITS = {"bf16": 16, "mxfp8": 8, "mxfp4": 4}
FLOAT_DTYPES = (torch.bfloat16, torch.float16, torch.float32)


def output_dtype(x: Tensor) -> torch.dtype:
    """The input's dtype, or autocast's. The kernels read bf16 and can write each of FLOAT_DTYPES."""
    if x.dtype not in FLOAT_DTYPES:
        raise TypeError(f"the input has dtype {x.dtype}; expected bfloat16, float16 or float32")
    if not x.is_meta and torch.is_autocast_enabled(x.device.type):
        return torch.get_autocast_dtype(x.device.type)
    return x.dtype


def name_of(number: int, numbers: Mapping[Any, int]) -> Any:
    """What a saved setting stands for."""
    for name, known in numbers.items():
        if number == known:
            return name
    raise ValueError(f"its value {number} is damaged, or from a later release")


class PackedModule(torch.nn.Module):
    """Its buffers keep their dtypes under a cast, which changes only `dtype`.

    Its state has two entries beside the buffers. `settings` holds the integers that _settings() gives.
    DENSE_NAME is a placeholder whose shape fits no dense layer: a loader that rebuilds the model with dense
    layers then fails, where it would otherwise find their weights missing and make them random.
    """

    DENSE_NAME: ClassVar[str]
    DEFAULT_PRECISION: ClassVar[Precision]

    def __init__(
        self, dtype: torch.dtype | None, quantize_a: Precision | None, scale_rule: ScaleRule | None
    ) -> None:
        super().__init__()
        if dtype not in (None, *FLOAT_DTYPES):
            raise TypeError(f"dtype is {dtype}; expected bfloat16, float16 or float32")
        self.dtype = dtype or torch.bfloat16
        self.quantize_a: Precision = quantize_a or self.DEFAULT_PRECISION
        self.scale_rule: ScaleRule = scale_rule or "even"
        enum_value("quantize_a", self.quantize_a, ACTIVATION_BITS)
        enum_value("scale_rule", self.scale_rule, SCALE_RULES)
        # The settings that the caller chose, which neither a checkpoint nor a saved state may change.
        self._chosen = {
            name for name, value in (("quantize_a", quantize_a), ("scale_rule", scale_rule)) if value
        }

    def follow(self, activations: Activations, layer: object) -> None:
        """Takes a checkpoint's precision and scale rule, unless the caller chose them."""
        if "quantize_a" not in self._chosen:
            self.quantize_a = activations.precision(layer)
        if "scale_rule" not in self._chosen:
            self.scale_rule = activations.scale_rule

    def _adopt(self, **saved: Any) -> None:
        for name in self._chosen:
            if saved[name] != getattr(self, name):
                raise ValueError(
                    f"the saved layer has {name}={saved[name]}, but this one {getattr(self, name)}"
                )
        for name, value in saved.items():
            setattr(self, name, value)

    def _settings(self) -> list[int]:
        raise NotImplementedError

    def _restore(self, settings: list[int]) -> None:
        """Takes on saved settings, or raises ValueError and changes nothing."""
        raise NotImplementedError

    def _pack_state(self, state: dict[str, Any], prefix: str) -> None:
        """Replaces any tensors in a checkpoint's layout by packed ones."""

    def _own_buffers(self) -> list[tuple[str, Tensor]]:
        return [(name, buffer) for name, buffer in self._buffers.items() if buffer is not None]

    def _prepare_buffers(self) -> None:
        """Copies once what each call would have to copy."""
        for name, buffer in self._own_buffers():
            if type(buffer) is Tensor and not buffer.is_meta:
                kept = self._buffers[name] = aligned(buffer)
                if kept.dtype == torch.uint8:
                    mark_packed(kept)

    def __setstate__(self, state: dict[str, Any]) -> None:
        torch.nn.Module.__setstate__(self, state)
        self._prepare_buffers()

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Any:
        before = self._own_buffers()
        dtype = fn(before[0][1].new_empty(0, dtype=self.dtype)).dtype
        if dtype not in FLOAT_DTYPES:
            raise TypeError(f"an MXFP4 layer cannot be cast to {dtype}; only to bfloat16, float16 or float32")

        def move(tensor: Tensor) -> Tensor:
            moved = fn(tensor)
            if not any(tensor is buffer for _, buffer in before):
                return moved
            if tensor.is_meta and not moved.is_meta:  # to_empty(): NaN until weights are loaded
                return torch.full_like(moved, torch.nan if tensor.is_floating_point() else NAN_SCALE)
            return moved if moved.dtype == tensor.dtype else tensor.to(moved.device)

        torch.nn.Module._apply(self, move, recurse)
        self.dtype = dtype
        self._prepare_buffers()
        return self

    def _save_to_state_dict(self, destination: dict[str, Any], prefix: str, keep_vars: bool) -> None:
        super()._save_to_state_dict(destination, prefix, keep_vars)
        destination[prefix + "settings"] = torch.tensor(self._settings(), dtype=torch.int64, device="cpu")
        destination[prefix + self.DENSE_NAME] = torch.zeros(3, dtype=torch.int8, device="cpu")

    def _load_from_state_dict(
        self,
        state: dict[str, Any],
        prefix: str,
        local_metadata: dict[str, Any],
        strict: bool,
        missing_keys: list[str],
        unexpected_keys: list[str],
        error_msgs: list[str],
    ) -> None:
        self._pack_state(state, prefix)
        dense = state.pop(prefix + self.DENSE_NAME, None)
        if dense is not None and dense.shape != (3,):
            error_msgs.append(
                f"{prefix}{self.DENSE_NAME} is {dense.dtype} {tuple(dense.shape)} without MXFP4 scales; "
                "load a dense state into the dense layer, then quantise that"
            )
            return
        refusals = self._check_state(state, prefix)
        try:
            if not refusals and (settings := state.pop(prefix + "settings", None)) is not None:
                if settings.dtype != torch.int64 or settings.shape != (len(self._settings()),):
                    raise ValueError(f"it is {settings.dtype} {tuple(settings.shape)}, not as it was saved")
                if not settings.is_meta:
                    self._restore(settings.tolist())
        except ValueError as error:
            refusals.append(f"{prefix}settings: {error}")
        if refusals:
            error_msgs += refusals
            return
        for name, buffer in self._own_buffers():  # for assign=True, which would keep the saved dtype
            if (saved := state.get(prefix + name)) is not None:
                state[prefix + name] = (
                    saved.view(buffer.dtype) if buffer.dtype == torch.uint8 else saved.to(buffer.dtype)
                )
        super()._load_from_state_dict(
            state, prefix, local_metadata, strict, missing_keys, unexpected_keys, error_msgs
        )
        self._prepare_buffers()

    def _check_state(self, state: dict[str, Any], prefix: str) -> list[str]:
        """These hold under strict=False too: a skipped tensor, such as a rotation, changes results."""
        refusals = []
        known = {"settings", *self._buffers, *self._parameters, *self._modules}
        for key, tensor in state.items():
            name = key.removeprefix(prefix).partition(".")[0] if key.startswith(prefix) else None
            buffer = self._buffers.get(name or "")
            if name and name not in known:
                refusals.append(f"{key} is not a tensor that this layer can apply; use from_safetensors()")
            elif name and name.endswith("bias") and name in self._buffers and buffer is None:
                refusals.append(f"{key} would be left out: this layer was made with bias=False")
            elif buffer is not None and buffer.dtype == torch.uint8 and tensor.element_size() != 1:
                refusals.append(f"{key} has dtype {tensor.dtype}; expected uint8")
        return refusals
