-- The cpu target's W4A16 kernel with a flaw, for a copy of kernels/cpu. Flaw 0 is none.
local sound = require "dot"

return {
  source = "faulty.inc",
  parameters = { { name = "flaw", tag = "f", values = { 0, 1, 2, 3, 4, 5 } } },
  supports = function(op) return op.name == "w4a16" end,
  describe = function(_, op)
    local description = sound.describe({ tile_m = 64, tile_n = 64, split_k = 1, simd = 1 }, op)
    for name, value in pairs { TILE_M = 64, TILE_N = 64, SPLIT_K = 1, SIMD = 1 } do
      description.defines[name] = value
    end
    description.flags = { "-xc" }
    return description
  end,
}
