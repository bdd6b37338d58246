-- The kernels that serve untuned expert layers.

local NAMES = {
  "tile_m", "sorts", "producers", "most_resident", "tile_n", "groups_k", "split",
  "down_tile_n", "down_groups_k", "down_split",
}
local KERNELS = {
  { 8, 0, 4, 2, 64, 2, 1, 64, 2, 1, max_m = 4 },
  { 8, 0, 4, 2, 128, 1, 1, 128, 1, 1, max_m = 16 },
  { 16, 1, 4, 2, 128, 1, 1, 128, 1, 1, max_rows = 12 },
  { 64, 1, 0, 2, 128, 1, 1, 128, 1, 1, min_rows = 13, max_rows = 48 },
  { 128, 1, 0, 1, 192, 1, 1, 192, 1, 1, min_rows = 49 },
}

---@return table[]
return function()
  local kernels = {}
  for i, row in ipairs(KERNELS) do
    local kernel = { family = "experts", warp_mma = 0, prefetches = 0, max_m = row.max_m, min_rows = row.min_rows, max_rows = row.max_rows }
    for j, name in ipairs(NAMES) do
      kernel[name] = row[j]
    end
    kernel.batch_invariant = kernel.groups_k * kernel.split * kernel.down_groups_k * kernel.down_split == 1
    kernels[i] = kernel
  end
  return kernels
end
