-- The block-scaled formats on gfx950; scaled.hip describes the pipeline.
local common = require "common"
local model = require "model"

local divide_up = common.divide_up
local WAVE = 64

---@param op table
---@return integer bytes of a value as the matrix cores take it
local function width(op) return op.a.type == "bf16" and 2 or 1 end

---@param p table<string, integer>
---@param op table
---@return integer
local function lds_bytes(p, op)
  local rows_of_a = p.waves_n > 1 and 2 * p.waves_k * p.tile_m * (128 * width(op) + 16) or 0
  return rows_of_a + (p.waves_k - 1) * p.tile_m * p.tile_n * 4
end

-- An estimate: the totals, the steps in flight, the widened operands and the addresses.
---@param p table<string, integer>
---@param op table
---@return integer
local function registers(p, op)
  local loaded_m, fragments_n = p.tile_m // 16 // p.waves_n, p.tile_n // 16 // p.waves_n
  local b_scales = not op.b.scale and 0 or (width(op) == 1 and op.b.group_rows == 1) and 4 or 1
  local a_scales = op.a.scale and 1 or 0
  local step = loaded_m * (op.a.bits + a_scales) + fragments_n * (op.b.bits + b_scales)
  local widened = (op.a.type ~= op.b.type or width(op) == 2) and 8 * width(op) * fragments_n or 0
  local addresses = loaded_m * (1 + a_scales) + fragments_n * (1 + b_scales)
  return p.tile_m // 4 * fragments_n + p.depth * step + widened + addresses + 16 * width(op) + 24
end

---@param p table<string, integer>
---@param op table
---@return boolean, string?
local function legal(p, op)
  if p.tile_m < 16 * p.waves_n or p.tile_n < 16 * p.waves_n then
    return false, "each wave needs 16 rows of A to load, and 16 of B"
  end
  if p.waves_n * p.waves_k > 8 then return false, "more than eight waves" end
  if lds_bytes(p, op) > model.LDS_BYTES then return false, "too much LDS" end
  if registers(p, op) > 256 then return false, "too many registers" end
  local waves, smallest = p.waves_n * p.waves_k, p.tile_m * p.tile_n == 256
  local splits_well = waves == 4 and p.tile_m <= 64 and p.tile_n >= 32 and p.tile_n <= 64 and p.depth == 2
  return common.check {
    { p.tile_n >= p.tile_m and p.tile_n <= 4 * p.tile_m, "the tile is too oblong" },
    { p.tile_m <= 32 * p.waves_n, "a wave would load too many rows of A" },
    { p.waves_k < 8 or p.tile_m * p.tile_n < 32 * 64, "the other waves' sums do not fit the registers" },
    { waves >= 4 or smallest, "fewer than four waves are for the smallest tile, where K is short" },
    { p.split_k == 1 or splits_well, "split-K is tried on four waves and small tiles" },
  }
end

---@param p table<string, integer>
---@param _ table
---@param shape table<string, integer>
---@return boolean
local function suits(p, _, shape)
  local tiles = divide_up(shape.m, p.tile_m) * divide_up(shape.n, p.tile_n)
  local workgroups, shares, steps = tiles * p.split_k, p.waves_k * p.split_k, divide_up(shape.k, 128)
  if p.tile_m >= 2 * math.max(shape.m, 16) or steps < shares then return false end
  if p.depth > math.max(divide_up(steps, shares), 2) then return false end
  if p.split_k > 1 and workgroups > 2 * shape.compute_units then return false end
  if p.waves_n * p.waves_k < math.min(steps, 4) then return false end
  -- A large tile must not leave most of the chip idle, nor a small one read the operands too often.
  local area = p.tile_m * p.tile_n
  return (area == 256 or 4 * workgroups >= shape.compute_units)
    and (area >= 128 * 128 or shape.m <= p.tile_m or workgroups <= 8 * shape.compute_units)
end

---@param p table<string, integer>
---@param op table
---@return table
local function cost(p, op)
  local waves = p.waves_n * p.waves_k
  local load_ns = (p.tile_m * op.a.bits + p.tile_n * op.b.bits) / 8 / 100
  local math_ns = p.tile_m * p.tile_n * width(op) / 1500 / math.min(waves, 4)
  return {
    tile_m = p.tile_m,
    tile_n = p.tile_n,
    split_k = p.split_k,
    k_step = 128 * p.waves_k * p.depth,
    resident = math.max(1, model.occupancy(waves, registers(p, op), lds_bytes(p, op))),
    fixed_ns = p.split_k > 1 and 4000 or 2000,
    tile_ns = 500 + p.tile_m * p.tile_n / 20,
    k_latency_ns = 600 / (128 * p.waves_k * p.depth),
    k_busy_ns = math.max(load_ns, math_ns),
    weight_ns = op.b.bits / 8 / 6000,
    c_ns = p.split_k > 1 and p.split_k * 8 / 4000 or 2 / 4000,
  }
end

---@param p table<string, integer>
---@param op table
---@return table
local function describe(p, op)
  local grid = { { n = p.tile_n }, { m = p.tile_m }, { scale = p.split_k } }
  local description = {
    launches = { { suffix = "", threads = WAVE * p.waves_n * p.waves_k, grid = grid } },
    flags = { "-fno-slp-vectorize" }, -- see add_product
    order = ("scaled_%d_splits_%d_waves"):format(p.split_k, p.waves_k),
    cost = cost(p, op),
  }
  if p.split_k > 1 then
    description.partial_sums = { scale = 16 * p.split_k, m = 1, n = 4 }
    description.workspace = { description.partial_sums }
    description.launches[2] = { suffix = "_reduce", threads = WAVE, grid = { { n = 4 * WAVE }, { m = 1 } } }
  end
  return description
end

-- The last three add in one order, so they are the batch-invariant ones.
---@param op table
---@return table[]
local function general(op)
  local configurations = {
    { tile_m = 16, tile_n = 16, waves_n = 1, waves_k = 8, depth = 2, max_m = 64 },
    { tile_m = 32, tile_n = 32, waves_n = 2, waves_k = 4, depth = 2, max_m = 256 },
    { tile_m = 16, tile_n = 16, waves_n = 1, waves_k = 1, depth = 4, max_m = 64 },
    { tile_m = 64, tile_n = 64, waves_n = 4, waves_k = 1, depth = 2 },
    { tile_m = 128, tile_n = width(op) == 1 and 256 or 128, waves_n = 8, waves_k = 1, depth = 2 },
  }
  for _, configuration in ipairs(configurations) do
    configuration.family, configuration.split_k = "scaled", 1
    configuration.batch_invariant = configuration.waves_k == 1
  end
  return configurations
end

return {
  source = "scaled.hip",
  parameters = {
    { name = "tile_m", tag = "m", values = { 16, 32, 64, 128 } },
    { name = "tile_n", tag = "n", values = { 16, 32, 64, 128, 256 } },
    { name = "waves_n", tag = "wn", values = { 1, 2, 4, 8 } },
    { name = "waves_k", tag = "wk", values = { 1, 2, 4, 8 } },
    { name = "split_k", tag = "sk", values = { 1, 2, 4, 7 } },
    { name = "depth", tag = "d", values = { 2, 4 } },
  },
  ---@param op table
  supports = function(op) return not op.packed end,
  legal = legal,
  suits = suits,
  describe = describe,
  general = general,
}
