-- The expert layer; experts.c describes the launches.
local panel = require "panel"

return {
  kind = "experts",
  source = "experts.c",
  parameters = {
    { name = "tile_m", tag = "m", values = { 4, 16, 48 } }, -- also the sort's block
    { name = "tile_n", tag = "n", values = { 32, 128 } }, -- columns of h: as many of the gate, and of up
    { name = "down_tile_n", tag = "dn", values = { 64, 256 } },
    { name = "floats", tag = "f", values = { 0, 1 } }, -- the main loop's form: see panel.h
    { name = "simd", tag = "simd", values = { 0, 1 } }, -- 1 takes AVX2 where the processor has it
  },
  ---@param p table<string, integer>
  ---@param op table
  legal = function(p, op)
    return p.floats == 0 or op.name == "w4a16" and p.tile_m > 4, "floats are for many rows of bf16"
  end,
  ---@param p table<string, integer>
  ---@param shape table<string, integer>
  suits = function(p, _, shape) return p.simd == 1 and p.tile_m < 4 * shape.m + 4 end,
  ---@param p table<string, integer>
  ---@param op table
  describe = function(p, op)
    local tokens, tiles = { m = panel.PREPARE_ROWS }, { rows = "tiles", m = p.tile_m }
    local cost = panel.cost(p, op, 2 * p.tile_n)
    cost.down = panel.cost(p, op, p.down_tile_n)
    return {
      launches = {
        { suffix = "_prepare", grid = { tokens } },
        { suffix = "", grid = { { n = p.tile_n }, tiles } },
        { suffix = "_down", grid = { { k = p.down_tile_n }, tiles } },
        { suffix = "_combine", grid = { tokens } },
      },
      workspace = {
        { scale = 2, rows = "slots", k = 1 },
        { scale = panel.block_bytes(p, op), m = 1, k = 32 },
        { scale = panel.block_bytes(p, op), rows = "slots", n = 32 },
        { scale = 4 * (2 + p.tile_m), rows = "tiles", m = p.tile_m },
      },
      defines = panel.defines(p, op),
      flags = { "-fno-trapping-math" }, -- or GCC leaves the gate's comparisons as branches
      order = p.floats == 1 and "float_blocks" or "blocks",
      cost = cost,
    }
  end,
}
