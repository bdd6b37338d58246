-- The block-scaled formats on Hopper; scaled.cu describes the pipeline.
local common = require "common"
local divide_up = common.divide_up

local REGISTERS_A_UNIT = 65536
local LOADERS = 4
local MOST_STAGES = 16

---@param op table
---@return boolean converts whether an operand passes through the loaders' registers
local function converts(op) return op.a.type ~= op.b.type or op.b.scale == "e8m0" end

---@param op table
---@return integer
local function step_k(op) return op.a.type == "bf16" and 64 or 128 end

-- The ring takes the shared memory that the inbox and the other resident workgroups leave.
---@param p table<string, integer>
---@return table<string, integer>
local function layout(p)
  local parts = p.split_k * p.slices
  local inbox = parts > 1 and divide_up(p.tile_m * p.tile_n // 128, p.split_k) * parts * 512 or 0
  local stage = 128 * (math.max(p.tile_n, 64) + p.tile_m) + 4 * (p.tile_m + p.tile_n) + 16
  local room = common.shared_room(p.resident)
  local stages = math.min((room - inbox - 8) // stage, MOST_STAGES) // p.slices * p.slices
  return {
    stages = stages,
    shared_bytes = stages * stage + inbox + 8,
    threads = 128 * (p.tile_n > 64 and 2 or 1) * p.slices + 32 * LOADERS,
  }
end

---@param p table<string, integer>
---@param op table
---@return boolean, string?
local function legal(p, op)
  local l = layout(p)
  local splits = p.split_k * p.slices > 1
  if l.stages < LOADERS then return false, "shared memory has no stage for each loader" end
  if p.persistent == 1 and splits then return false, "a persistent workgroup cannot split K" end
  if p.persistent == 1 and p.tile_m * p.tile_n < 4096 then return false, "too small a tile to persist" end
  if p.tile_n == 256 and (p.tile_m < 128 or splits or converts(op)) then
    return false, "256 columns are for 128 rows, the whole of K, and operands that need no conversion"
  end
  local registers = math.max(p.tile_m + 36, converts(op) and 80 or 48)
  if l.threads > 1024 or (registers + 7) // 8 * 8 * l.threads * p.resident > REGISTERS_A_UNIT then
    return false, "too few registers"
  end
  return true
end

---@param p table<string, integer>
---@param op table
---@param shape table<string, integer>
---@return boolean
local function suits(p, op, shape)
  local tiles_m = divide_up(shape.m, p.tile_m)
  local workgroups = tiles_m * divide_up(shape.n, p.tile_n) * p.split_k
  local parts, places = p.split_k * p.slices, shape.compute_units * p.resident
  if p.tile_m >= 2 * math.max(shape.m, 8) or divide_up(shape.k, step_k(op)) < parts then return false end
  if p.persistent == 1 then return workgroups > places end
  -- Otherwise one wave, which needs the workgroups that it has room for, and leaves few units idle.
  return workgroups <= places and workgroups > places - shape.compute_units
    and (4 * workgroups >= shape.compute_units or p.tile_n == 16 and p.tile_m == 8)
end

---@param p table<string, integer>
---@param op table
---@return table
local function cost(p, op)
  local width = 128 / step_k(op) -- bytes a value, as the tensor cores take it
  local load_ns = (p.tile_m + p.tile_n) * width / 60
  local math_ns = p.tile_m * math.max(p.tile_n, 64) * width / 6000
  return {
    tile_m = p.tile_m,
    tile_n = p.tile_n,
    split_k = p.split_k,
    k_step = step_k(op),
    resident = p.resident,
    idle_units = common.IDLE_UNITS[p.split_k],
    fixed_ns = p.split_k > 1 and 2200 or 1900,
    tile_ns = 300 + p.tile_m * p.tile_n / 20,
    k_latency_ns = (1 + p.tile_m / 64) * width / p.slices,
    k_busy_ns = math.max(load_ns, math_ns),
    weight_ns = op.b.bits / 8 / 2900,
  }
end

---@param p table<string, integer>
---@param op table
---@return table
local function describe(p, op)
  local l = layout(p)
  local launch = { suffix = "", threads = l.threads, shared_bytes = l.shared_bytes, overlaps_previous = true }
  if p.persistent == 1 then
    launch.grid, launch.persistent = { { m = p.tile_m, n = p.tile_n } }, p.resident
  else
    launch.grid = { { scale = p.split_k, n = p.tile_n }, { m = p.tile_m } }
  end
  return {
    launches = { launch },
    defines = { LOADERS = LOADERS, STAGES = l.stages, SHARED_BYTES = l.shared_bytes },
    flags = common.FLAGS,
    order = ("scaled_%d_splits_%d_slices"):format(p.split_k, p.slices),
    cost = cost(p, op),
  }
end

-- tile_m, tile_n, slices, split_k, resident, persistent. Those that leave K whole are batch-invariant.
local GENERAL = {
  { 16, 32, 2, 4, 2, 0, max_m = 64 },
  { 16, 64, 1, 1, 2, 0 },
  { 64, 64, 1, 4, 2, 0, max_m = 256 },
  { 64, 64, 1, 1, 2, 0 },
  { 128, 128, 1, 1, 1, 1 },
}

---@return table[]
local function general()
  local configurations = {}
  for i, g in ipairs(GENERAL) do
    configurations[i] = {
      family = "scaled",
      tile_m = g[1],
      tile_n = g[2],
      slices = g[3],
      split_k = g[4],
      resident = g[5],
      persistent = g[6],
      max_m = g.max_m,
      batch_invariant = g[3] * g[4] == 1,
    }
  end
  return configurations
end

return {
  source = "scaled.cu",
  parameters = {
    { name = "tile_m", tag = "m", values = { 8, 16, 32, 64, 128 } },
    { name = "tile_n", tag = "n", values = { 16, 32, 64, 128, 256 } },
    { name = "slices", tag = "sl", values = { 1, 2, 4 } },
    { name = "split_k", tag = "sk", values = { 1, 2, 3, 4, 6, 8 } },
    { name = "resident", tag = "r", values = { 1, 2, 3 } },
    { name = "persistent", tag = "p", values = { 0, 1 } },
  },
  ---@param op table
  supports = function(op) return not op.packed end,
  legal = legal,
  suits = suits,
  describe = describe,
  general = general,
}
