-- Plans one product on pipeline.h's main loop: its threads, shared memory and cost. `p` has tile_m, tile_n,
-- warp_n, groups_k, split, producers, stages and resident, and may have warp_mma, reserved_bytes
-- (of shared memory) and owned_step (output.h's STEP).
local common = require "common"

local STAGE_K = common.STAGE_K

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
  if p.producers > 0 or p.resident > 1 or p.warp_mma == 1 or registers >= sums(p) + 96 then
    return 32 * warps, registers, false
  end
  return 128 * quads, math.min(240, (registers * quads - 32) // (quads - 1) // 8 * 8), true
end

---The stages from one of a producer's to its next.
---@param p table<string, integer>
---@return integer
local function producer_stride(p) return math.max(1, 4 * p.producers // p.tile_m) end

---Gives as many of the sums as it can a room of their own, after the rings; those of other workgroups first.
---@param p table<string, integer>
---@param rings integer bytes
---@param room integer bytes
---@return integer own, integer remote, integer bytes
local function place_sums(p, rings, room)
  local all = common.inbox_bytes(p, p.groups_k)
  local own = all // p.split
  if rings + all <= room then return rings, rings + own, rings + all end
  local remote = math.max(rings, own)
  if remote + all - own <= room then return 0, remote, remote + all - own end
  return 0, own, math.max(rings, all)
end

---The ring of A gets what the weights' rings leave. Where its slots are whole stages, it gives up those
---beyond three a turn so that other workgroups' sums need not wait for it.
---@param p table<string, integer>
---@return table<string, integer>? defines nil if shared memory is too small
local function memory_plan(p)
  local slot_k = (p.producers > 0 or p.tile_m <= 64) and STAGE_K or p.tile_m <= 128 and 128 or 64
  local weights = consumers(p) * p.stages * (128 * p.warp_n + 256)
  -- A warp must meet each of its slots on every lap, or it could mistake one lap's parity for another's.
  local stride = math.max(p.groups_k, producer_stride(p))
  for slots = p.tile_m <= 16 and 12 or 8, 2 * p.groups_k, -1 do
    local rings = slots * 2 * p.tile_m * slot_k + weights
    local barriers = 8 * (consumers(p) * p.stages + 2 * slots + 1)
    local room = common.shared_room(p.resident) - barriers - (p.reserved_bytes or 0)
    local own, remote, bytes = place_sums(p, rings, room)
    local settled = remote >= rings or slots - stride < 3 * p.groups_k or slot_k < STAGE_K
    if slots % stride == 0 and bytes <= room and settled then
      return {
        SLOT_K = slot_k,
        A_SLOTS = slots,
        -- A producer then waits for a slot only once its consumers have all they need to move on.
        AHEAD = math.min(p.tile_m <= 16 and 4 or 2, (slots - 2 * p.groups_k) // producer_stride(p) + 1),
        OWN_SUMS = own,
        REMOTE_SUMS = remote,
        SHARED_BYTES = bytes + barriers,
      }
    end
  end
  return nil
end

---@param p table<string, integer>
---@return boolean, string?
local function legal(p)
  local patches = p.tile_m // 4
  if p.tile_n % ((p.warp_mma == 1 and 1 or 4) * p.warp_n) ~= 0 then
    return false, "the tile is not a whole number of warpgroups"
  end
  if consumers(p) > 16 then return false, "more than four warpgroups of consumers" end
  local _, registers = thread_plan(p)
  if registers < sums(p) + p.warp_n // 2 + 48 then return false, "too many sums for the registers" end
  if p.split > p.tile_n // 16 then return false, "a workgroup of the cluster would own no columns" end
  if p.groups_k > 1 and p.tile_m > 64 then return false, "taking turns needs whole stages in a slot" end
  if p.producers > 0 and patches % (2 * p.producers) ~= 0 and p.producers % patches ~= 0 then
    return false, "the producers cannot share a stage evenly"
  end
  if p.producers > 0 and patches > 4 * p.producers then return false, "too many patches a producer" end
  return memory_plan(p) ~= nil, "too much shared memory"
end

---Fitted on an H100, to the times within 35% of their shape's best. Half those estimates are under 5% off.
---@param p table<string, integer>
---@return table
local function cost(p)
  local prepared, all_sums = p.producers == 0, p.tile_m * p.tile_n * p.groups_k
  local multiplying = p.tile_n / 64 * math.max(1 + 0.007 * p.tile_m, 0.013 * p.tile_m)
  local work = multiplying + (prepared and 0 or 0.0186 * p.tile_m)
  local sending = p.split > 1 and 80 + 0.17 * all_sums * (1 - 1 / p.split) or 0
  local copying = 0.016 * p.tile_m + 0.0117 * p.tile_n
  return {
    tile_m = p.tile_m,
    tile_n = p.tile_n,
    split_k = p.split,
    k_step = STAGE_K,
    resident = p.resident,
    idle_units = common.IDLE_UNITS[p.split],
    fixed_ns = (prepared and 2150 or 690) - 100 * p.fixed_shape,
    tile_ns = 1900 + 0.007 * all_sums + sending,
    -- Few warps hide little of each other's latency.
    k_latency_ns = math.max(work * (1 + 1.8 / consumers(p)), 1.84 / (p.groups_k * p.stages)),
    k_busy_ns = math.max(work * (1 + 1.8 / (consumers(p) * p.resident)), copying),
    weight_ns = 0.000233,
    a_ns = prepared and 0.00066 or 0,
    c_ns = 0.0011,
  }
end

---What pipeline_layout.h needs beside the parameters.
---@param p table<string, integer>
---@return table<string, integer>
local function defines(p)
  local threads, registers, handed_over = thread_plan(p)
  local all = assert(memory_plan(p))
  all.THREADS, all.CONSUMER_REGISTERS = threads, handed_over and registers or 0
  all.WARP_MMA, all.OWNED_STEP = p.warp_mma or 0, p.owned_step or 16
  return all
end

---@param p table<string, integer>
---@return string
local function order(p)
  return ("%s_g%d_%s"):format(p.warp_mma == 1 and "decode" or "pipeline", p.groups_k, common.split_order(p))
end

return { consumers = consumers, legal = legal, cost = cost, defines = defines, order = order }
