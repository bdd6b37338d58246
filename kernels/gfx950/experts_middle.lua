-- The expert layer for few tokens, summed in ascending order. A wave has 64 columns of the first product.
local common = require "common"
local experts = require "experts"
local model = require "model"

---@param p table<string, integer>
---@param op table
---@return table
local function describe(p, op)
  local gate_up = experts.product { tile_n = 64 * p.waves, waves = p.waves, stages = p.stages }
  local down = experts.product { tile_n = p.down_tile_n, waves = p.waves, stages = p.stages }
  local on_h = experts.on_h(op)
  return experts.describe(op, {
    launches = {
      experts.launch_by_slots("", p.waves, { n = gate_up.tile_n // 2 }),
      experts.launch_by_slots("_down", p.waves, { k = p.down_tile_n }),
    },
    defines = { TILE_M = 16, TILE_N = gate_up.tile_n, WINDOW = experts.FEW_TOKENS, SORTS = 0, FUSED = 0 },
    order = "ascending",
    window = experts.FEW_TOKENS,
    gate_up = model.cost(gate_up, op, common.middle_design(gate_up, op)),
    down = model.cost(down, on_h, common.middle_design(down, on_h)),
  })
end

return {
  kind = "experts",
  source = "experts_middle.hip",
  parameters = {
    { name = "waves", tag = "w", values = { 2, 4 } },
    { name = "down_tile_n", tag = "dn", values = { 64, 128, 256 } },
    { name = "stages", tag = "d", values = { 2, 3 } },
    { name = "stream_weights", tag = "nt", values = { 0, 1 } },
  },
  supports = experts.supports,
  ---@param p table<string, integer>
  legal = function(p)
    local width = p.down_tile_n // p.waves
    return width == 32 or width == 64, "a wave has 32 or 64 columns of the second product"
  end,
  ---@param shape table<string, integer>
  suits = function(_, _, shape) return experts.suits_windows(experts.FEW_TOKENS, shape) end,
  describe = describe,
}
