local common = require "common"

return {
  source = "quantize.cu",
  parameters = {
    { name = "rows", tag = "r", values = { 4 } },
    { name = "threads", tag = "t", values = { 128 } },
  },
  ---@param op table
  supports = function(op) return op.quantizes end,
  legal = function() return true end,
  suits = function() return false end,
  ---@param p table<string, integer>
  describe = function(p)
    return {
      launches = { { suffix = "", threads = p.threads, grid = { { k = 8 * p.threads }, { m = p.rows } } } },
      flags = common.FLAGS,
      order = "none",
      cost = { tile_m = p.rows, tile_n = 1 },
    }
  end,
}
