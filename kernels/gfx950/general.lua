-- The kernels that serve untuned shapes. Those that sum K in ascending order are batch-invariant.
local model = require "model"

---@param family string
---@param tile_m integer
---@param tile_n integer
---@param own table<string, any>
---@return table
local function kernel(family, tile_m, tile_n, own)
  local result = {
    family = family,
    tile_m = tile_m,
    tile_n = tile_n,
    waves = 4,
    split_k = 1,
    mfma = 16,
    stream_weights = 0,
    write_through_c = 0,
    xcd_band = family == "prefill" and 4 or 0,
    preload = 1,
    fixed_shape = 0,
  }
  for key, value in pairs(own) do
    result[key] = value
  end
  result.batch_invariant = family ~= "decode" and result.split_k == 1
  return result
end

---@param op table
---@return table[]
return function(op)
  local bf16 = model.multiplies_bf16(op)
  local kernels = {
    kernel("decode", 16, 16, { waves = 16, wave_k = 256 }),
    kernel("decode", 16, 32, { wave_k = 128 }),
    kernel("decode", 32, 64, { waves = 8, wave_k = 256 }),
    kernel("middle", 16, 64, { stages = 6 }),
    kernel("prefill", 64, 128, { stages = 4 }),
    kernel("prefill", bf16 and 128 or 256, 256, { stages = bf16 and 2 or 3 }),
  }
  return kernels
end
