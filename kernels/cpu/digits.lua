-- What the families that multiply through digits.h and panel.h share.
local digits = { PREPARE_ROWS = 4 }

local MAX_PLANES = { fp4 = 1, fp8 = 3, bf16 = 4 }
local USUAL_PLANES = { fp4 = 1, fp8 = 2, bf16 = 2.5 }

---@param op table
---@return integer
function digits.block_bytes(op) return 8 + 36 * MAX_PLANES[op.quantize_a or op.a.type] end

---@param op table
---@return table<string, integer>
function digits.defines(op) return { DIGIT_BLOCK_BYTES = digits.block_bytes(op), PREPARE_ROWS = digits.PREPARE_ROWS } end

---Rough figures, which only order the candidates. Unpacking a weight costs about as much as two planes.
---@param p table<string, integer>
---@param op table
---@param tile_n integer
---@return table<string, number>
function digits.cost(p, op, tile_n)
  local plane_ns = p.simd == 1 and 0.008 or 0.1
  return {
    tile_m = p.tile_m,
    tile_n = tile_n,
    k_step = 32,
    fixed_ns = 3000,
    tile_ns = 200,
    k_latency_ns = plane_ns * tile_n * (p.tile_m * USUAL_PLANES[op.quantize_a or op.a.type] + 2),
  }
end

return digits
