-- The kernels that serve untuned shapes.

---@return table
local function pipeline(tile_m, tile_n, warp_n, groups_k, split, producers, stages, resident)
  return {
    family = "pipeline",
    tile_m = tile_m,
    tile_n = tile_n,
    warp_n = warp_n,
    groups_k = groups_k,
    split = split,
    producers = producers,
    stages = stages,
    resident = resident,
    batch_invariant = groups_k == 1 and split == 1,
  }
end

---@param op table
---@return table[]
return function(op)
  if not op.packed then return require("scaled").general(op) end
  return {
    { family = "direct", tile_m = 8, tile_n = 32, warps = 8, words = 2, depth = 1, split = 1 },
    pipeline(16, 128, 16, 1, 1, 4, 4, 1),
    pipeline(16, 128, 16, 1, 2, 4, 4, 1),
    pipeline(64, 128, 16, 1, 1, 0, 4, 1),
    pipeline(128, 256, 32, 1, 1, 0, 2, 1),
  }
end
