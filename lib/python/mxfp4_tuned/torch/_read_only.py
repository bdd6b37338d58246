"""A tensor that is computed when it is read, and refuses to be written."""

from collections.abc import Callable
from typing import Any, NoReturn

import torch
from torch import Tensor
from torch.utils._pytree import tree_map_only


def refuse_write() -> NoReturn:
    raise RuntimeError("an MXFP4 layer's weight is read-only; quantise new weights with Linear.from_linear()")


class ReadOnlyTensor(Tensor):
    """Its shape, dtype and device are free to ask for. A write to a plain copy would be lost unnoticed."""

    compute: Callable[[], Tensor]
    __torch_function__ = torch._C._disabled_torch_function_impl  # type: ignore[assignment]

    @staticmethod
    def __new__(cls, like: Tensor, device: torch.device, compute: Callable[[], Tensor]) -> "ReadOnlyTensor":
        # Outside inference mode, since PyTorch cannot make an inference tensor a view of a normal one.
        with torch.inference_mode(False):
            tensor: ReadOnlyTensor = Tensor._make_wrapper_subclass(
                cls, like.shape, like.stride(), dtype=like.dtype, device=device
            )
        tensor.compute = compute
        return tensor

    @classmethod
    def __torch_dispatch__(cls, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:  # type: ignore[override]
        named = dict(zip((a.name for a in func._schema.arguments), args, strict=False)) | (kwargs or {})
        for argument in func._schema.arguments:
            if argument.alias_info and argument.alias_info.is_write:
                tree_map_only(cls, lambda _: refuse_write(), named.get(argument.name))
        args, kwargs = tree_map_only(cls, lambda tensor: tensor.compute(), (args, kwargs or {}))
        result = func(*args, **kwargs)
        if func.is_view and func not in (torch.ops.aten.to.dtype, torch.ops.aten.to.device):
            return tree_map_only(Tensor, lambda view: cls(view, view.device, lambda: view), result)
        return result

    @property
    def data(self) -> Tensor:
        return self

    @data.setter
    def data(self, _value: Tensor) -> None:
        refuse_write()

    def requires_grad_(self, mode: bool = True) -> Tensor:
        if mode:
            refuse_write()
        return self

    def data_ptr(self) -> int:
        raise RuntimeError("an MXFP4 layer's weight is not in memory; call the layer's dequantize()")

    def numpy(self, *, force: bool = False) -> Any:
        return self.compute().numpy(force=force)

    def tolist(self) -> Any:
        return self.compute().tolist()

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self.compute().__reduce_ex__(protocol)

    def __repr__(self, *, tensor_contents: Any = None) -> str:  # type: ignore[override]
        return repr(self.compute())
