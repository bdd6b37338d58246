-- burst.cu for any N and K, so that it can serve untuned shapes. It is meant for where a workgroup's share
-- of K is at most `stages`.
local common = require "common"
local plan = require "burst_plan"

---@param p table<string, integer>
---@return table<string, integer>
local function as_burst(p)
  local staggers = p.tile_m > 32 and p.split > 1
  return setmetatable({ stagger = staggers and 4 or 0, chain = staggers and 1 or 0 }, { __index = p })
end

---@param p table<string, integer>
---@return boolean, string?
local function legal(p) return plan.legal(as_burst(p), p.stages) end

---@param p table<string, integer>
---@param shape table<string, integer>
---@return boolean
local function suits(p, _, shape)
  local needed = plan.stages_needed(p, shape.k)
  return needed <= p.stages and plan.suits(p, p.stages, shape)
end

---@param p table<string, integer>
---@return table
local function describe(p)
  local burst = as_burst(p)
  local description = plan.describe(burst, p.stages, ("brief_s%d_d%d"):format(p.split, p.stages))
  description.defines.STAGGER, description.defines.CHAIN = burst.stagger, burst.chain
  description.defines.STAGES = nil -- it is a parameter
  description.cost.fast_k = p.split * p.stages * common.STAGE_K
  return description
end

return {
  source = "burst.cu",
  parameters = {
    { name = "tile_m", tag = "m", values = { 16, 32, 64 } },
    { name = "tile_n", tag = "n", values = { 64, 128, 192, 256 } },
    { name = "split", tag = "s", values = { 1, 2, 4 } },
    { name = "stages", tag = "d", values = { 2, 3, 4 } },
  },
  supports = plan.supports,
  legal = legal,
  suits = suits,
  describe = describe,
}
