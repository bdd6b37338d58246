-- The expert layer; experts.c describes the launches.
local digits = require "digits"

return {
  kind = "experts",
  source = "experts.c",
  parameters = {
    { name = "tile_m", tag = "m", values = { 4, 16, 64 } }, -- also the sort's block
    { name = "tile_n", tag = "n", values = { 32, 128 } }, -- columns of h, each a row of the gate and one of up
    { name = "down_tile_n", tag = "dn", values = { 64, 256 } },
    { name = "simd", tag = "simd", values = { 0, 1 } }, -- 1 takes AVX2 where the processor has it
  },
  ---@param p table<string, integer>
  ---@param shape table<string, integer>
  suits = function(p, _, shape) return p.simd == 1 and p.tile_m < 4 * shape.m + 4 end,
  ---@param p table<string, integer>
  ---@param op table
  describe = function(p, op)
    local tokens, tiles = { m = digits.PREPARE_ROWS }, { rows = "tiles", m = p.tile_m }
    local cost = digits.cost(p, op, 2 * p.tile_n)
    cost.down = digits.cost(p, op, p.down_tile_n)
    return {
      launches = {
        { suffix = "_prepare", grid = { tokens } },
        { suffix = "", grid = { { n = p.tile_n }, tiles } },
        { suffix = "_down", grid = { { k = p.down_tile_n }, tiles } },
        { suffix = "_combine", grid = { tokens } },
      },
      workspace = {
        { scale = 2, rows = "slots", k = 1 },
        { scale = digits.block_bytes(op), m = 1, k = 32 },
        { scale = digits.block_bytes(op), rows = "slots", n = 32 },
        { scale = 4 * (2 + p.tile_m), rows = "tiles", m = p.tile_m },
      },
      defines = digits.defines(op),
      flags = { "-fno-trapping-math" }, -- or GCC leaves the gate's comparisons as branches
      order = "blocks",
      cost = cost,
    }
  end,
}
