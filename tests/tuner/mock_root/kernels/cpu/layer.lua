return {
  kind = "experts",
  source = "other.c",
  parameters = { { name = "tile", tag = "t", values = { 1, 2, 4, 8 } } },
  describe = function(p)
    return {
      launches = { { threads = 1, grid = { { m = p.tile, rows = "tiles" } } } },
      order = "ascending",
      cost = { tile_m = p.tile, fixed_ns = 9000 + p.tile },
    }
  end,
}
