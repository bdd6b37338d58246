-- Floats overtake digits at about this many rows of bf16 that share their weights.
local FLOAT_ROWS = 12

---@param op table
---@return table[]
local function general(op)
  if not op.packed then return require("scaled").general(op) end
  local digits = { family = "dot", tile_m = 16, tile_n = 64, split_k = 1, simd = 1, batch_invariant = true }
  if op.name ~= "w4a16" then return { digits } end
  return { digits, { family = "fma", tile_m = 48, tile_n = 64, simd = 1, min_m = FLOAT_ROWS } }
end

---@param op table
---@return table[]
local function general_experts(op)
  local digits = { family = "experts", tile_m = 16, tile_n = 32, down_tile_n = 256, floats = 0, simd = 1 }
  local floats = { family = "experts", tile_m = 48, tile_n = 32, down_tile_n = 256, floats = 1, simd = 1 }
  digits.batch_invariant, floats.min_rows = true, FLOAT_ROWS
  return op.name == "w4a16" and { digits, floats } or { digits }
end

return {
  families = { "dot", "fma", "scaled", "experts" },
  quantizer = { family = "quantize", rows = 8 },
  general = general,
  general_experts = general_experts,
  -- The host compiler reports no resources, and a spill is no cliff on a CPU.
  resources = function()
    return { registers = 0, spills = 0, scratch_bytes = 0, shared_bytes = 0, occupancy = 1 }
  end,
  limits = { registers = 0, spills = 0, scratch_bytes = 0, shared_bytes = 0, occupancy = 1 },
  compute_units = 8,
  peak = function() return nil end,
}
