-- The kernels that serve untuned shapes. They were chosen one at a time, each for what it added over some
-- 200 Llama, DeepSeek and gpt-oss shapes on an H100, when the cost model picks among them.

-- tile_m, tile_n, groups_k, split, producers, resident; the most useful first.
local PIPELINES = {
  { 16, 64, 4, 1, 8, 1 },
  { 128, 64, 1, 1, 0, 1 },
  { 64, 64, 2, 1, 0, 1 },
  { 16, 64, 4, 2, 8, 1 },
  { 128, 128, 1, 1, 0, 1 },
  { 32, 64, 2, 1, 0, 1 },
  { 64, 64, 2, 2, 0, 1 },
  { 256, 128, 1, 1, 0, 1 },
  { 16, 128, 1, 1, 4, 2 },
  { 8, 64, 2, 3, 4, 1 },
  { 8, 128, 2, 1, 4, 1 },
  { 128, 192, 1, 1, 0, 1 },
  { 32, 64, 2, 2, 0, 1 },
  { 32, 128, 2, 1, 0, 1 },
  { 16, 192, 1, 2, 4, 1 },
  { 64, 192, 1, 2, 0, 1 },
  { 64, 64, 1, 1, 0, 2 },
}

-- Bounds on M spare a call the estimates of kernels that could not win.
local MAX_M = { [8] = 16, [16] = 64, [32] = 128, [64] = 512 }

---Each takes 9 KiB of the archive, so the less usual operations get fewer.
---@param op table
---@return integer
local function count(op) return op.quantizes and #PIPELINES or op.a.type == "bf16" and 11 or 9 end

---@param op table
---@return table[]
return function(op)
  if not op.packed then return require("scaled").general(op) end
  local kernels = {}
  for i = 1, count(op) do
    local tile_m, tile_n, groups_k, split, producers, resident = table.unpack(PIPELINES[i])
    kernels[i] = {
      family = "pipeline",
      tile_m = tile_m,
      tile_n = tile_n,
      warp_n = 16,
      groups_k = groups_k,
      split = split,
      producers = producers,
      stages = 2,
      resident = resident,
      min_m = tile_m > 16 and tile_m // 2 + 1 or nil,
      max_m = MAX_M[tile_m],
      batch_invariant = groups_k == 1 and split == 1,
    }
  end
  return kernels
end
