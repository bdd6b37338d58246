-- The block-scaled formats on the CPU: one launch, and one order of summation.
return {
  source = "scaled.c",
  parameters = {
    { name = "tile_m", tag = "m", values = { 16, 64 } },
    { name = "tile_n", tag = "n", values = { 16, 64 } },
  },
  ---@param op table
  supports = function(op) return not op.packed end,
  legal = function() return true end,
  ---@param p table<string, integer>
  ---@param shape table<string, integer>
  suits = function(p, _, shape) return p.tile_m == 16 or shape.m > 16 end,
  ---@param p table<string, integer>
  describe = function(p)
    return {
      launches = { { suffix = "", threads = 1, grid = { { n = p.tile_n }, { m = p.tile_m } } } },
      order = "scaled_groups",
      cost = {
        tile_m = p.tile_m,
        tile_n = p.tile_n,
        k_step = 32,
        fixed_ns = 5000,
        tile_ns = 50,
        k_latency_ns = p.tile_n * (2 + 0.2 * p.tile_m),
      },
    }
  end,
  general = function() return { { family = "scaled", tile_m = 64, tile_n = 16, batch_invariant = true } } end,
}
