"""Compares the output of print_codes with ml_dtypes, for every code of every narrow type."""

import collections
import sys

import ml_dtypes
import numpy as np

BYTES, NIBBLES = np.arange(256, dtype=np.uint8), np.arange(16, dtype=np.uint8)
HALVES = np.arange(65536, dtype=np.uint16)
EXPECTED = {
    "fp8": BYTES.view(ml_dtypes.float8_e4m3fn),
    "bf8": BYTES.view(ml_dtypes.float8_e5m2),
    "e8m0": BYTES.view(ml_dtypes.float8_e8m0fnu),
    "fp4": NIBBLES.view(ml_dtypes.float4_e2m1fn),
    "int4": (NIBBLES ^ 8).view(ml_dtypes.int4),  # offset binary is two's complement with the top bit flipped
    "bf16": HALVES.view(ml_dtypes.bfloat16),
    "fp16": HALVES.view(np.float16),
}

decoded = collections.defaultdict(dict)
for line in sys.stdin:
    name, code, value = line.split()
    decoded[name][int(code)] = float.fromhex(value)

for name, codes in EXPECTED.items():
    with np.errstate(invalid="ignore"):
        expected = codes.astype(np.float64)
    actual = np.array([decoded[name][code] for code in range(len(codes))])
    np.testing.assert_array_equal(actual, expected, err_msg=name)
    zeros = expected == 0
    np.testing.assert_array_equal(np.signbit(actual[zeros]), np.signbit(expected[zeros]), err_msg=name)
    print(f"{name}: all {len(codes)} codes agree with ml_dtypes")
