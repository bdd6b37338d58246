local common = require "common"

return {
  source = "quantize.cu",
  parameters = { { name = "rows", tag = "r", values = { 4 } } },
  ---@param op table
  supports = function(op) return op.quantizes end,
  legal = function() return true end,
  suits = function() return false end,
  ---@param p table<string, integer>
  describe = function(p)
    local segments = { { k = 1024 }, { m = p.rows } }
    return {
      launches = {
        { suffix = "", threads = 32 * p.rows, grid = segments },
        { suffix = "_gate", threads = 32 * p.rows, grid = segments },
        { suffix = "_norm", threads = 1024, shared_bytes = 128, grid = { { m = 1 } } },
      },
      flags = common.FLAGS,
      order = "none",
      cost = { tile_m = p.rows, tile_n = 1 },
    }
  end,
}
