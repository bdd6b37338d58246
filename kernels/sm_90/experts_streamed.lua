-- The expert layer for a few tokens; experts_streamed.cu has its two launches.
local common = require "common"
local routing = require "routing"

local divide_up, STEP_K = common.divide_up, common.STAGE_K
local MOST_SHARES = 16 -- a share is a part of one slot's K; top_k is at most 16

---A launch's shared memory, and its workgroups on a compute unit.
---@param warps integer
---@param groups integer of 16 rows
---@param depth integer
---@return integer, integer
local function memory_plan(warps, groups, depth)
  local bytes = warps * (640 + depth * groups * 2304) + MOST_SHARES * 64 * groups
  return bytes, math.min(common.resident_by_memory(bytes), (groups == 1 and 32 or 24) // warps)
end

---@param p table<string, integer>
---@return boolean, string?
local function legal(p)
  local _, first = memory_plan(p.warps, 2, p.depth)
  local _, second = memory_plan(p.down_warps, p.down_tile_n // 16, p.down_depth)
  return first > 0 and second > 0, "too much shared memory"
end

---@param p table<string, integer>
---@param shape table<string, integer>
---@return boolean
local function suits(p, _, shape)
  local steps, down_steps = divide_up(shape.k, STEP_K), divide_up(shape.n, STEP_K)
  local own, down_parts = divide_up(steps, p.warps), math.max(1, p.down_warps // shape.top_k)
  local workgroups = shape.m * shape.top_k * shape.n // 16
  if routing.mean_rows(shape) > 1.3 or shape.m * shape.top_k > 128 then return false end
  if own * p.warps > 1.35 * steps + 2 or workgroups * p.warps < 8 * shape.compute_units and own > 2 then
    return false
  end
  return p.depth <= own and down_parts <= down_steps and p.down_depth <= divide_up(down_steps, down_parts)
end

---@param tile_n integer
---@param warps integer
---@param workgroups integer on a compute unit
---@param fixed_ns number
---@return table
local function cost(tile_n, warps, workgroups, fixed_ns)
  return {
    tile_m = 1,
    tile_n = tile_n,
    k_step = STEP_K,
    resident = workgroups,
    fixed_ns = fixed_ns,
    tile_ns = 1500,
    k_latency_ns = 0.1 * tile_n / warps,
    k_busy_ns = 0.011 * tile_n,
    weight_ns = 0.00018,
  }
end

---@param p table<string, integer>
---@return table
local function describe(p)
  local bytes, first = memory_plan(p.warps, 2, p.depth)
  local down_bytes, second = memory_plan(p.down_warps, p.down_tile_n // 16, p.down_depth)
  local all = cost(32, p.warps, first, 1500)
  all.down = cost(p.down_tile_n, 2, second * p.down_warps // 2, 500)
  return {
    launches = {
      {
        threads = 32 * p.warps,
        shared_bytes = bytes,
        grid = { { rows = "slots", m = 1, n = 16 } },
        overlaps_previous = true,
      },
      {
        suffix = "_down",
        threads = 32 * p.down_warps,
        shared_bytes = down_bytes,
        grid = { { k = p.down_tile_n }, { m = 1 } },
        overlaps_previous = true,
      },
    },
    workspace = { { scale = 64, rows = "slots", m = 1, n = 32 } },
    defines = { RESIDENT = first, DOWN_RESIDENT = second, MOST_SHARES = MOST_SHARES },
    flags = common.FLAGS,
    order = ("streamed_w%d_dw%d"):format(p.warps, p.down_warps),
    cost = all,
  }
end

return {
  kind = "experts",
  source = "experts_streamed.cu",
  parameters = {
    { name = "warps", tag = "w", values = { 4, 6, 8, 12, 16 } },
    { name = "depth", tag = "d", values = { 1, 2, 3 } },
    { name = "down_tile_n", tag = "dn", values = { 16, 32 } },
    { name = "down_warps", tag = "dw", values = { 4, 8, 16 } },
    { name = "down_depth", tag = "dd", values = { 1, 2, 3 } },
  },
  ---@param op table
  supports = function(op) return op.packed and op.a.type == "bf16" end,
  legal = legal,
  suits = suits,
  describe = describe,
}
