-- The kernels that serve untuned shapes: of 1,491 timed on an H100, the set that a search found fastest over
-- 520 shapes of language models, when the cost model picks. Decoding on large weights counted threefold, a
-- large loss more than several small ones, and batch-invariant calls a little. None of those shapes has an
-- N and K of tests/bench/untuned.csv.

-- tile_m, tile_n, groups_k, split, producers, stages, resident
local FOR_ALL = {
  { 16, 64, 1, 1, 0, 4, 2 },
  { 16, 128, 1, 2, 4, 2, 2 },
  { 16, 128, 1, 8, 4, 2, 2 },
  { 32, 64, 2, 2, 0, 2, 2 },
  { 48, 64, 1, 1, 0, 4, 2 },
  { 64, 64, 2, 1, 0, 2, 1 },
  { 128, 64, 1, 1, 0, 4, 1 },
  { 256, 128, 1, 1, 0, 2, 1 },
}
local FOR_BF16_A = {
  { 8, 64, 2, 2, 4, 2, 1 },
  { 8, 192, 1, 4, 4, 2, 2 },
  { 64, 64, 2, 2, 0, 2, 1 },
  { 128, 128, 1, 1, 0, 2, 1 },
}
local FOR_W4A4 = {
  { 16, 192, 1, 4, 8, 2, 1 },
  { 32, 128, 1, 2, 4, 2, 2 },
  { 32, 192, 1, 4, 4, 2, 1 },
  { 64, 192, 1, 4, 0, 2, 1 },
  { 96, 128, 1, 2, 0, 2, 1 },
  { 192, 128, 1, 1, 0, 2, 1 },
}

-- By tile_m. Bounds on M spare a call the estimates of kernels that could not win.
local MIN_M = { [32] = 17, [48] = 25, [64] = 33, [96] = 65, [128] = 65, [192] = 129, [256] = 129 }
local MAX_M = { [8] = 16, [16] = 64, [32] = 128, [48] = 256, [64] = 512, [96] = 1024 }

---Each takes over 8 KiB of the archive, so the less usual operations get fewer.
---@param op table
---@return integer[][]
local function pipelines(op)
  local lists = { FOR_ALL, op.a.type == "bf16" and FOR_BF16_A or {}, op.quantize_a and FOR_W4A4 or {} }
  local all = {}
  for _, list in ipairs(lists) do
    table.move(list, 1, #list, #all + 1, all)
  end
  return all
end

---@param op table
---@return table[]
return function(op)
  if not op.packed then return require("scaled").general(op) end
  local kernels = {}
  for i, row in ipairs(pipelines(op)) do
    local tile_m, tile_n, groups_k, split, producers, stages, resident = table.unpack(row)
    kernels[i] = {
      family = "pipeline",
      tile_m = tile_m,
      tile_n = tile_n,
      warp_n = 16,
      groups_k = groups_k,
      split = split,
      producers = producers,
      stages = stages,
      resident = resident,
      min_m = MIN_M[tile_m],
      max_m = MAX_M[tile_m],
      batch_invariant = groups_k == 1 and split == 1,
    }
  end
  return kernels
end
