-- The dense W4A16 product for many rows: dot.c, with its main loop in floats.
local dot = require "dot"

return {
  source = "dot.c",
  parameters = {
    { name = "tile_m", tag = "m", values = { 24, 48, 96 } },
    { name = "tile_n", tag = "n", values = { 32, 64, 256 } },
    { name = "simd", tag = "simd", values = { 0, 1 } },
  },
  ---@param op table
  supports = function(op) return op.name == "w4a16" end,
  ---@param p table<string, integer>
  ---@param shape table<string, integer>
  suits = function(p, _, shape) return p.simd == 1 and p.tile_m <= 4 * shape.m end,
  ---@param p table<string, integer>
  ---@param op table
  describe = function(p, op)
    local description = dot.describe(setmetatable({ floats = 1, split_k = 1 }, { __index = p }), op)
    description.defines.FLOATS, description.defines.SPLIT_K, description.order = 1, 1, "float_blocks"
    return description
  end,
}
