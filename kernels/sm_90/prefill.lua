local common = require "common"
local plan = require "prefill_plan"

---@param p table<string, integer>
---@param op table
---@return table<string, any>
local function product(p, op) return setmetatable({ in_fp8 = op.quantize_a == "fp8" }, { __index = p }) end

---@param p table<string, integer>
---@param op table
---@return boolean, string?
local function legal(p, op) return plan.legal(product(p, op)) end

---@param p table<string, integer>
---@param op table
---@param shape table<string, integer>
---@return boolean
local function suits(p, op, shape)
  if p.tile_m * common.divide_up(shape.m, p.tile_m) > 1.34 * shape.m + 16 then return false end
  if shape.m > 8 * p.tile_m and p.tile_m < 96 then return false end
  -- In bf16 so few rows gain at most 2% on `pipeline`, and lose more than it does to scales above 127.
  if shape.m <= 32 and op.quantize_a ~= "fp8" then return false end
  if p.split > 1 then
    local units = shape.compute_units - (common.IDLE_UNITS[p.split] or 0)
    local workgroups = common.workgroups(p, shape)
    if shape.k < 4 * plan.RUN_K * p.split or workgroups < 0.7 * units or workgroups > 4 * units then
      return false
    end
  end
  local tiles = common.divide_up(shape.m, p.tile_m) * p.split
  return plan.suits(product(p, op), tiles / shape.compute_units, shape.n)
end

---@param p table<string, integer>
---@param op table
---@return table
local function describe(p, op)
  local one = product(p, op)
  return {
    launches = {
      plan.prepare_launch(one),
      plan.launch(one, { scale = p.split, m = p.tile_m, n = p.tile_n }),
    },
    workspace = {
      { scale = p.tile_m * plan.run_bytes(one), m = p.tile_m, k = plan.RUN_K },
      { scale = 4, m = 1 },
    },
    defines = plan.define(one, "", { LOW_HEIGHT = 0, MIDDLE_HEIGHT = 0 }),
    flags = common.FLAGS,
    order = plan.order(one),
    cost = plan.cost(one),
  }
end

return {
  source = "prefill.cu",
  parameters = {
    { name = "tile_m", tag = "m", values = { 16, 32, 48, 64, 96, 128, 160, 192, 256 } },
    { name = "tile_n", tag = "n", values = { 128, 192, 256, 384, 512 } },
    { name = "warpgroups", tag = "g", values = { 2, 3, 4 } },
    { name = "turns", tag = "t", values = { 0, 1 } },
    { name = "split", tag = "s", values = { 1, 2, 3, 4, 6, 8 } },
  },
  ---@param op table
  supports = function(op) return op.packed end,
  legal = legal,
  suits = suits,
  describe = describe,
}
