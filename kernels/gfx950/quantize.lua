local common = require "common"

return {
  source = "quantize.hip",
  parameters = { { name = "rows", tag = "r", values = { 16 } } },
  ---@param op table
  supports = function(op) return op.quantizes end,
  legal = function() return true end,
  suits = function() return false end,
  ---@param p table<string, integer>
  describe = function(p)
    return {
      launches = {
        common.quantizing_launch("", p.rows),
        { suffix = "_gate", threads = 256, grid = { { k = 2048 }, { m = 4 } } },
        { suffix = "_norm", threads = 1024, grid = { { m = 1 } } },
      },
      flags = common.flags { preload = 0 }, -- it needs arguments that cannot be preloaded
      order = "none",
      cost = { tile_m = p.rows, tile_n = 1 },
    }
  end,
}
