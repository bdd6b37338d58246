-- The expert layer for many tokens; experts_prefill.cu lists its launches. Parameters without a prefix are
-- the first product's, but both have tile_m, which is also the sort's block.
local common = require "common"
local plan = require "prefill_plan"
local routing = require "routing"

local divide_up, RUN_K = common.divide_up, plan.RUN_K
local PREPARE_H_WARPS = 8

-- An expert's last tile is seldom full, so wgmma also comes in these heights.
local LOWER_HEIGHTS = {
  [16] = { 0, 8 },
  [32] = { 8, 16 },
  [48] = { 16, 32 },
  [64] = { 32, 48 },
  [96] = { 32, 64 },
  [128] = { 32, 64 },
  [160] = { 96, 128 },
  [192] = { 64, 128 },
  [256] = { 32, 128 },
}

---@param p table<string, integer>
---@param op table
---@param prefix string
---@return table<string, any>
local function product(p, op, prefix)
  return {
    tile_m = p.tile_m,
    tile_n = p[prefix .. "tile_n"],
    warpgroups = p[prefix .. "warpgroups"],
    split = 1,
    turns = p.turns,
    in_fp8 = op.mxfp8,
    entry_bytes = routing.record_bytes(p.tile_m) + 16, -- in tile_queue.h
  }
end

---@param p table<string, integer>
---@param op table
---@return boolean, string?
local function legal(p, op)
  local fits, reason = plan.legal(product(p, op, ""))
  if not fits then return false, reason end
  return plan.legal(product(p, op, "down_"))
end

---@param p table<string, integer>
---@param op table
---@param shape table<string, integer>
---@return boolean
local function suits(p, op, shape)
  local slots, rows, experts = shape.m * shape.top_k, routing.mean_rows(shape)
  if slots < 48 or p.tile_m > math.max(16, 4 * rows) or p.tile_m < math.min(96, 1.3 * rows) then
    return false
  end
  local tiles = math.max(experts, slots / p.tile_m) / shape.compute_units
  return plan.suits(product(p, op, ""), tiles, 2 * shape.n)
    and plan.suits(product(p, op, "down_"), tiles, shape.k)
    and (p.turns == 0 or p.tile_m > 32 and p.warpgroups + p.down_warpgroups < 7)
end

---@param p table<string, integer>
---@param op table
---@return table
local function describe(p, op)
  local gate_up, down = product(p, op, ""), product(p, op, "down_")
  ---An extent with these factors for each tile.
  ---@param extent table
  ---@return table
  local function tiles(extent)
    extent.rows, extent.m = "tiles", p.tile_m
    return extent
  end
  local prepare_h = {
    suffix = "_prepare_h",
    threads = 32 * PREPARE_H_WARPS,
    grid = { tiles { scale = p.tile_m // PREPARE_H_WARPS } },
    persistent = 16,
    overlaps_previous = true,
  }
  local down_launch = plan.launch(down, tiles { k = p.down_tile_n })
  down_launch.suffix = "_down"

  local low, middle = table.unpack(LOWER_HEIGHTS[p.tile_m])
  -- In bf16, four warpgroups lack the registers for a third height: ptxas would serialise wgmma.
  if not op.mxfp8 and math.max(p.warpgroups, p.down_warpgroups) == 4 then low = 0 end
  local defines = { LOW_HEIGHT = low, MIDDLE_HEIGHT = middle, SORTS = 1, PREPARE_H_WARPS = PREPARE_H_WARPS }
  local cost = plan.cost(gate_up)
  cost.down = plan.cost(down)
  local record_and_scales = routing.record_bytes(p.tile_m) + 4 * p.tile_m -- those of h
  return {
    launches = {
      routing.sort_launch(),
      plan.prepare_launch(gate_up),
      plan.launch(gate_up, tiles { n = p.tile_n // 2 }),
      prepare_h,
      down_launch,
      routing.combine_launch(),
    },
    workspace = {
      tiles { scale = divide_up(record_and_scales, 128) * 128 },
      tiles { scale = p.tile_m * 64, n = 32 },
      tiles { scale = p.tile_m * plan.run_bytes(down), n = RUN_K },
      { scale = plan.run_bytes(gate_up), m = 1, k = RUN_K },
      routing.slot_results(),
      { scale = 4, m = 1 },
    },
    defines = plan.define(down, "DOWN_", plan.define(gate_up, "", defines)),
    flags = common.FLAGS,
    order = plan.order(gate_up),
    cost = cost,
  }
end

return {
  kind = "experts",
  source = "experts_prefill.cu",
  parameters = {
    { name = "tile_m", tag = "m", values = { 16, 32, 48, 64, 96, 128, 160, 192, 256 } },
    { name = "tile_n", tag = "n", values = { 128, 192, 256, 384, 512 } },
    { name = "warpgroups", tag = "g", values = { 2, 3, 4 } },
    { name = "down_tile_n", tag = "dn", values = { 128, 192, 256, 384, 512 } },
    { name = "down_warpgroups", tag = "dg", values = { 2, 3, 4 } },
    { name = "turns", tag = "t", values = { 0, 1 } },
  },
  ---@param op table
  supports = function(op) return op.packed and op.a.type == "bf16" end,
  legal = legal,
  suits = suits,
  describe = describe,
}
