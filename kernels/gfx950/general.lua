-- The kernels that serve untuned shapes. Those that sum K in ascending order are batch-invariant.
local experts = require "experts"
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
    block_lanes = family == "decode" and 1 or nil,
    split_k = 1,
    mfma = 16,
    stream_weights = 0,
    write_through_c = 0,
    xcd_band = (family == "prefill" or family == "persistent") and 4 or 0,
    preload = 0, -- some firmware gets it wrong
    fixed_shape = 0,
  }
  for key, value in pairs(own) do
    result[key] = value
  end
  result.batch_invariant = family ~= "decode" and result.split_k == 1
  return result
end

local general = {}

---@param op table
---@return table[]
function general.dense(op)
  if not op.packed then return require("scaled").general(op) end
  local bf16, bf16_a = model.multiplies_bf16(op), op.a.bits == 16
  local prefill_from = model.quantizes(op) and 33 or 1 -- so that small batches need no room for a quantised A
  local widest_stages = model.product_bits(op) > 4 and 2 or 3
  local kernels = {
    kernel("decode", 16, 16, { waves = 16, wave_k = bf16_a and 256 or 512 }),
    bf16_a and kernel("decode", 16, 32, { wave_k = 128 }) or kernel("decode", 32, 32, { wave_k = 512 }),
    kernel("middle", 16, 64, { stages = 6 }),
    kernel(bf16_a and "middle" or "prefill", bf16_a and 32 or 64, 128, { stages = 4 }),
    kernel("prefill", 128, 128, { stages = bf16 and 2 or 3, min_m = prefill_from }),
    kernel("prefill", bf16 and 128 or 256, 256, { stages = widest_stages, min_m = prefill_from }),
  }
  if model.product_bits(op) == 4 then
    table.insert(kernels, kernel("persistent", 256, 256, { stages = 2, min_m = 257 }))
  end
  if model.quantizes(op) then
    table.insert(kernels, kernel("decode", 16, 64, { wave_k = 512, split_k = 4, max_m = 64, max_n = 8192 }))
  end
  return kernels
end

---Up to a window of tokens, none of these sorts.
---@param op table
---@return table[]
function general.experts(op)
  local few, kernels = experts.FEW_TOKENS, {}
  ---@param family string
  ---@param own table<string, any>
  local function add(family, own)
    own.family, own.stream_weights, own.batch_invariant = family, 0, family ~= "experts_decode"
    if family == "experts_prefill" then own.min_m = few + 1 else own.max_m = few end
    table.insert(kernels, own)
  end
  ---@param down_split integer
  ---@param min_n integer
  ---@param max_n integer?
  local function add_decode(down_split, min_n, max_n)
    local own = { window = few, tile_n = 64, waves = 8, wave_k = 256, min_n = min_n, max_n = max_n }
    own.fused, own.down_tile_n, own.down_split, own.down_wave_k = 1, 16, down_split, 512
    add("experts_decode", own)
  end
  add_decode(1, 0, 1024)
  add_decode(4, 1025)
  add("experts_middle", { waves = 2, down_tile_n = 128, stages = 3 })
  local bits = model.product_bits(op)
  for _, tile_m in ipairs { 32, bits == 16 and 64 or 128, bits == 16 and 128 or 256 } do
    local stages = tile_m * bits <= 1024 and 3 or 2
    add("experts_prefill", { tile_m = tile_m, tile_n = 256, waves = 4, down_tile_n = 256, stages = stages })
  end
  return kernels
end

return general
