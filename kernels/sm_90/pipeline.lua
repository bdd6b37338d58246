local common = require "common"
local plan = require "pipeline_plan"

local STAGE_K = common.STAGE_K

---@param p table<string, integer>
---@param shape table<string, integer>
---@return boolean
local function suits(p, _, shape)
  local waves = common.workgroups(p, shape) / shape.compute_units
  local stages = common.divide_up(common.divide_up(shape.k, STAGE_K), p.split * p.groups_k)
  local brief = math.max(shape.m, 64) * shape.n * shape.k <= 1 << 31 -- over in some ten microseconds
  if p.tile_m >= 2 * shape.m and p.tile_m > 8 then return false end
  if p.tile_m * common.divide_up(shape.m, p.tile_m) > 1.34 * shape.m + 8 then return false end
  if shape.m > 8 * p.tile_m and p.tile_m < 128 then return false end
  if p.split * p.groups_k > common.divide_up(shape.k, STAGE_K) then return false end
  -- Rings deeper than two pay only where they hold all of K, or where few warps have one.
  if p.warp_n > 16 and brief then return false end
  local few_warps = p.stages == 4 and plan.consumers(p) == 4
  if p.stages ~= math.min(stages, 2) and p.stages ~= stages and not few_warps then return false end
  if p.fixed_shape == 1 and not (brief and waves <= 1) then return false end
  if p.split > 1 and waves > (brief and p.resident or 2) then return false end
  if waves < 0.3 and (p.tile_n > 64 or p.tile_m > 32) or p.split > 1 and p.tile_n > 64 and waves < 0.7 then
    return false
  end
  return p.resident == 1 or waves > 0.9
end

---@param p table<string, integer>
---@return table
local function describe(p)
  local defines = plan.defines(p)
  local main = common.launch(p, defines.THREADS, defines.SHARED_BYTES)
  local prepared = p.producers == 0
  local description = {
    launches = { main },
    defines = defines,
    flags = common.FLAGS,
    order = plan.order(p),
    cost = plan.cost(p),
  }
  if prepared then
    local first = { suffix = "_prepare", threads = 128, shared_bytes = 8192, overlaps_previous = true }
    first.grid = { { k = STAGE_K }, { m = 16 } }
    description.launches = { first, main }
    description.workspace = { { scale = 2 * p.tile_m * STAGE_K, m = p.tile_m, k = STAGE_K } }
  end
  return description
end

return {
  source = "pipeline.cu",
  parameters = {
    { name = "tile_m", tag = "m", values = { 8, 16, 32, 48, 64, 96, 128, 192, 256 } },
    { name = "tile_n", tag = "n", values = { 64, 128, 192, 256 } },
    { name = "warp_n", tag = "w", values = { 16, 32 } },
    { name = "groups_k", tag = "g", values = { 1, 2, 4 } },
    { name = "split", tag = "s", values = { 1, 2, 3, 4, 7, 8 } },
    { name = "producers", tag = "p", values = { 0, 4, 8 } },
    { name = "stages", tag = "d", values = { 1, 2, 3, 4 } },
    { name = "resident", tag = "r", values = { 1, 2 } },
    { name = "fixed_shape", tag = "x", values = { 0, 1 } },
  },
  ---@param op table
  supports = function(op) return op.packed end,
  legal = plan.legal,
  suits = suits,
  describe = describe,
}
