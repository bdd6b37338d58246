-- What the families that run panel.h's main loop share. `p.floats` is 1 for its form in floats.
local panel = { PREPARE_ROWS = 4 }

local MAX_PLANES = { fp4 = 1, fp8 = 3, bf16 = 4 }

---@param p table<string, integer>
---@param op table
---@return integer
function panel.block_bytes(p, op)
  return p.floats == 1 and 128 or 8 + 36 * MAX_PLANES[op.quantize_a or op.a.type]
end

---@param p table<string, integer>
---@param op table
---@return table<string, integer>
function panel.defines(p, op)
  return { A_BLOCK_BYTES = panel.block_bytes(p, op), PREPARE_ROWS = panel.PREPARE_ROWS }
end

-- One core's time for each weight: to multiply it by a row, and to unpack it. They only order the candidates.
local PRODUCT_NS, FLOAT_PRODUCT_NS = { fp4 = 0.012, fp8 = 0.02, bf16 = 0.025 }, 0.02
local UNPACK_NS, FLOAT_UNPACK_NS = 0.02, 0.06

---@param p table<string, integer>
---@param op table
---@param tile_n integer
---@return table<string, number>
function panel.cost(p, op, tile_n)
  -- The model charges for a whole tile, but empty rows are free here, so a taller tile must not cost more.
  local rows = math.min(p.tile_m, 16)
  local weight_ns = p.floats == 1 and FLOAT_UNPACK_NS + rows * FLOAT_PRODUCT_NS
    or UNPACK_NS + rows * PRODUCT_NS[op.quantize_a or op.a.type]
  return {
    tile_m = p.tile_m,
    tile_n = tile_n,
    k_step = 32,
    fixed_ns = 3000,
    tile_ns = 200,
    k_latency_ns = weight_ns * tile_n * (p.simd == 1 and 1 or 10),
  }
end

return panel
