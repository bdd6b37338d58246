-- What the decode, middle and prefill families share: their common knobs, and the launches.
local model = require "model"

local common = {}

---@param a integer
---@param b integer
---@return integer
function common.divide_up(a, b) return (a + b - 1) // b end

---A family's own parameters, followed by the knobs that all have.
---@param own table[]
---@param xcd_bands integer[]
---@return table[]
function common.parameters(own, xcd_bands)
  local knobs = {
    { name = "mfma", tag = "i", values = { 16, 32 } },
    { name = "stream_weights", tag = "nt", values = { 0, 1 } },
    { name = "write_through_c", tag = "wt", values = { 0, 1 } },
    { name = "xcd_band", tag = "x", values = xcd_bands },
    { name = "preload", tag = "p", values = { 0, 1 } },
    { name = "fixed_shape", tag = "f", values = { 0, 1 } },
  }
  return table.move(knobs, 1, #knobs, #own + 1, own)
end

---@param op table
---@return boolean
function common.supports(op) return op.packed end

---The reason of the first rule that is broken; each rule is { holds, reason }.
---@param rules table[]
---@return boolean, string?
function common.check(rules)
  for _, rule in ipairs(rules) do
    if not rule[1] then return false, rule[2] end
  end
  return true
end

---@param p table<string, integer>
---@param design Design
---@return boolean
function common.fits(p, design) return model.occupancy(p.waves, design.registers, design.lds_bytes) >= 1 end

---The knobs of the one-launch families, in the blends that are worth their compile time. They gain little,
---so they are tried only on top of a fixed shape.
---@param p table<string, integer>
---@param op table
---@return boolean
function common.is_useful_blend(p, op)
  -- One of these evicts what the other is there to reuse.
  local weights_knobs = p.stream_weights + math.min(p.xcd_band, 1)
  local knobs = weights_knobs + p.write_through_c
  if p.fixed_shape == 0 then return knobs == 0 end
  if p.split_k > 1 then return p.xcd_band == 0 and p.write_through_c == p.stream_weights end
  return weights_knobs <= 1 and (model.quantizes(op) or p.write_through_c == weights_knobs)
end

---Whether the tile, the split and the knobs make sense at a shape.
---@param p table<string, integer>
---@param shape table<string, integer>
---@return boolean
function common.suits(p, shape)
  local tile_rows = common.divide_up(shape.m, p.tile_m)
  local tiles = tile_rows * common.divide_up(shape.n, p.tile_n)
  local worth_preloading = p.fixed_shape == 1 and p.split_k == 1 and p.stream_weights == p.write_through_c
  return p.tile_m <= math.max(32, 2 * shape.m - 1)
    and (p.preload == 0 or worth_preloading)
    and (p.xcd_band == 0 or tile_rows > 1)
    and (p.split_k == 1 or tiles * p.split_k <= 4 * shape.compute_units and shape.k >= 256 * p.split_k)
end

---@param p table<string, integer>
---@return string[]
function common.flags(p)
  -- Packing narrow scales into vectors would wait for each of their loads.
  local flags = { "-fno-slp-vectorize" }
  if p.preload == 1 then table.move({ "-mllvm", "-amdgpu-kernarg-preload-count=16" }, 1, 2, 2, flags) end
  return flags
end

---quantize.h's launch.
---@param suffix string
---@param rows integer
---@return table
function common.quantizing_launch(suffix, rows)
  return { suffix = suffix, threads = 256, grid = { { k = 256 }, { m = rows } } }
end

---@param p table<string, integer>
---@param op table
---@param design Design
---@param order string the order of summation within one share of K
---@return table
function common.describe(p, op, design, order)
  local grid = { { n = p.tile_n }, { m = p.tile_m }, { scale = p.split_k } }
  local description = {
    launches = { { suffix = "", threads = 64 * p.waves, grid = grid } },
    workspace = {},
    flags = common.flags(p),
    order = ("%s_i%d_s%d"):format(order, p.mfma, p.split_k),
    cost = model.cost(p, op, design),
  }
  if p.split_k > 1 then
    description.launches[2] = { suffix = "_reduce", threads = 64, grid = { { n = 256 }, { m = 1 } } }
    description.partial_sums = { scale = 16 * p.split_k, m = 1, n = 4 }
    description.workspace[1] = description.partial_sums
  end
  return description
end

---The bytes of registers that a value of A takes as the caller passes it, with its share of a scale.
---@param op table
---@return number
function common.input_bytes(op) return op.a.bits == 16 and 2 or op.a.bits / 8 + 0.15 end

---The LDS that stage.h takes.
---@param p table<string, integer>
---@param op table
---@return integer
function common.stages_bytes(p, op)
  local round_bytes, bf16 = 16 * 64 * p.waves, model.multiplies_bf16(op)
  local scale_bytes = bf16 and 0 or common.divide_up(p.tile_m, 32 * p.waves) * p.waves * 256
  local piece_bytes = common.divide_up(p.tile_m * 32 * model.product_bits(op), round_bytes) * round_bytes
  return p.stages * (piece_bytes + scale_bytes)
end

---What pipeline.h needs. The registers are an estimate: the resource gate has the compiler's own figure.
---@param p table<string, integer>
---@param op table
---@param staged_bytes number of each value of A that passes through registers
---@return Design
function common.pipeline_design(p, op, staged_bytes)
  local threads = 64 * p.waves
  local stage_bytes = 256 * (p.tile_m * staged_bytes + p.tile_n * 0.6)
  return {
    registers = math.ceil((p.tile_m * p.tile_n + p.stages * stage_bytes / 4) / threads) + 80,
    lds_bytes = common.stages_bytes(p, op) + 3 * p.mfma * p.tile_n,
    k_step = 256,
    k_in_flight = 256 * (p.stages - 1),
    pipelined = true,
    quantize_instructions = 0,
  }
end

---The same where A passes through registers.
---@param p table<string, integer>
---@param op table
---@return Design
function common.middle_design(p, op)
  local result = common.pipeline_design(p, op, common.input_bytes(op))
  result.quantize_instructions = model.quantizes(op) and 3.25 or 0
  return result
end

---What decode.h needs.
---@param p table<string, integer>
---@param op table
---@return Design
function common.decode_design(p, op)
  local batch_bytes = p.wave_k * (p.tile_m * common.input_bytes(op) + p.tile_n * 0.6)
  return {
    registers = math.ceil((p.tile_m * p.tile_n + batch_bytes / 4) / 64) + 32 + p.tile_n // 4,
    lds_bytes = 4 * p.tile_m * p.tile_n * p.waves,
    k_step = p.waves * p.wave_k,
    k_in_flight = p.waves * p.wave_k,
    pipelined = false,
    quantize_instructions = model.quantizes(op) and (p.block_lanes == 4 and 3.5 or 2) or 0,
  }
end

return common
