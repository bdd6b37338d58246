-- general.csv has the kernels that serve untuned shapes. These are only where `mxfp4-tune fit` starts from,
-- and what remains if that file is outdated. They set the order of summation of batch-invariant calls.

---@param tile_m integer
---@param tile_n integer
---@param resident integer
---@return table
local function pipeline(tile_m, tile_n, resident)
  return {
    family = "pipeline",
    tile_m = tile_m,
    tile_n = tile_n,
    warp_n = 16,
    groups_k = 1,
    split = 1,
    producers = 0,
    stages = 2,
    resident = resident,
    batch_invariant = true,
  }
end

---@param op table
---@return table[]
return function(op)
  if op.packed then return { pipeline(16, 64, 2), pipeline(128, 128, 1) } end
  local configurations, prefill = require("scaled").general(), require "scaled_prefill"
  if not prefill.supports(op) then return configurations end
  return table.move(prefill.general, 1, #prefill.general, #configurations + 1, configurations)
end
