-- burst.cu with N and K compiled in.
local common = require "common"
local plan = require "burst_plan"

---@param p table<string, integer>
---@return boolean, string?
local function legal(p) return plan.legal(p, 1) end

---@param p table<string, integer>
---@param shape table<string, integer>
---@return boolean
local function suits(p, _, shape) return plan.suits(p, plan.stages_needed(p, shape.k), shape) end

---@param p table<string, integer>
---@param shape table<string, integer>
---@return table
local function describe(p, _, shape)
  local needed = plan.stages_needed(p, shape.k)
  local stages = needed
  while not plan.legal(p, stages) do
    stages = stages - 1
  end
  local share = stages * common.divide_up(needed, stages) * common.STAGE_K
  return plan.describe(p, stages, ("burst_s%d_k%d"):format(p.split, share))
end

return {
  source = "burst.cu",
  parameters = {
    { name = "tile_m", tag = "m", values = { 16, 32, 64, 128 } },
    { name = "tile_n", tag = "n", values = { 64, 128, 192, 256 } },
    { name = "split", tag = "s", values = { 1, 2, 4, 8 } },
    { name = "stagger", tag = "t", values = { 0, 3, 4 } },
    { name = "chain", tag = "c", values = { 0, 1 } },
    { name = "fork", tag = "f", values = { 0, 1 } },
    { name = "fixed_shape", values = { 1 } },
  },
  supports = plan.supports,
  legal = legal,
  suits = suits,
  describe = describe,
}
