return {
  source = "quantize.c",
  parameters = { { name = "rows", tag = "r", values = { 8 } } },
  ---@param op table
  supports = function(op) return op.quantizes end,
  legal = function() return true end,
  suits = function() return false end,
  ---@param p table<string, integer>
  describe = function(p)
    local launches = {}
    for i, suffix in ipairs { "", "_gate", "_norm" } do
      launches[i] = { suffix = suffix, threads = 1, grid = { { m = p.rows } } }
    end
    return {
      launches = launches,
      flags = { "-fno-math-errno" }, -- so that a square root needs no libm
      defines = { SIMD = 1 },
      order = "none",
      cost = { tile_m = p.rows, tile_n = 1 },
    }
  end,
}
