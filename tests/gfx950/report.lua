-- What report.py tunes: a shape or two for each regime that the simulator's clock must get right.
return {
  shapes = {
    { 4, 2880, 512 },
    { 16, 2112, 7168 },
    { 64, 7168, 2048 },
    { 256, 3072, 1536 },
    { operation = "w4a4_prequant", m = { 1, 64, 512, 4096 }, n = 8192, k = 8192 },
    { operation = "w4a8", m = { 16, 2048 }, n = 4096, k = 4096 },
    { operation = "w4a16", m = { 16, 2048 }, n = 4096, k = 4096 },
    { operation = "moe_w4a4", m = { 1, 64, 2048 }, n = 2880, k = 2880, experts = 32, top_k = 4 },
  },
  trials = 24,
  budget = 300,
}
