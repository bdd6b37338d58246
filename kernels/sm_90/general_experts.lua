-- The kernels that serve untuned expert layers.

local NAMES = {
  "tile_m", "warp_mma", "sorts", "producers", "most_resident", "tile_n", "groups_k", "split",
  "down_tile_n", "down_groups_k", "down_split",
}
local KERNELS = {
  { 8, 1, 0, 4, 1, 192, 2, 1, 192, 2, 2, max_m = 2 },
  { 8, 1, 0, 4, 2, 256, 1, 1, 128, 2, 1, min_m = 3, max_m = 8 },
  { 8, 1, 1, 2, 3, 256, 1, 1, 192, 1, 1, min_m = 9, max_rows = 3 },
  { 32, 0, 1, 0, 3, 128, 1, 1, 128, 1, 1, max_rows = 12 },
  { 64, 0, 1, 0, 2, 128, 1, 1, 128, 1, 1, min_rows = 13, max_rows = 48 },
  { 128, 0, 1, 0, 1, 192, 1, 1, 192, 1, 1, min_rows = 49 },
}

---@return table[]
return function()
  local kernels = {}
  for i, row in ipairs(KERNELS) do
    local kernel = { family = "experts", min_m = row.min_m, max_m = row.max_m }
    kernel.min_rows, kernel.max_rows = row.min_rows, row.max_rows
    for j, name in ipairs(NAMES) do
      kernel[name] = row[j]
    end
    kernel.batch_invariant = kernel.warp_mma == 0
    kernels[i] = kernel
  end
  return kernels
end
