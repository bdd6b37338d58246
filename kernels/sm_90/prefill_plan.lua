-- Plans one product on prefill.h's main loop: its registers, shared memory and cost. `p` has tile_m, tile_n,
-- warpgroups, split, turns, in_fp8, and for an expert layer entry_bytes.
local common = require "common"

local RUN_K, MOST_STAGES = 128, 8

---A consumer's and a loader's.
---@param p table<string, any>
---@return integer, integer
local function registers(p)
  if p.warpgroups > 2 then return p.warpgroups == 3 and 160 or 112, 32 end
  return 232, 40
end

---The bytes of one run of a prepared row.
---@param p table<string, any>
---@return integer
local function run_bytes(p) return p.in_fp8 and RUN_K or 2 * RUN_K end

---Those of a consumer's registers that are left for sums.
---@param p table<string, any>
---@return integer
local function sum_registers(p) return registers(p) - (p.in_fp8 and 40 or 56) end

---In FP8 one wgmma's sums need registers beside the totals. It may take only half the rows.
---@param p table<string, any>
---@return integer
local function fewest_sums(p)
  local totals = p.tile_n // 64 // p.warpgroups * p.tile_m // 2
  local can_halve = p.tile_m % 32 == 0 and p.tile_m ~= 160 -- to a height that wgmma_fp8 has
  return totals + (p.in_fp8 and p.tile_m // (can_halve and 4 or 2) or 0)
end

---@param p table<string, any>
---@return integer
local function strip_rows(p) return p.tile_m % 32 == 0 and 32 or 16 end

---The most strips that a workgroup of a cluster owns.
---@param p table<string, any>
---@return integer
local function inbox_slots(p)
  return p.split > 1 and common.divide_up(p.tile_n // 64 * p.tile_m // strip_rows(p), p.split) or 0
end

---@param p table<string, any>
---@return integer stages, integer main_loop_bytes, integer all_bytes
local function memory_plan(p)
  local stage, entry = p.tile_m * run_bytes(p) + p.tile_n * 72 + 16, p.entry_bytes or 0
  local row_scales = p.in_fp8 and common.divide_up(p.warpgroups * p.tile_m, 32) * 128 or 0
  local strips = p.warpgroups * 2 * strip_rows(p) * 128 + row_scales
  local fixed = strips + 8 * inbox_slots(p)
  local stages = math.min(MOST_STAGES, (common.shared_room(1) - fixed - 2 * entry) // (stage + entry))
  local bytes = fixed + stages * stage
  return stages, bytes, bytes + (stages + 2) * entry
end

---@param p table<string, any>
---@return boolean
local function inbox_fits(p)
  local room = memory_plan(p) * math.max(p.tile_m * run_bytes(p), p.tile_n * 72)
  return inbox_slots(p) * (p.split - 1) * strip_rows(p) * 256 <= room
end

---@param p table<string, any>
---@return boolean, string?
local function legal(p)
  local panels = p.tile_n // 64
  if p.turns == 1 and not p.in_fp8 then return false, "only FP8 leaves the tensor cores to add sums" end
  if panels % p.warpgroups ~= 0 then return false, "the warpgroups cannot share the columns evenly" end
  if panels > 2 * p.warpgroups then return false, "more than two panels a warpgroup" end
  if fewest_sums(p) > sum_registers(p) then return false, "too many sums for the registers" end
  return memory_plan(p) >= 4 and inbox_fits(p), "too much shared memory"
end

---Whether a product's tile is worth trying on `n` columns, with so many tiles of rows for each compute unit.
---@param p table<string, any>
---@param tiles number
---@param n integer
---@return boolean
local function suits(p, tiles, n)
  local across = common.divide_up(n, p.tile_n)
  if p.tile_n * across > 1.1 * n + 127 or tiles * across < 0.4 then return false end
  -- Two warpgroups hide too little of each other's latency, unless the tile is tall.
  if p.warpgroups > 2 or p.tile_m >= 128 then return true end
  return p.tile_n == 128 and (p.tile_m >= 96 or tiles * across < 3)
end

---@param p table<string, any>
---@return table
local function cost(p)
  -- Issuing bounds FP8 at every height, and bf16 below about 100 rows.
  local panel = p.in_fp8 and 0.55 + 0.0072 * p.tile_m or math.max(0.9 + 0.0065 * p.tile_m, 0.0155 * p.tile_m)
  -- A second panel shares the upkeep of the ring with the first.
  local work = panel * p.tile_n / 64 * (p.tile_n > 64 * p.warpgroups and 0.9 or 1)
  local sending = p.split > 1 and 400 + 0.1 * p.tile_m * p.tile_n * (1 - 1 / p.split) or 0
  return {
    tile_m = p.tile_m,
    tile_n = p.tile_n,
    split_k = p.split,
    idle_units = common.IDLE_UNITS[p.split],
    k_step = RUN_K,
    fixed_ns = 4000,
    tile_ns = 200 + 0.04 * p.tile_m * p.tile_n + sending,
    k_latency_ns = work,
    k_busy_ns = work,
    weight_ns = 0.0002,
    a_ns = p.in_fp8 and 0.001 or 0.0013,
    c_ns = 0.0002,
  }
end

---A split is for few rows and a long K, where 128 threads would prepare a row in many steps.
---@param p table<string, any>
---@return integer
local function prepare_threads(p) return p.split == 1 and 128 or 256 end

---What the source needs beside the family's parameters, added to `all`; the product's own under a prefix.
---@param p table<string, any>
---@param prefix string
---@param all table<string, integer>
---@return table<string, integer>
local function define(p, prefix, all)
  all[prefix .. "STAGES"], all[prefix .. "SHARED_BYTES"] = memory_plan(p)
  all[prefix .. "CONSUMER_REGISTERS"], all[prefix .. "LOADER_REGISTERS"] = registers(p)
  all[prefix .. "SUM_REGISTERS"], all[prefix .. "SPLIT"] = sum_registers(p), p.split
  all.PREPARE_THREADS = prepare_threads(p)
  return all
end

---@param p table<string, any>
---@param tiles table the extent that counts them
---@return table
local function launch(p, tiles)
  return {
    threads = 128 * (p.warpgroups + 1),
    shared_bytes = select(3, memory_plan(p)),
    grid = { tiles },
    persistent = p.split == 1 and 1 or nil,
    overlaps_previous = true,
  }
end

---The launch that prepares A's rows, each once.
---@param p table<string, any>
---@return table
local function prepare_launch(p)
  local threads = prepare_threads(p)
  return {
    suffix = "_prepare",
    threads = threads,
    shared_bytes = threads // 8,
    grid = { { m = 1 } },
    overlaps_previous = true,
  }
end

---@param p table<string, any>
---@return string
local function order(p)
  return (p.in_fp8 and "prefill_fp8" or "prefill_bf16") .. (p.split > 1 and "_s" .. p.split or "")
end

return {
  RUN_K = RUN_K,
  run_bytes = run_bytes,
  legal = legal,
  suits = suits,
  cost = cost,
  define = define,
  launch = launch,
  prepare_launch = prepare_launch,
  order = order,
}
