-- Plans burst.cu, for the two families that use it.
local common = require "common"

local STAGE_K = common.STAGE_K
local ROOM = common.shared_room(1)

---@param p table<string, integer>
---@param stages integer
---@return integer
local function shared_bytes(p, stages)
  local warps, inbox = p.tile_n // 16, (p.split - 1) * p.tile_m // p.split * 64
  return stages * (2 * p.tile_m * STAGE_K + warps * 2304 + 32) + warps * (inbox + 12) + 8
end

---A workgroup's share of K.
---@param p table<string, integer>
---@param k integer
---@return integer
local function stages_needed(p, k) return common.divide_up(k, STAGE_K * p.split) end

---@param p table<string, integer>
---@param stages integer
---@return boolean, string?
local function legal(p, stages)
  if p.tile_n % p.tile_m ~= 0 then return false, "the warps cannot share a slab of A evenly" end
  if p.tile_n == p.tile_m then return false, "a round of one step leaves no time to prepare the next" end
  if p.split > p.tile_m // 8 then return false, "a workgroup of the cluster would own no rows" end
  if p.tile_m > 64 * p.split then return false, "the outputs cannot be staged where the weights were" end
  if p.stagger > 0 and (p.split == 1 or p.tile_n == 64) then return false, "there is nothing to stagger" end
  if p.chain == 1 and p.stagger == 0 then return false, "a chain needs a stagger" end
  return shared_bytes(p, stages) <= ROOM, "too much shared memory"
end

---A thread needs up to 128 registers for two stages, and up to 168 for more.
---@param p table<string, integer>
---@param stages integer
---@return integer
local function resident(p, stages)
  local by_registers = math.max(1, (stages <= 2 and 256 or 192) // p.tile_n)
  return math.min(by_registers, common.resident_by_memory(shared_bytes(p, stages)))
end

---@param p table<string, integer>
---@param stages integer
---@param shape table<string, integer>
---@return boolean
local function suits(p, stages, shape)
  local waves = common.workgroups(p, shape) / shape.compute_units
  if stages_needed(p, shape.k) * STAGE_K * p.split > 1.15 * shape.k then return false end
  if p.tile_m * common.divide_up(shape.m, p.tile_m) > 1.34 * shape.m + 15 then return false end
  return waves > 0.45 and waves <= resident(p, stages)
end

---From cycles counted on an H100: a step issues for 100 + tile_m, and 16 rows of a slab for 135.
---@param p table<string, integer>
---@param stages integer
---@return table
local function cost(p, stages)
  local work = (p.tile_n / 64 * math.max(100 + p.tile_m, 2 * p.tile_m) + 135 * p.tile_m / 64) / 64 / 1.9
  local sending = p.split > 1 and 200 + 0.07 * p.tile_m * p.tile_n * (1 - 1 / p.split) or 0
  return {
    tile_m = p.tile_m,
    tile_n = p.tile_n,
    split_k = p.split,
    k_step = STAGE_K,
    resident = resident(p, stages),
    idle_units = common.IDLE_UNITS[p.split],
    fixed_ns = 590,
    tile_ns = 1900 + sending * (p.stagger > 0 and 0.6 or 1),
    k_latency_ns = work * math.max(1, 0.7 + 58 / p.tile_n),
    k_busy_ns = work,
    weight_ns = 0.00025,
  }
end

---@param p table<string, integer>
---@param stages integer that shared memory holds
---@param order string
---@return table
local function describe(p, stages, order)
  local bytes = shared_bytes(p, stages)
  return {
    launches = { common.launch(p, 2 * p.tile_n, bytes) },
    defines = { STAGES = stages, SHARED_BYTES = bytes, RESIDENT = resident(p, stages) },
    flags = common.FLAGS,
    order = order,
    cost = cost(p, stages),
  }
end

---@param op table
---@return boolean
local function supports(op) return op.packed and op.a.type == "bf16" end

return {
  stages_needed = stages_needed,
  supports = supports,
  legal = legal,
  suits = suits,
  describe = describe,
}
