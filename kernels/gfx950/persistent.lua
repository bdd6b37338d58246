-- The prefill family's large tiles, in workgroups that store one tile while they multiply the next.
local common = require "common"
local model = require "model"
local prefill = require "prefill"

-- Assumed: how much of the time between two tiles' loops is saved. Converting the sums is not.
local HIDDEN_SHARE = 0.5

---The rows of fragments that the LDS beside the stages can hold: see lines.h.
---@param p table<string, integer>
---@param op table
---@return integer
local function backlog_rows(p, op)
  local row_bytes = p.mfma * (2 * p.tile_n + 16 * p.waves)
  return math.min(p.tile_m // p.mfma, (model.LDS_BYTES - common.stages_bytes(p, op)) // row_bytes)
end

return {
  source = "prefill.hip",
  parameters = {
    { name = "tile_m", tag = "m", values = { 128, 160, 192, 224, 256 } },
    { name = "tile_n", tag = "n", values = { 256, 384 } },
    { name = "waves", tag = "w", values = { 4 } },
    { name = "stages", tag = "d", values = { 2, 3 } },
    { name = "split_k", tag = "s", values = { 1 } },
    { name = "mfma", tag = "i", values = { 16 } },
    { name = "stream_weights", tag = "nt", values = { 0 } },
    { name = "write_through_c", tag = "wt", values = { 0, 1 } },
    { name = "xcd_band", tag = "x", values = { 4 } },
    { name = "preload", tag = "p", values = { 0 } },
    { name = "fixed_shape", tag = "f", values = { 0 } },
  },
  supports = common.supports,
  ---@param p table<string, integer>
  ---@param op table
  legal = function(p, op)
    local deep = p.tile_n == 256 and p.tile_m * model.product_bits(op) <= 192 * 4
    return common.check {
      { p.tile_n == 256 or p.tile_m == 128, "the wide tile leaves registers only at 128 rows" },
      { p.stages == (deep and 3 or 2), "the depth does not go with the tile" },
      { p.tile_m < 256 or model.product_bits(op) == 4, "the tallest tile leaves registers only in FP4" },
      { backlog_rows(p, op) >= 1, "the stages leave no LDS for the output" },
    }
  end,
  ---@param p table<string, integer>
  ---@param shape table<string, integer>
  suits = function(p, _, shape)
    return common.divide_up(shape.m, p.tile_m) * common.divide_up(shape.n, p.tile_n) > shape.compute_units
  end,
  ---@param p table<string, integer>
  ---@param op table
  describe = function(p, op)
    local description = prefill.describe(p, op)
    description.defines = description.defines or {}
    description.defines.BACKLOG_ROWS = backlog_rows(p, op)
    local main = description.launches[#description.launches]
    main.grid, main.persistent = { { m = p.tile_m, n = p.tile_n } }, 1
    local hidden_ns = HIDDEN_SHARE * description.cost.tile_ns -- the last tile still takes it
    description.cost.tile_ns = description.cost.tile_ns - hidden_ns
    description.cost.fixed_ns = description.cost.fixed_ns + hidden_ns
    return description
  end,
}
