-- The expert layer for few tokens. Parameters without a prefix are the first product's.
local common = require "common"
local experts = require "experts"
local model = require "model"

local FUSED_WAVES = 16

-- The tiles that are tried, as tile_n/waves/wave_k: of the first product, and of the second by `fused`.
local GATE_UP_TILES = "64/4/512 64/8/256 64/16/256 128/8/256"
local DOWN_TILES = {
  [0] = "64/1/256 64/2/256 64/4/512 128/1/256 128/4/256",
  [1] = "16/1/256 16/1/512 16/2/512 16/4/512 32/1/256 32/2/256 32/4/256",
}

---@param tiles string
---@param one table<string, integer>
---@return boolean
local function lists(tiles, one)
  return (" " .. tiles .. " "):find((" %d/%d/%d "):format(one.tile_n, one.waves, one.wave_k), 1, true) ~= nil
end

---@param p table<string, integer>
---@return table<string, integer>, table<string, integer>
local function products(p)
  return experts.product { tile_n = p.tile_n, waves = p.waves, wave_k = p.wave_k },
    experts.product { tile_n = p.down_tile_n, waves = p.down_split, wave_k = p.down_wave_k }
end

---@param p table<string, integer>
---@return boolean, string?
local function legal(p)
  local gate_up, down = products(p)
  return common.check {
    { lists(GATE_UP_TILES, gate_up) and lists(DOWN_TILES[p.fused], down), "another tile does as well" },
    { p.stream_weights == 0 or p.window == experts.FEW_TOKENS, "this blend of knobs is not worth trying" },
  }
end

---@param p table<string, integer>
---@param shape table<string, integer>
---@return boolean
local function suits(p, _, shape)
  ---@param one table<string, integer>
  ---@param k integer
  ---@return boolean
  local function is_mostly_idle(one, k)
    return one.waves * one.wave_k >= 2 * math.max(k, 768 / one.waves, 256)
  end
  local gate_up, down = products(p)
  -- A fused launch has few workgroups, so each must have much of K in flight.
  local fuses_well = (p.down_tile_n == 16 or shape.k >= 16 * shape.compute_units)
    and (shape.n <= 2 * down.waves * down.wave_k or down.waves == 4)
  return experts.suits_windows(p.window, shape)
    and not is_mostly_idle(gate_up, math.max(shape.k, 2048))
    and not is_mostly_idle(down, shape.n)
    and (p.fused == 0 or fuses_well)
end

---@param p table<string, integer>
---@param op table
---@return table
local function describe(p, op)
  local gate_up, down = products(p)
  local down_waves, on_h = p.fused == 1 and FUSED_WAVES or p.down_split, experts.on_h(op)
  local down_launch = p.fused == 0 and experts.launch_by_slots("_down", down_waves, { k = p.down_tile_n })
    or { suffix = "_down", threads = 64 * down_waves, grid = { { k = p.down_tile_n }, { m = p.window } } }
  local order = "waves%d_by%d_then%d_by%d_fused%d"
  return experts.describe(op, {
    launches = { experts.launch_by_slots("", p.waves, { n = p.tile_n // 2 }), down_launch },
    defines = { TILE_M = 16, SORTS = 0, FUSED = p.fused, DOWN_WAVES = down_waves },
    order = order:format(p.waves, p.wave_k, p.down_split, p.down_wave_k, p.fused),
    window = p.window,
    gate_up = model.cost(gate_up, op, common.decode_design(gate_up, op)),
    down = model.cost(down, on_h, common.decode_design(down, on_h)),
  })
end

return {
  kind = "experts",
  source = "experts_decode.hip",
  parameters = {
    { name = "window", tag = "t", values = { 4, experts.FEW_TOKENS } },
    { name = "tile_n", tag = "n", values = { 64, 128 } },
    { name = "waves", tag = "w", values = { 4, 8, 16 } },
    { name = "wave_k", tag = "k", values = { 256, 512 } },
    { name = "down_tile_n", tag = "dn", values = { 16, 32, 64, 128 } },
    { name = "down_split", tag = "ds", values = { 1, 2, 4 } },
    { name = "down_wave_k", tag = "dk", values = { 256, 512 } },
    { name = "fused", tag = "c", values = { 0, 1 } },
    { name = "stream_weights", tag = "nt", values = { 0, 1 } },
  },
  supports = experts.supports,
  legal = legal,
  suits = suits,
  describe = describe,
}
