-- The modes of examples/block_scaled.py: they have every type of value and scale, and every group of k.
return {
  operations = {
    "fp8_fp32_1x128_by_fp8_fp32_128x128",
    "bf8_fp32_1x128_by_bf8_fp32_1x128",
    "fp8_fp32_1x128_by_fp8",
    "int4_fp8_1x128_by_fp8",
    "bf8_bf8_1x128_by_int4",
    "bf8_by_bf8_fp32_32x128",
    "fp8_by_int4_fp8_8x128",
    "bf16_by_bf16_e8m0_1x32",
    "bf16_by_bf8_e8m0_1x64",
    "bf16_by_fp4_e8m0_1x128",
  },
  shapes = { { 16, 4096, 4096 } },
}
