"""The dense call of another build, through its C interface: the package refuses builds older than itself."""

import ctypes
import functools
from collections.abc import Iterator
from pathlib import Path

import torch
from contender import Variant
from dense_problem import DenseProblem
from ours import QUANTIZE_A, packed_copies

from mxfp4_tuned import Operand, _abi


class OtherBuild:
    def __init__(self, folder: Path) -> None:
        self.library = ctypes.CDLL(str((folder / "libmxfp4_tuned.so").resolve()), ctypes.RTLD_LOCAL)
        self.library.mxfp4_status_string.restype = ctypes.c_char_p
        self.context = ctypes.c_void_p()
        self._check(self.library.mxfp4_open(0, ctypes.byref(self.context)))

    def _check(self, status: int) -> None:
        if status:
            raise RuntimeError(self.library.mxfp4_status_string(status).decode())

    def _call(self, function: str, *structs: ctypes.Structure | ctypes.c_size_t) -> None:
        self._check(getattr(self.library, function)(self.context, *map(ctypes.byref, structs)))

    def dense(self, operation: str, overlap: bool, problem: DenseProblem) -> Iterator[Variant]:
        """An older build takes today's struct as long as the fields that it lacks are zero."""
        args = _abi.GemmArgs(
            size=ctypes.sizeof(_abi.GemmArgs),
            m=problem.m,
            n=problem.n,
            k=problem.k,
            a=problem.a.data_ptr(),
            c=problem.c.data_ptr(),
            scale_rule=_abi.SCALE_RULES[problem.scale_rule],
            keep_a=operation == "w4a16",
            quantize_a=_abi.TYPES["fp8"] if operation == "w4a8" else 0,
            overlap_previous=overlap,
        )
        needed, kernel = ctypes.c_size_t(), _abi.Explanation(size=ctypes.sizeof(_abi.Explanation))
        self._call("mxfp4_workspace_bytes", args, needed)
        self._call("mxfp4_explain", args, kernel)
        workspace = problem.a.new_empty(needed.value + 16, dtype=torch.uint8)

        def call(weights: Operand) -> torch.Tensor:
            args.b, args.b_scale = weights.values.data_ptr(), weights.scales.data_ptr()
            args.workspace, args.workspace_bytes = workspace.data_ptr(), len(workspace)
            args.stream = torch.cuda.current_stream().cuda_stream
            self._call("mxfp4_gemm", args)
            return problem.c

        check = functools.partial(problem.check_ours, QUANTIZE_A[operation])
        yield Variant(kernel.kernel.decode(), call, packed_copies(problem), check, overlap)
