-- DeepSeek-R1's FP8 layers at tensor-parallel 8: A has a scale for each 1 x 128, B for each 128 x 128.
local m = { 1, 16, 64, 4096 }

return {
  operations = { "fp8_fp32_1x128_by_fp8_fp32_128x128" },
  shapes = {
    { m = m, n = 2112, k = 7168 }, -- q_a and kv_a
    { m = m, n = 3072, k = 1536 }, -- q_b
    { m = m, n = 4096, k = 512 }, -- kv_b
    { m = m, n = 7168, k = 2048 }, -- o
    { m = m, n = 4608, k = 7168 }, -- dense gate and up
    { m = m, n = 7168, k = 2304 }, -- dense down
    { m = m, n = 512, k = 7168 }, -- expert gate and up
    { m = m, n = 7168, k = 256 }, -- expert down
  },
  search = "exhaustive",
}
