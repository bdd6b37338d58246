-- The expert layer on Hopper; experts.cu lists its launches. Parameters without a prefix are the first
-- product's, but both have tile_m, which is also the sort's block.
local common = require "common"
local plan = require "pipeline_plan"
local routing = require "routing"

local divide_up, STAGE_K = common.divide_up, common.STAGE_K

---One product's parameters for pipeline_plan: as many resident workgroups as fit, up to p.most_resident,
---and then deeper rings if the warps are few, since each must keep more loads in flight.
---@param p table<string, integer>
---@param prefix string
---@return table<string, integer>?, string?
local function product(p, prefix)
  local columns = p[prefix .. "tile_n"] * p[prefix .. "groups_k"]
  local one = {
    tile_m = p.tile_m,
    tile_n = p[prefix .. "tile_n"],
    warp_mma = p.warp_mma,
    -- Wide warps read A half as often, but a lone workgroup needs enough of them.
    warp_n = p.warp_mma == 1 and (p.most_resident > 1 or columns > 256) and 32 or 16,
    owned_step = prefix == "" and 64 or 16, -- a block of h comes from 32 columns of the gate and 32 of up
    groups_k = p[prefix .. "groups_k"],
    split = p[prefix .. "split"],
    producers = prefix == "" and p.producers or 0,
    fixed_shape = 0,
    reserved_bytes = routing.record_bytes(p.tile_m) + 8,
  }
  local fits, reason
  for resident = p.most_resident, 1, -1 do
    local warps = plan.consumers(one) * resident * one.warp_n // 16
    for stages = warps <= 8 and 4 or warps <= 16 and 3 or 2, 2, -1 do
      one.resident, one.stages = resident, stages
      fits, reason = plan.legal(one)
      if fits then return one end
    end
  end
  return nil, reason
end

---@param p table<string, integer>
---@return boolean, string?
local function legal(p)
  if p.tile_n == 192 and p.split == 2 then return false, "the workgroups would own unequal parts" end
  if p.sorts == 0 and (p.tile_m > 16 or p.producers == 0) then
    return false, "that many rows deserve a sort"
  end
  if p.warp_mma == 1 and p.tile_m > 32 then return false, "tall tiles need wgmma" end
  if p.producers > 0 and p.producers ~= (p.most_resident == 3 and 2 or 4) then
    return false, "three workgroups have registers for two producers each, and fewer for four"
  end
  if p.tile_m > 32 and (p.producers > 0 or p.groups_k * p.split * p.down_groups_k * p.down_split > 1) then
    return false, "tall tiles are many, and need neither producers nor a split of K"
  end
  local gate_up, reason = product(p, "")
  if not gate_up then return false, reason end
  local down, down_reason = product(p, "down_")
  if not down then return false, down_reason end
  return math.max(gate_up.resident, down.resident) == p.most_resident, "no room for that many workgroups"
end

---Whether a product's tile is worth trying, where `tiles` of rows are expected.
---@param one table<string, integer>
---@param tiles number
---@param n integer
---@param k integer
---@param units integer
---@return boolean
local function product_suits(one, tiles, n, k, units)
  local workgroups = tiles * divide_up(n, one.tile_n) * one.split / units
  local parts, stages = one.split * one.groups_k, divide_up(k, STAGE_K)
  local streams = one.tile_n // 16 * one.groups_k * math.min(one.resident, math.ceil(workgroups))
  if one.tile_n * divide_up(n, one.tile_n) > 1.1 * n + 63 or 2 * parts > stages + 1 then return false end
  if one.tile_m > 32 then
    return (one.tile_n > 64 or stages <= 2 and one.resident > 1) and (streams >= 16 or one.tile_m > 64)
  end
  if workgroups > 3 * one.resident then return parts == 1 and one.tile_n > 64 and streams >= 24 end
  if workgroups > one.resident then return parts <= 2 and one.split == 1 and streams >= 24 end
  if workgroups / math.ceil(workgroups) < 0.75 and one.tile_n > 64 then return false end
  if workgroups < 0.4 and 4 * parts <= stages and parts < 16 then return false end
  return streams >= 24 or streams >= 8 and parts >= math.min(4, (stages + 1) // 2)
end

---@param p table<string, integer>
---@param op table
---@param shape table<string, integer>
---@return boolean
local function suits(p, op, shape)
  local slots, rows, experts = shape.m * shape.top_k, routing.mean_rows(shape)
  if p.sorts == 0 and (slots > 128 or p.tile_m > 8 and rows < 4) or p.sorts == 1 and slots < 48 then
    return false
  end
  -- experts_prefill is faster at these heights in FP8, and where K is too short to hide a tile's ends.
  if p.tile_m > 32 and (op.mxfp8 or shape.n < 1024) then return false end
  if p.tile_m > math.max(8, 4.5 * rows) or p.tile_m < math.min(128, 1.3 * rows) then return false end
  if p.warp_mma ~= ((p.tile_m <= 16 or p.tile_m == 32 and rows < 8) and 1 or 0) then return false end
  if p.producers == 0 and slots < 256 or p.producers > 0 and p.tile_m > (slots < 256 and 16 or 8) then
    return false
  end
  local tiles = math.max(experts, slots / p.tile_m)
  return product_suits(product(p, ""), tiles, 2 * shape.n, shape.k, shape.compute_units)
    and product_suits(product(p, "down_"), tiles, shape.k, shape.n, shape.compute_units)
end

---@param one table<string, integer>
---@param columns table an extent's factor for the product's columns
---@param rows string
---@param p table<string, integer>
---@return table
local function product_launch(one, columns, rows, p)
  local planned = plan.defines(one)
  columns.scale, columns.rows, columns.m = one.split, rows, rows == "tiles" and p.tile_m or 1
  return {
    threads = planned.THREADS,
    shared_bytes = divide_up(planned.SHARED_BYTES, 16) * 16 + routing.record_bytes(p.tile_m),
    grid = { columns },
  }
end

---The definitions behind PIPELINE_PARAMETERS that are not parameters of the family.
---@param gate_up table<string, integer>
---@param down table<string, integer>
---@return table<string, integer>
local function defines(gate_up, down)
  local all = { DOWN_PRODUCERS = 0, STREAMS_WEIGHTS = gate_up.tile_m <= 16 and 1 or 0 }
  for prefix, one in pairs { [""] = gate_up, DOWN_ = down } do
    for name, value in pairs(plan.defines(one)) do
      all[prefix .. name] = value
    end
    for _, name in ipairs { "warp_n", "stages", "resident" } do
      all[prefix .. name:upper()] = one[name]
    end
  end
  all.WARP_MMA, all.DOWN_WARP_MMA = nil, nil
  return all
end

---@param p table<string, integer>
---@return table
local function describe(p)
  local gate_up, down = assert(product(p, "")), assert(product(p, "down_"))
  local rows, tile_rows = p.sorts == 1 and "tiles" or "slots", p.sorts == 1 and p.tile_m or 1
  local stage_bytes, launches, workspace = 2 * p.tile_m * STAGE_K, {}, {}
  local function launch(suffix, description)
    description.suffix, description.overlaps_previous = suffix, true
    launches[#launches + 1] = description
  end
  if p.sorts == 1 then
    launches[1] = routing.sort_launch()
    workspace[#workspace + 1] = { scale = routing.record_bytes(p.tile_m), rows = rows, m = tile_rows }
  end
  if p.producers == 0 then
    local grid = { { rows = rows, m = tile_rows, k = STAGE_K } }
    launch("_prepare", { threads = 128, shared_bytes = 8192 + routing.record_bytes(p.tile_m), grid = grid })
    workspace[#workspace + 1] = { scale = stage_bytes, rows = rows, m = tile_rows, k = STAGE_K }
  end
  launch("", product_launch(gate_up, { n = p.tile_n // 2 }, rows, p))
  launch("_down", product_launch(down, { k = p.down_tile_n }, rows, p))
  launches[#launches + 1] = routing.combine_launch()
  workspace[#workspace + 1] = { scale = stage_bytes, rows = rows, m = tile_rows, n = STAGE_K }
  workspace[#workspace + 1] = routing.slot_results()

  local cost = plan.cost(gate_up)
  cost.down = plan.cost(down)
  cost.down.fixed_ns, cost.down.a_ns = 1500 + 2500 * p.sorts, 0
  return {
    launches = launches,
    workspace = workspace,
    defines = defines(gate_up, down),
    flags = common.FLAGS,
    order = plan.order(gate_up) .. "_" .. plan.order(down),
    cost = cost,
  }
end

return {
  kind = "experts",
  source = "experts.cu",
  parameters = {
    { name = "tile_m", tag = "m", values = { 8, 16, 32, 64, 96, 128, 192, 256 } },
    { name = "warp_mma", tag = "w", values = { 0, 1 } },
    { name = "sorts", tag = "o", values = { 0, 1 } },
    { name = "producers", tag = "p", values = { 0, 2, 4 } },
    { name = "most_resident", tag = "r", values = { 1, 2, 3 } },
    { name = "tile_n", tag = "n", values = { 64, 128, 192, 256 } },
    { name = "groups_k", tag = "g", values = { 1, 2, 4 } },
    { name = "split", tag = "s", values = { 1, 2, 4 } },
    { name = "down_tile_n", tag = "dn", values = { 64, 128, 192, 256 } },
    { name = "down_groups_k", tag = "dg", values = { 1, 2, 4 } },
    { name = "down_split", tag = "ds", values = { 1, 2 } },
  },
  ---@param op table
  supports = function(op) return op.packed and op.a.type == "bf16" end,
  legal = legal,
  suits = suits,
  describe = describe,
}
