"""Which kernel a call would run."""

import ctypes
from typing import NamedTuple

from . import _abi
from ._library import Context


class Explanation(NamedTuple):
    """The fields of mxfp4_explanation, and the workspace that is enough for every M up to this one."""

    kernel: str
    origin: str
    launches: int
    tuned_m: int
    device: str
    microseconds: float
    workspace_bytes: int


def explanation_of(
    context: Context, function: str, args: ctypes.Structure, action: str, workspace_bytes: int
) -> Explanation:
    functions = context.library.functions
    answer = _abi.Explanation(size=ctypes.sizeof(_abi.Explanation))
    context.library.check(getattr(functions, function)(context.handle, args, answer), action)
    return Explanation(
        kernel=answer.kernel.decode(),
        origin=functions.mxfp4_origin_string(answer.origin).decode(),
        launches=answer.launches,
        tuned_m=answer.tuned_m,
        device=answer.device.decode(),
        microseconds=answer.microseconds,
        workspace_bytes=workspace_bytes,
    )
