-- pipeline.cu for up to 16 rows, where each warp multiplies on its own with mma.sync.
local common = require "common"
local pipeline = require "pipeline"
local plan = require "pipeline_plan"

---@param p table<string, integer>
---@return table<string, integer>
local function as_pipeline(p) return setmetatable({ warp_mma = 1 }, { __index = p }) end

---@param p table<string, integer>
---@return boolean, string?
local function legal(p)
  if plan.consumers(as_pipeline(p)) < 4 then return false, "too few warps to hide any latency" end
  return plan.legal(as_pipeline(p))
end

---@param p table<string, integer>
---@param op table
---@param shape table<string, integer>
---@return boolean
local function suits(p, op, shape)
  local waves = common.workgroups(p, shape) / shape.compute_units
  local stages, parts = common.divide_up(shape.k, common.STAGE_K), p.split * p.groups_k
  local warps = plan.consumers(as_pipeline(p)) * math.min(p.resident, math.ceil(waves))
  local brief = shape.n * shape.k <= 1 << 25
  if p.tile_m >= 2 * shape.m and p.tile_m > 8 or shape.m > p.tile_m or parts > stages then return false end
  if p.fixed_shape == 1 and not (shape.n * shape.k <= 1 << 26 and waves <= 1) then return false end
  if p.stages ~= math.min(common.divide_up(stages, parts), warps <= 8 and 3 or 2) then return false end
  if p.producers == 0 and brief then return false end
  if p.producers == 8 and (p.tile_m == 8 or op.a.type ~= "bf16") then return false end
  if p.warp_n == 16 and (waves > 1 or p.groups_k < 2) then return false end
  if warps < (stages < 8 and 4 or 12) or waves < 0.6 and p.tile_n > 32 then return false end
  if waves > p.resident and (p.split > 2 or p.tile_n < 128) then return false end
  return p.resident == 1 and waves <= 1 or p.resident > 1 and waves > p.resident - 1
end

---@param p table<string, integer>
---@return table
local function describe(p) return pipeline.describe(as_pipeline(p)) end

return {
  source = "pipeline.cu",
  parameters = {
    { name = "tile_m", tag = "m", values = { 8, 16 } },
    { name = "tile_n", tag = "n", values = { 32, 64, 96, 128, 192, 256 } },
    { name = "warp_n", tag = "w", values = { 16, 32 } },
    { name = "groups_k", tag = "g", values = { 1, 2, 4 } },
    { name = "split", tag = "s", values = { 1, 2, 3, 4 } },
    { name = "producers", tag = "p", values = { 0, 4, 8 } },
    { name = "stages", tag = "d", values = { 1, 2, 3 } },
    { name = "resident", tag = "r", values = { 1, 2, 3 } },
    { name = "fixed_shape", tag = "x", values = { 0, 1 } },
  },
  supports = pipeline.supports,
  legal = legal,
  suits = suits,
  describe = describe,
}
