-- The dense product with MXFP4 weights; dot.c describes the launches.
local panel = require "panel"

return {
  source = "dot.c",
  parameters = {
    { name = "tile_m", tag = "m", values = { 4, 16, 64 } },
    { name = "tile_n", tag = "n", values = { 16, 64, 256 } },
    { name = "split_k", tag = "sk", values = { 1, 2 } },
    { name = "simd", tag = "simd", values = { 0, 1 } }, -- 1 takes AVX2 where the processor has it
  },
  ---@param op table
  supports = function(op) return op.packed end,
  ---@param p table<string, integer>
  ---@param shape table<string, integer>
  suits = function(p, _, shape) return p.simd == 1 and p.tile_m < 4 * shape.m + 4 end,
  ---@param p table<string, integer>
  ---@param op table
  describe = function(p, op)
    local columns, rows = { n = p.tile_n }, { m = p.tile_m }
    local launches = {
      { suffix = "_prepare", grid = { { m = panel.PREPARE_ROWS } } },
      { suffix = "", grid = { columns, rows, { scale = p.split_k } } },
    }
    local partial_sums = nil
    if p.split_k > 1 then
      partial_sums = { scale = 4 * p.split_k, m = 1, n = 1 }
      table.insert(launches, { suffix = "_reduce", grid = { columns, rows } })
    end
    local cost = panel.cost(p, op, p.tile_n)
    cost.split_k, cost.c_ns = p.split_k, p.split_k
    return {
      launches = launches,
      workspace = { { scale = panel.block_bytes(p, op), m = 1, k = 32 }, partial_sums },
      partial_sums = partial_sums,
      defines = panel.defines(p, op),
      order = "blocks_in_" .. p.split_k,
      cost = cost,
    }
  end,
}
