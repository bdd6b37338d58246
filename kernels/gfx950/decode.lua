local common = require "common"
local model = require "model"

-- For each number of waves, the k that each may take in a batch.
local WAVE_KS = {
  [2] = { [256] = true },
  [4] = { [128] = true, [384] = true, [512] = true },
  [8] = { [256] = true, [512] = true },
  [14] = { [512] = true }, -- K = 7168 in one batch
  [16] = { [256] = true, [512] = true },
}

return {
  source = "decode.hip",
  parameters = common.parameters({
    { name = "tile_m", tag = "m", values = { 16, 32 } },
    { name = "tile_n", tag = "n", values = { 16, 32, 64, 96, 128 } },
    { name = "waves", tag = "w", values = { 2, 4, 8, 14, 16 } },
    { name = "wave_k", tag = "k", values = { 128, 256, 384, 512 } },
    { name = "block_lanes", tag = "l", values = { 1, 4 } },
    { name = "split_k", tag = "s", values = { 1, 2, 4, 8, 16 } },
  }, { 0, 16 }),
  supports = common.supports,
  ---@param p table<string, integer>
  ---@param op table
  legal = function(p, op)
    -- These rule out most of the 128,000 combinations, so they come before any other work.
    if not WAVE_KS[p.waves][p.wave_k] then return false, "another split of this batch does as well" end
    local batch_k = p.waves * p.wave_k
    if p.split_k > 1 and batch_k * p.split_k ~= 8192 then return false, "the shares do not make 8192" end
    if p.mfma == 32 and p.tile_n ~= 32 then return false, "the large MFMA is tried on one tile" end
    if not common.is_useful_blend(p, op) then return false, "this blend of knobs is not worth trying" end
    local splits_well = p.tile_m == 16 and p.tile_n % 32 == 0 and p.tile_n <= 64 and p.waves >= 4
    local plain = p.mfma == 16 and p.xcd_band == 0
    local may_share_blocks = model.quantizes(op) and plain and p.write_through_c == p.stream_weights
    local fits = common.fits(p, common.decode_design(p, op))
    return common.check {
      { p.tile_m >= p.mfma and p.tile_n >= p.tile_m, "the tile is too narrow, or too short for the MFMA" },
      { p.tile_n <= 64 or p.waves >= 4 and batch_k > 512 and batch_k <= 2048, "wide tiles need mid K" },
      { p.tile_n ~= 96 or p.tile_m == 32 and model.quantizes(op), "96 columns only share out quantising" },
      { p.split_k == 1 or splits_well, "split-K is tried on a few small tiles" },
      { p.block_lanes == 1 or may_share_blocks, "lanes share blocks to quantise them, in a few blends" },
      { fits, "a batch does not fit the registers, or the sums do not fit LDS" },
    }
  end,
  ---@param p table<string, integer>
  ---@param shape table<string, integer>
  suits = function(p, _, shape)
    local mostly_idle = p.waves * p.wave_k * p.split_k >= 2 * math.max(shape.k, 512)
    return common.suits(p, shape) and shape.m <= 512 and not mostly_idle
  end,
  ---@param p table<string, integer>
  ---@param op table
  describe = function(p, op)
    return common.describe(p, op, common.decode_design(p, op), ("waves%d_by%d"):format(p.waves, p.wave_k))
  end,
}
