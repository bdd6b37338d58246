-- The coefficients of mxfp4_estimate_ns, from bytes, MFMA cycles and occupancy. They give estimates only.
local model = {}

-- Advertised for the MI355X.
model.COMPUTE_UNITS = 256
model.BYTES_PER_NS = 8000
model.LDS_BYTES = 160 * 1024
local CYCLES_PER_NS = 2.4
local SIMDS = 4
local FP4_PRODUCTS_PER_CYCLE = 16 * 16 * 128 / 16 -- of a SIMD; bf16 runs at a quarter of this
local LANES_PER_CYCLE = 16
local LDS_BYTES_PER_CYCLE = 256

-- Assumed: round figures, chosen with the published MI355X times of other kernels (docs/gfx950.md).
local LAUNCH_NS = 2400
local TRIP_NS = 650 -- to memory and back
local ARGUMENTS_NS = 200
-- Preloading them saves that time, but fails on some firmware. So it never wins by estimate, only by a trial.
local PRELOAD_HANDICAP_NS = 1
local SHAPE_ARITHMETIC_NS = 50 -- what a fixed shape saves
local MEMORY_DUTY = 0.75 -- the share of the advertised bandwidth that a kernel gets
local MATRIX_DUTY = 0.6 -- the same for MFMAs, whose power draw lowers the clock
local A_BYTES_PER_CYCLE = 40 -- what a compute unit gets of A, which its neighbours have brought to L2
local MEMORY_BYTES_PER_CYCLE = 20 -- and what it moves of the weights and of C

local FP4_BYTES = 17 / 32 -- with its share of the scale
local BYTE_NS = 1 / (model.BYTES_PER_NS * MEMORY_DUTY)

---@param op table
---@return boolean
function model.quantizes(op) return op.quantize_a ~= nil end

---@param op table
---@return boolean
function model.multiplies_bf16(op) return op.a.bits == 16 and not model.quantizes(op) end

---The bits of a value of A as the MFMA takes it. Its time is in proportion.
---@param op table
---@return integer
function model.product_bits(op) return op.mxfp8 and 8 or model.multiplies_bf16(op) and 16 or 4 end

---The bytes of such a value, with its share of a scale.
---@param op table
---@return number
function model.product_bytes(op)
  return model.multiplies_bf16(op) and 2 or model.product_bits(op) / 8 + 1 / 32
end

---@param op table
---@return number
function model.flops_per_ns(op)
  local slowdown = op.b.bits == 8 and op.a.bits == 8 and 2 or model.product_bits(op) // 4
  return 2 * FP4_PRODUCTS_PER_CYCLE * SIMDS * model.COMPUTE_UNITS * CYCLES_PER_NS / slowdown
end

---Workgroups that fit a compute unit at once.
---@param waves integer
---@param registers integer
---@param lds_bytes integer
---@return integer
function model.occupancy(waves, registers, lds_bytes)
  local waves_a_simd = math.min(8, 512 // ((math.max(registers, 1) + 7) // 8 * 8))
  local by_lds = model.LDS_BYTES // ((math.max(lds_bytes, 1) + 1279) // 1280 * 1280)
  return math.min(waves_a_simd * SIMDS // waves, by_lds)
end

---@class Design What a family tells the model about a configuration.
---@field registers integer a lane's
---@field lds_bytes integer
---@field k_step integer
---@field k_in_flight integer how much of K a workgroup has requested when it waits
---@field pipelined boolean whether it computes while it waits
---@field quantize_instructions number for each value of A, in the launch that multiplies
---@field quantizes_first boolean? whether an earlier launch quantises A

---What one k of a workgroup takes: of one SIMD's time, and of the busier of the paths from memory and LDS.
---@param p table<string, integer>
---@param op table
---@param design Design
---@return number, number
local function k_ns(p, op, design)
  local bf16, product_bytes = model.multiplies_bf16(op), model.product_bytes(op)
  local matrix = p.tile_m * p.tile_n * model.product_bits(op) / 4 / FP4_PRODUCTS_PER_CYCLE / MATRIX_DUTY
  local vector = (p.tile_m * design.quantize_instructions + (bf16 and p.tile_n / 2 or 0)) / LANES_PER_CYCLE
  local a_bytes = op.a.bits == 16 and not design.quantizes_first and 2 or product_bytes
  local rows = p.live_rows or p.tile_m
  local fill = rows * a_bytes / A_BYTES_PER_CYCLE + p.tile_n * FP4_BYTES / MEMORY_BYTES_PER_CYCLE
  local lds = design.pipelined and p.waves * p.tile_m * product_bytes / LDS_BYTES_PER_CYCLE or 0
  return (matrix + vector) / CYCLES_PER_NS, math.max(fill, lds) / CYCLES_PER_NS
end

---@param p table<string, integer>
---@param op table
---@param design Design
---@return table<string, number>
function model.cost(p, op, design)
  local computing, moving = k_ns(p, op, design)
  local alone, waiting = math.max(computing / math.min(p.waves, SIMDS), moving), TRIP_NS / design.k_in_flight
  -- Without a pipeline, the last wave to get its operands still has its share to compute.
  local serial = waiting + math.max(alone, moving + computing / p.waves)
  local later_launches = (design.quantizes_first and 1 or 0) + (p.split_k > 1 and 1 or 0)
  local output_ns = p.tile_m * p.tile_n * (p.split_k > 1 and 4 or 2) / MEMORY_BYTES_PER_CYCLE / CYCLES_PER_NS
  local meeting_ns = design.pipelined and 0 or 2 * design.lds_bytes / LDS_BYTES_PER_CYCLE / CYCLES_PER_NS
  local start_ns = ARGUMENTS_NS + p.preload * PRELOAD_HANDICAP_NS + (1 - p.fixed_shape) * SHAPE_ARITHMETIC_NS
  -- Only without a pipeline do a tile's rows show in its time. This term lets a fit find how much.
  local unhidden_a_bytes = design.pipelined and 0 or op.a.bits / 8
  return {
    tile_m = p.tile_m,
    tile_n = p.tile_n,
    split_k = p.split_k,
    k_step = design.k_step,
    resident = math.max(1, model.occupancy(p.waves, design.registers, design.lds_bytes)),
    fixed_ns = LAUNCH_NS + later_launches * (LAUNCH_NS + TRIP_NS) + start_ns,
    tile_ns = (design.pipelined and TRIP_NS or 0) + output_ns + meeting_ns,
    k_latency_ns = design.pipelined and math.max(alone, waiting) or serial,
    k_busy_ns = math.max(computing / SIMDS, moving),
    weight_ns = FP4_BYTES * BYTE_NS,
    a_ns = (design.quantizes_first and 2 + model.product_bytes(op) or unhidden_a_bytes) * BYTE_NS,
    c_ns = (2 + (p.split_k > 1 and 8 * p.split_k or 0)) * BYTE_NS,
  }
end

---An expert layer's coefficients, from those of its two products.
---@param gate_up table<string, number>
---@param down table<string, number>
---@param launches integer
---@param fused boolean whether the slots' results stay out of memory
---@return table
function model.layer_cost(gate_up, down, launches, fused)
  gate_up.fixed_ns = launches * (LAUNCH_NS + ARGUMENTS_NS + TRIP_NS) -- each first reads the routing
  gate_up.c_ns = BYTE_NS -- two columns make a value of h
  down.fixed_ns = 0
  down.c_ns = fused and 0 or 4 * BYTE_NS
  gate_up.down = down
  return gate_up
end

return model
