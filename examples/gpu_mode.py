"""An entry for GPU MODE's amd-mxfp4-mm task: one call quantises A and multiplies it by the weights."""

from torch import Tensor

import mxfp4_tuned


def custom_kernel(data: tuple[Tensor, Tensor, Tensor, Tensor, Tensor]) -> Tensor:
    a, _b, _b_q, b_shuffle, b_scale_sh = data
    c: Tensor = mxfp4_tuned.gemm(a, mxfp4_tuned.Operand(b_shuffle, b_scale_sh, layout="packed"))
    return c
