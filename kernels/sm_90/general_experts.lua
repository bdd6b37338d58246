-- As general.lua, for expert layers: where `mxfp4-tune fit` starts from.

---@param tile_m integer
---@param tile_n integer
---@param most_resident integer
---@return table
local function experts(tile_m, tile_n, most_resident)
  return {
    family = "experts",
    tile_m = tile_m,
    warp_mma = 0,
    sorts = 1,
    producers = 0,
    most_resident = most_resident,
    tile_n = tile_n,
    groups_k = 1,
    split = 1,
    down_tile_n = tile_n,
    down_groups_k = 1,
    down_split = 1,
    batch_invariant = true,
  }
end

---@return table[]
return function() return { experts(32, 128, 3), experts(128, 192, 1) } end
