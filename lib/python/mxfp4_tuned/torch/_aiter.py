"""aiter's calling convention."""

import torch
from torch import Tensor

from .._operand import Operand
from ._ops import gemm


def gemm_a4w4(
    A: Tensor,
    B: Tensor,
    A_scale: Tensor,
    B_scale: Tensor,
    bias: Tensor | None = None,
    dtype: torch.dtype = torch.bfloat16,
    alpha: float | None = 1.0,
    beta: float | None = None,
    bpreshuffle: bool | None = True,
    apreshuffle: bool | None = False,
    global_A_scale: Tensor | None = None,
    global_B_scale: Tensor | None = None,
) -> Tensor:
    """A[..., K/2] x B[N, K/2]^T + beta * bias, with B and both scales shuffled as aiter shuffles them.

    A bias is [N] or [1, N]. Unlike aiter's, beta defaults to 1, so that a bias which is passed is added.
    """
    if alpha not in (None, 1.0):
        raise ValueError(f"alpha is {alpha}; only 1.0 is supported")
    if bpreshuffle not in (None, True) or apreshuffle:
        raise ValueError("only bpreshuffle=True with apreshuffle=False is supported")
    if global_A_scale is not None or global_B_scale is not None:
        raise ValueError("global_A_scale and global_B_scale belong to NVFP4, which is not supported")
    if bias is not None:
        bias = bias[0] if bias.dim() == 2 and bias.shape[0] == 1 else bias
        bias = bias if beta is None or beta == 1.0 else bias.float() * beta
    a = Operand(A, A_scale, layout="packed_scales")
    return gemm(a, Operand(B, B_scale, layout="packed"), bias, out_dtype=dtype)
