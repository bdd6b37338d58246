local tiles = {}
for tile = 1, 26 do
  tiles[tile] = tile
end

return {
  source = "toy.c",
  parameters = {
    { name = "tile", tag = "t", values = tiles },
    { name = "split", tag = "s", values = { 1, 2 } },
  },
  describe = function(p)
    return {
      launches = { { threads = 1, grid = { { m = p.tile } } } },
      partial_sums = p.split > 1 and { scale = 8, m = 1, n = 1 } or nil,
      order = "split" .. p.split,
      cost = { fixed_ns = 9000 + 1000 * math.abs(p.tile - 3) + 100 * p.split },
    }
  end,
}
