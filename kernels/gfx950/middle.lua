local common = require "common"
local model = require "model"

return {
  source = "middle.hip",
  parameters = common.parameters({
    { name = "tile_m", tag = "m", values = { 16, 32, 64 } },
    { name = "tile_n", tag = "n", values = { 64, 112, 128, 192, 256 } },
    { name = "waves", tag = "w", values = { 4, 6, 7, 8 } },
    { name = "stages", tag = "d", values = { 2, 3, 4, 6 } },
    { name = "split_k", tag = "s", values = { 1, 4, 8 } },
  }, { 0, 16 }),
  supports = common.supports,
  ---@param p table<string, integer>
  ---@param op table
  legal = function(p, op)
    -- These rule out most combinations, so they come before any other work.
    if p.tile_n % (p.waves * p.mfma) ~= 0 then return false, "the waves cannot share the columns" end
    if not common.is_useful_blend(p, op) then return false, "this blend of knobs is not worth trying" end
    local deepest = ({ [16] = 6, [32] = 4, [64] = 3 })[p.tile_m]
    local shallow = model.quantizes(op) and p.stages == deepest // 2 + p.tile_m // 64 and p.tile_n == 128
    local plain = p.mfma == 16 and p.split_k == 1
    local in_between = p.tile_n % 7 == 0 or p.tile_n % 3 == 0 -- these let N fill the compute units evenly
    return common.check {
      { not in_between or model.quantizes(op) and p.tile_m == 16 and p.waves > 4, "too odd a tile" },
      { p.tile_m >= p.mfma, "the tile is shorter than the MFMA" },
      { p.tile_n <= 32 * p.waves and p.tile_n >= 2 * p.tile_m, "the prefill family has these tiles" },
      { model.quantizes(op) or p.waves == 4 or p.tile_n == 256, "more waves only share out quantising" },
      { p.stages == deepest or shallow and plain, "the depth does not go with the tile" },
      { plain or p.tile_n == 128 and p.waves == 4, "split-K and the large MFMA are tried on one width" },
      { p.mfma == 16 or p.split_k == 1, "split-K is tried with the small MFMA" },
      { common.fits(p, common.middle_design(p, op)), "the stages do not fit the registers or LDS" },
    }
  end,
  ---@param p table<string, integer>
  ---@param shape table<string, integer>
  suits = function(p, _, shape) return common.suits(p, shape) and shape.m <= 32 * p.tile_m end,
  ---@param p table<string, integer>
  ---@param op table
  describe = function(p, op) return common.describe(p, op, common.middle_design(p, op), "ascending") end,
}
