"""aiter's calling conventions."""

from typing import Any

import torch
from torch import Tensor

from .._operand import Layout, Operand
from ._fused_ops import gate_quantize, norm_quantize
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


def _scale_layout(shuffle: bool | None, scale_shuffle_padding: bool | None) -> Layout:
    if scale_shuffle_padding and not shuffle:
        raise ValueError("scale_shuffle_padding is supported only with shuffle=True")
    return "packed_scales" if shuffle else "plain"


def fused_rms_mxfp4_quant(
    x1: Tensor,
    x1_weight: Tensor,
    x1_epsilon: float,
    x2: Tensor | None = None,
    x2_weight: Tensor | None = None,
    x2_epsilon: float = 0.0,
    res1: Tensor | None = None,
    shuffle: bool | None = False,
    scale_shuffle_padding: bool | None = False,
    output_unquantized_inp1: bool = False,
) -> tuple[tuple[Tensor, Any], Tensor | None, Tensor | None, Tensor | None]:
    """Gives (codes, scales), the normalised x1 + res1, the normalised x2, and x1 + res1.

    x2 is normalised by PyTorch, in a launch of its own. Shuffled scales are padded to 32 rows, not 256.
    """
    layout = _scale_layout(shuffle, scale_shuffle_padding)
    first = norm_quantize(
        x1, x1_weight, x1_epsilon, res1, layout=layout, keep_unquantized=output_unquantized_inp1
    )
    second = None if x2 is None else torch.nn.functional.rms_norm(x2, x2.shape[-1:], x2_weight, x2_epsilon)
    return (first.operand.values, first.operand.scales), first.unquantized, second, first.residual


def act_mul_and_mxfp4_quant(
    x: Tensor,
    activation: str,
    scaling_mode: str = "even",
    shuffle: bool = False,
    scale_shuffle_padding: bool = False,
) -> tuple[Tensor, Any]:
    """Gives the codes and scales of silu(g) * u, where x's rows hold g and then u."""
    if (activation, scaling_mode) != ("silu", "even"):
        raise ValueError(f"{activation!r} with {scaling_mode!r} is not supported; only 'silu' with 'even' is")
    operand = gate_quantize(x, layout=_scale_layout(shuffle, scale_shuffle_padding)).operand
    return operand.values, operand.scales
