local common = require "common"
local model = require "model"

---@param p table<string, integer>
---@param op table
---@return Design
local function design(p, op)
  local result = common.pipeline_design(p, op, 0)
  result.quantizes_first = model.quantizes(op)
  return result
end

---A long loop gains little from a fixed shape, so the other knobs do without one: then all shapes share
---the compiled kernels.
---@param p table<string, integer>
---@return boolean
local function is_useful_blend(p)
  local usual = p.xcd_band == 4 and p.write_through_c == 0 and p.stream_weights == 0
  local area = p.tile_m * p.tile_n
  local oblong = p.tile_n > 256 or p.tile_n < p.tile_m or p.tile_n > 4 * p.tile_m
  local in_between = area & (area - 1) ~= 0 or oblong
  if p.mfma == 32 or p.split_k > 1 or in_between then return usual and p.fixed_shape == 0 end
  if p.fixed_shape == 1 then return usual end
  if p.stream_weights == 1 then return p.tile_m <= 64 and p.xcd_band == 0 and p.write_through_c == 0 end
  return p.xcd_band == 4 or p.write_through_c == 0 and p.xcd_band == (p.tile_m < 128 and 0 or 8)
end

return {
  source = "prefill.hip",
  parameters = common.parameters({
    { name = "tile_m", tag = "m", values = { 32, 64, 96, 128, 160, 192, 224, 256 } },
    { name = "tile_n", tag = "n", values = { 64, 128, 256, 384, 512 } },
    { name = "waves", tag = "w", values = { 4, 8 } },
    { name = "stages", tag = "d", values = { 2, 3, 4 } },
    { name = "split_k", tag = "s", values = { 1, 4 } },
  }, { 0, 4, 8 }),
  supports = common.supports,
  ---@param p table<string, integer>
  ---@param op table
  legal = function(p, op)
    -- This rules out most combinations, so it comes before any other work.
    if not is_useful_blend(p) then return false, "this blend of knobs is not worth trying" end
    local area, stage_bytes = p.tile_m * p.tile_n, 32 * p.tile_m * model.product_bits(op)
    local deepest = p.tile_n > 256 and 2 or p.tile_m <= 64 and 4 or stage_bytes <= 32768 and 3 or 2
    local square = p.tile_n >= p.tile_m and p.tile_n <= 256
    local splits_well = square and p.tile_n == 128 and p.mfma == 16 and p.tile_m % 64 == 0
    local shallow = p.stages == 2 and area == 256 * 256
    return common.check {
      { p.tile_n >= p.waves * p.mfma, "a wave's tile is narrower than the MFMA" },
      { p.tile_n >= math.min(p.tile_m, 128) and p.tile_n <= 8 * p.tile_m, "the tile is too oblong" },
      { area <= 256 * 256, "the sums do not fit the accumulator registers" },
      { p.waves == 4 or p.tile_m == 128 and p.tile_n == 256, "eight waves are tried on one tile" },
      { p.mfma == 16 or square and p.tile_m % 128 == 0 and p.waves == 4, "the large MFMA does not suit" },
      { p.stages == (p.mfma == 32 and 2 or deepest) or shallow, "the depth does not go with the tile" },
      { p.split_k == 1 or splits_well, "the tile is not split" },
      { common.fits(p, design(p, op)), "the stages do not fit the registers or LDS" },
    }
  end,
  ---@param p table<string, integer>
  ---@param shape table<string, integer>
  suits = function(p, _, shape)
    local one_tile_row = shape.m <= p.tile_m
    local as_ordered = setmetatable({ xcd_band = 0 }, { __index = p }) -- the usual band suits any shape
    local too_small = p.tile_m < 128 and shape.m > 64 * p.tile_m
    return common.suits(as_ordered, shape) and (p.stream_weights == 0 or one_tile_row) and not too_small
  end,
  ---@param p table<string, integer>
  ---@param op table
  describe = function(p, op)
    local description = common.describe(p, op, design(p, op), "ascending")
    if model.quantizes(op) then
      local rows = p.tile_m < 128 and 8 or 32
      description.defines = { QUANTIZER_ROWS = rows }
      table.insert(description.launches, 1, common.quantizing_launch("_quantize", rows))
      local chunk_bytes = math.tointeger(32 * 256 * model.product_bytes(op)) -- of codes and scales
      table.insert(description.workspace, { scale = chunk_bytes, m = 32, k = 256 })
    end
    return description
  end,
}
