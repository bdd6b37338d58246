-- The expert layer for many tokens. Both products have tile_m, which is also the sort's block.
local common = require "common"
local experts = require "experts"
local model = require "model"

local MOST_STRIP_K, STRIP_REGISTERS = 512, 240

---Whether the second product runs on strip.h's loop.
---@param p table<string, integer>
---@return boolean
local function takes_strips(p) return p.down_tile_n >= 1024 end

---@param p table<string, integer>
---@param op table
---@param tile_n integer
---@return table<string, integer>, Design
local function product(p, op, tile_n)
  local one = experts.product { tile_m = p.tile_m, tile_n = tile_n, waves = p.waves, stages = p.stages }
  return one, common.pipeline_design(one, op, 0)
end

---@param p table<string, integer>
---@param op table
---@return boolean, string?
local function legal(p, op)
  local deepest = p.tile_n <= 256 and 32 * p.tile_m * model.product_bits(op) <= 32768 and 3 or 2
  local usual_down = p.down_tile_n == p.tile_n or p.down_tile_n == p.tile_n // 2 and p.tile_m <= 128
  local strips = takes_strips(p) and p.tile_n == 256 and (p.tile_m <= 32 or not model.multiplies_bf16(op))
  return common.check {
    { p.tile_n == 64 * p.waves or p.tile_n == 512 and p.tile_m == 128, "a wave makes one block of h" },
    { usual_down or strips, "the second product's tile is as wide as the first's, or half, or a strip" },
    { p.waves == 4 or p.tile_m <= 64, "two waves are for short tiles" },
    { p.stages <= deepest, "the depth does not go with the tile" },
    { p.stream_weights == 0 or p.tile_m <= 64, "tall tiles share their weights" },
    { common.fits(product(p, op, p.tile_n)), "the stages do not fit the registers or LDS" },
  }
end

---@param p table<string, integer>
---@param shape table<string, integer>
---@return boolean
local function suits(p, _, shape)
  local _, rows = experts.expected_load(shape)
  return shape.m > experts.FEW_TOKENS
    and p.tile_m <= math.max(32, 4 * rows)
    and p.tile_m >= math.min(64, rows / 2)
    and (shape.n <= MOST_STRIP_K or not takes_strips(p))
end

---@param p table<string, integer>
---@param op table
---@return table<string, number>
local function strip_cost(p, op)
  local one, design = product(p, op, p.down_tile_n)
  design.registers, design.k_step = STRIP_REGISTERS, 128
  design.lds_bytes = select(2, product(p, op, p.tile_n)).lds_bytes
  local cost = model.cost(one, op, design)
  cost.fast_k = MOST_STRIP_K
  return cost
end

---@param p table<string, integer>
---@param op table
---@return table
local function describe(p, op)
  local tall, on_h = p.tile_m >= 128, experts.on_h(op)
  local defines = {
    TILE_M = p.tile_m,
    SHORT_TILE_M = p.tile_m > 128 and 64 or tall and 32 or p.tile_m,
    SORT_WAVES = tall and 16 or 4,
    QUANTIZER_ROWS = tall and 32 or 8,
    STRIPS = takes_strips(p) and 1 or 0,
    SORTS = 1,
    FUSED = 0,
  }
  local tiles = { rows = "tiles", m = p.tile_m }
  local launches = {
    { suffix = "_sort", threads = 64 * defines.SORT_WAVES, grid = { { rows = "experts" } } },
    { suffix = "", threads = 64 * p.waves, grid = { { n = p.tile_n // 2 }, tiles } },
    { suffix = "_down", threads = 64 * p.waves, grid = { { k = p.down_tile_n }, tiles } },
  }
  if model.quantizes(op) then
    table.insert(launches, 2, common.quantizing_launch("_quantize", defines.QUANTIZER_ROWS))
  end
  ---@param tile_n integer
  ---@return table<string, number>
  local function cost(tile_n)
    local one, design = product(p, on_h, tile_n)
    return model.cost(one, on_h, design)
  end
  return experts.describe(op, {
    launches = launches,
    defines = defines,
    order = "ascending",
    gate_up = cost(p.tile_n),
    down = takes_strips(p) and strip_cost(p, on_h) or cost(p.down_tile_n),
  })
end

return {
  kind = "experts",
  source = "experts_prefill.hip",
  parameters = {
    { name = "tile_m", tag = "m", values = { 16, 32, 64, 96, 128, 160, 192, 256 } },
    { name = "tile_n", tag = "n", values = { 128, 256, 512 } },
    { name = "waves", tag = "w", values = { 2, 4 } },
    { name = "down_tile_n", tag = "dn", values = { 64, 128, 256, 512, 1024, 2048 } },
    { name = "stages", tag = "d", values = { 2, 3 } },
    { name = "stream_weights", tag = "nt", values = { 0, 1 } },
  },
  supports = experts.supports,
  legal = legal,
  suits = suits,
  describe = describe,
}
