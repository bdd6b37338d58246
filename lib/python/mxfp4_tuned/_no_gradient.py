"""Makes backward() fail at a result that autograd did not see, where it would otherwise skip that path."""

import functools
import sys
from typing import Any

from ._tensors import Tensor

_HAVE_GRADIENTS = ("gemm", "moe")  # as operators


@functools.cache
def _barrier() -> Any:
    def forward(context: Any, result: Tensor, name: str, *_inputs: Tensor) -> Tensor:
        context.operation = name
        context.mark_dirty(result)
        return result

    def backward(context: Any, _gradient: Tensor) -> None:
        hint = f"; use mxfp4_tuned.torch.{context.operation}" if context.operation in _HAVE_GRADIENTS else ""
        raise RuntimeError(f"mxfp4_tuned.{context.operation} has no gradient{hint}")

    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    return type("NoGradient", (sys.modules["torch"].autograd.Function,), methods)


def refuse_backward(name: str, result: Tensor, *inputs: Tensor | None) -> Tensor:
    for tensor in inputs:
        if getattr(tensor, "requires_grad", False) and sys.modules["torch"].is_grad_enabled():
            return _barrier().apply(result, name, *inputs)
    return result
