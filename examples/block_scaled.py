"""Quantises one product to each block-scaled mode, runs it, and checks it against float64.

It needs a build that holds the formats; docs/formats.md has the commands.
"""

import argparse
import sys
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

import mxfp4_tuned

M, N, K = 5, 200, 416  # ragged: the last groups of N and of K are short

DTYPES: dict[str, Any] = {
    "fp32": np.float32,
    "bf16": ml_dtypes.bfloat16,
    "fp8": ml_dtypes.float8_e4m3fn,
    "bf8": ml_dtypes.float8_e5m2,
    "fp4": ml_dtypes.float4_e2m1fn,
    "e8m0": ml_dtypes.float8_e8m0fnu,
}
# What a group's largest magnitude is scaled to.
LARGEST = {"bf16": 1, "fp8": 448, "bf8": 57344, "fp4": 6, "int4": 7}


class Format(NamedTuple):
    type: str
    scale_type: str | None = None
    group: tuple[int, int] = (1, 128)


MODES = {
    "ABQuant, DeepSeek's": (Format("fp8", "fp32"), Format("fp8", "fp32", (128, 128))),
    "ABQuant, by column": (Format("bf8", "fp32"), Format("bf8", "fp32")),
    "AQuant": (Format("fp8", "fp32"), Format("fp8")),
    "AQuant, int4 A": (Format("int4", "fp8"), Format("fp8")),
    "AQuant, int4 B": (Format("bf8", "bf8"), Format("int4")),
    "BQuant": (Format("bf8"), Format("bf8", "fp32", (32, 128))),
    "BQuant, int4 B": (Format("fp8"), Format("int4", "fp8", (8, 128))),
    "MX, bf16": (Format("bf16"), Format("bf16", "e8m0", (1, 32))),
    "MX, bf8": (Format("bf16"), Format("bf8", "e8m0", (1, 64))),
    "MX, fp4": (Format("bf16"), Format("fp4", "e8m0", (1, 128))),
}


def group_scales(x: NDArray[Any], largest: float, scale_type: str, group: tuple[int, int]) -> NDArray[Any]:
    peaks = np.abs(x)
    for axis, size in enumerate(group):
        peaks = np.maximum.reduceat(peaks, np.arange(0, x.shape[axis], size), axis)
    scales: NDArray[Any] = peaks / largest
    if scale_type == "e8m0":
        scales = np.exp2(np.ceil(np.log2(scales)))
    return scales.astype(DTYPES[scale_type])


def encode(x: NDArray[Any], value_type: str) -> tuple[NDArray[Any], NDArray[Any]]:
    """The array that the library takes, and the values that it stands for."""
    if value_type == "int4":  # offset binary, the even k in the high nibble
        rounded = np.clip(np.rint(x), -8, 7)
        codes = (rounded + 8).astype(np.uint8)
        return codes[:, 0::2] << 4 | codes[:, 1::2], rounded
    values = x.astype(DTYPES[value_type])
    if value_type == "fp4":  # the even k in the low nibble
        codes = values.view(np.uint8)
        return codes[:, 0::2] | codes[:, 1::2] << 4, values.astype(np.float64)
    return values, values.astype(np.float64)


def on_device(array: NDArray[Any], device: str) -> Any:
    if device == "cpu":
        return array
    import torch  # noqa: PLC0415 (only a GPU needs it)

    return torch.from_numpy(array.view(np.uint8)).to(device).view(getattr(torch, array.dtype.name))


def quantize(x: NDArray[Any], form: Format, device: str) -> tuple[mxfp4_tuned.Operand, NDArray[Any]]:
    """The operand, and the matrix that it stands for."""
    if form.scale_type is None:
        values, exact = encode(x, form.type)
        return mxfp4_tuned.Operand(on_device(values, device), type=form.type), exact
    # An 8-bit scale has no more range than the values, so the two share it.
    largest = min(LARGEST[form.type], 7) if form.scale_type in ("fp8", "bf8") else LARGEST[form.type]
    scales = group_scales(x, largest, form.scale_type, form.group)
    spread = np.kron(scales.astype(np.float64), np.ones(form.group))[: x.shape[0], : x.shape[1]]
    values, exact = encode(x / spread, form.type)
    operand = mxfp4_tuned.Operand(
        on_device(values, device), on_device(scales, device), type=form.type, group=form.group
    )
    return operand, exact * spread


def run_mode(name: str, device: str) -> bool:
    random = np.random.default_rng(0)
    a, exact_a = quantize(random.normal(size=(M, K)), MODES[name][0], device)
    b, exact_b = quantize(random.normal(size=(N, K)), MODES[name][1], device)

    c = mxfp4_tuned.gemm(a, b, out_dtype="float16", keep_a=True)

    exact = exact_a @ exact_b.T
    allowed = 2**-11 * np.abs(exact) + 2**-10 * (np.abs(exact_a) @ np.abs(exact_b).T)
    share = np.max(np.abs(np.array(c.tolist()) - exact) / allowed)
    verdict = "ok" if share <= 1 else "WRONG"
    print(f"{name:20} {verdict:5} {mxfp4_tuned.explain(a, b, keep_a=True).kernel}")
    return verdict == "ok"


def main() -> int:
    parser = argparse.ArgumentParser(description="Runs each block-scaled mode, and checks it.")
    parser.add_argument("--device", default="cpu", help="cpu, or a PyTorch device such as cuda")
    device = parser.parse_args().device
    try:
        passed = [run_mode(name, device) for name in MODES]
    except mxfp4_tuned.Error as error:
        print(error, file=sys.stderr)
        return 1
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
