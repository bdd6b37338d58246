local common = require "common"

local STAGE_K = 256

---@param p table<string, integer>
---@return integer
local function consumers(p) return p.tile_n // p.warp_n * p.groups_k end

---@param p table<string, integer>
---@return integer
local function sums(p) return p.tile_m * p.warp_n // 32 end

---Threads, and a consumer's registers. Where these would be too few, the warp that copies A comes with
---the rest of a warpgroup, so that it can hand registers over.
---@param p table<string, integer>
---@return integer threads, integer registers, boolean handed_over
local function thread_plan(p)
  local warps = consumers(p) + math.max(1, p.producers)
  local quads = common.divide_up(warps * p.resident, 4)
  local registers = math.min(255, 512 // quads // 8 * 8)
  if p.producers > 0 or p.resident > 1 or registers >= sums(p) + 96 then
    return 32 * warps, registers, false
  end
  return 128 * quads, math.min(240, (registers * quads - 32) // (quads - 1) // 8 * 8), true
end

---The ring of A gets what the weights' rings leave, and the inbox its own room if there is still some.
---@param p table<string, integer>
---@return table<string, integer>? defines nil if shared memory is too small
local function memory_plan(p)
  local slot_k = (p.producers > 0 or p.tile_m <= 64) and STAGE_K or p.tile_m <= 128 and 128 or 64
  local slot_bytes = 2 * p.tile_m * slot_k
  local weights = consumers(p) * p.stages * (128 * p.warp_n + 256)
  local inbox = common.inbox_bytes(p, p.groups_k)
  local room = common.SHARED_BYTES_A_UNIT // p.resident - common.SHARED_BYTES_RESERVED
  -- A warp must meet each of its slots on every lap, or it could mistake one lap's parity for another's.
  local stride = math.max(p.groups_k, 4 * p.producers // p.tile_m)
  for slots = 8, 2 * p.groups_k, -1 do
    local rings, barriers = slots * slot_bytes + weights, 8 * (consumers(p) * p.stages + 2 * slots + 1)
    local apart = rings + inbox + barriers <= room
    local bytes = (apart and rings + inbox or math.max(rings, inbox)) + barriers
    if slots % stride == 0 and bytes <= room and (apart or slots <= 4 or slot_k < STAGE_K) then
      return { SLOT_K = slot_k, A_SLOTS = slots, INBOX = apart and rings or 0, SHARED_BYTES = bytes }
    end
  end
  return nil
end

---@param p table<string, integer>
---@return boolean, string?
local function legal(p)
  local patches = p.tile_m // 4
  if p.tile_n % (4 * p.warp_n) ~= 0 then return false, "the tile is not a whole number of warpgroups" end
  if consumers(p) > 16 then return false, "more than four warpgroups of consumers" end
  local _, registers = thread_plan(p)
  if registers < sums(p) + p.warp_n // 2 + 48 then return false, "too many sums for the registers" end
  if p.split > p.tile_n // 16 then return false, "a workgroup of the cluster would own no columns" end
  if p.groups_k > 1 and p.tile_m > 64 then return false, "taking turns needs whole stages in a slot" end
  if p.producers > 0 and patches % p.producers ~= 0 and p.producers % patches ~= 0 then
    return false, "the producers cannot share a stage evenly"
  end
  if p.producers == 0 and p.fence ~= 0 then return false, "only producers need a fence" end
  if p.producers > 0 and patches > 4 * p.producers then return false, "too many patches a producer" end
  return memory_plan(p) ~= nil, "too much shared memory"
end

---@param p table<string, integer>
---@param shape table<string, integer>
---@return boolean
local function suits(p, _, shape)
  local waves = common.workgroups(p, shape) / shape.compute_units
  local stages = common.divide_up(common.divide_up(shape.k, STAGE_K), p.split * p.groups_k)
  local in_flight = p.tile_n * p.groups_k * p.stages * p.resident * 128
  if p.tile_m >= 2 * shape.m and p.tile_m > 8 then return false end
  if p.tile_m * common.divide_up(shape.m, p.tile_m) > 1.34 * shape.m + 8 then return false end
  if shape.m > 8 * p.tile_m and p.tile_m < 128 then return false end
  if p.split * p.groups_k > common.divide_up(shape.k, STAGE_K) then return false end
  if p.stages >= 2 * stages and p.stages > 2 then return false end
  if p.stages < stages and p.tile_m <= 64 and in_flight < 48 * 1024 then return false end
  if p.split > 1 and (waves < 0.7 or waves > 2) then return false end
  return p.resident == 1 or waves > 0.9
end

---@param p table<string, integer>
---@return table
local function describe(p)
  local threads, registers, handed_over = thread_plan(p)
  local defines = assert(memory_plan(p))
  defines.THREADS, defines.CONSUMER_REGISTERS = threads, handed_over and registers or 0
  local main = { suffix = "", threads = threads, shared_bytes = defines.SHARED_BYTES, grid = common.grid(p) }
  local prepared = p.producers == 0
  local busy = p.tile_n / 64 * math.max(p.tile_m / 2, 20) / 16 / 1.7 + (prepared and 0 or 0.02 * p.tile_m)
  local description = {
    launches = { main },
    defines = defines,
    flags = common.FLAGS,
    order = ("pipeline_g%d_s%d"):format(p.groups_k, p.split),
    cost = {
      tile_m = p.tile_m,
      tile_n = p.tile_n,
      split_k = p.split,
      k_step = STAGE_K,
      resident = p.resident,
      fixed_ns = prepared and 2500 or 1200,
      tile_ns = 1200,
      k_latency_ns = busy,
      k_busy_ns = busy,
      weight_ns = 0.00018,
      a_ns = prepared and 0.0014 or 0,
    },
  }
  if prepared then
    main.overlaps_previous = true
    local grid = { { k = STAGE_K }, { m = 16 } }
    description.launches = { { suffix = "_prepare", threads = 128, shared_bytes = 8192, grid = grid }, main }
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
    { name = "stages", tag = "d", values = { 2, 4, 8 } },
    { name = "resident", tag = "r", values = { 1, 2 } },
    { name = "fence", tag = "f", values = { 0, 1 } },
  },
  ---@param op table
  supports = function(op) return op.packed end,
  legal = legal,
  suits = suits,
  describe = describe,
}
