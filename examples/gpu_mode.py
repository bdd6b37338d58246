"""The product of GPU MODE's amd-mxfp4-mm task, on that task's tensors: one call quantises A and multiplies.

It imports this package, which the contest's runners do not have, so it is for running the task locally.
"""

from torch import Tensor

import mxfp4_tuned


def custom_kernel(data: tuple[Tensor, Tensor, Tensor, Tensor, Tensor]) -> Tensor:
    a, _b, _b_q, b_shuffle, b_scale_sh = data
    c: Tensor = mxfp4_tuned.gemm(a, mxfp4_tuned.Operand(b_shuffle, b_scale_sh, layout="packed"))
    return c
