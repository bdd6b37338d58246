"""Tells when a call may skip PyTorch's dispatcher, which costs a Python operator more than a small GEMM."""

import torch
from torch import _C, Tensor
from torch.autograd import forward_ad

from ._ops import ALIGNMENT


def is_plain(tensor: Tensor) -> bool:
    """Real, contiguous and aligned memory that autograd does not follow."""
    return (
        type(tensor) is Tensor
        and tensor.layout is torch.strided
        and not (tensor.requires_grad or tensor.is_nested or tensor.is_meta)
        and _C._has_storage(tensor)
        and tensor.is_contiguous()
        and tensor.data_ptr() % ALIGNMENT == 0
    )


def is_plain_call(x: Tensor) -> bool:
    """x is plain bf16, and nothing traces, transforms or casts the operators that run on it."""
    return (
        not (
            torch.compiler.is_compiling()
            or _C._are_functorch_transforms_active()
            or _C._len_torch_dispatch_stack()
            or _C._is_torch_function_mode_enabled()
            or _C._is_any_autocast_enabled()
            or _C._is_tracing()
            or forward_ad._current_level >= 0
        )
        and is_plain(x)
        and x.dtype is torch.bfloat16
    )
