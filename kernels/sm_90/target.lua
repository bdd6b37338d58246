local common = require "common"

---@param log string
---@param pattern string
---@return integer
local function largest(log, pattern)
  local most = 0
  for figure in log:gmatch(pattern) do
    most = math.max(most, math.tointeger(figure))
  end
  return most
end

---Each entry point's name is the shortest one's, followed by its launch's suffix.
---@param log string
---@return table<string, integer>
local function registers_by_suffix(log)
  local by_name, shortest, by_suffix = {}, math.maxinteger, {}
  for name, count in log:gmatch("entry function '(.-)'.-Used (%d+) registers") do
    by_name[name], shortest = math.tointeger(count), math.min(shortest, #name)
  end
  for name, count in pairs(by_name) do
    by_suffix[name:sub(shortest + 1)] = count
  end
  return by_suffix
end

---@param log string ptxas's report
---@param launches table[]
---@return table<string, integer>
local function resources(log, launches)
  local registers, static_bytes = largest(log, "Used (%d+) registers"), largest(log, "(%d+) bytes smem")
  local by_suffix, shared_bytes, occupancy = registers_by_suffix(log), 0, 32
  for _, launch in ipairs(launches) do
    local bytes = static_bytes + (launch.shared_bytes or 0)
    local own_registers = by_suffix[launch.suffix or ""] or 0
    local warps = 4 * math.min(16, 64 // math.max(1, common.divide_up(own_registers, 8)))
    local by_memory = common.resident_by_memory(bytes)
    shared_bytes = math.max(shared_bytes, bytes)
    occupancy = math.min(occupancy, warps // common.divide_up(launch.threads, 32), by_memory)
  end
  return {
    registers = registers,
    spills = largest(log, "(%d+) bytes spill stores") // 4,
    scratch_bytes = largest(log, "(%d+) bytes stack frame"),
    shared_bytes = shared_bytes,
    occupancy = occupancy,
  }
end

-- NVIDIA's dense bf16 figures, which are what dequantised operands run at. The first match counts.
local CARDS = {
  { "H200 NVL", bytes_per_ns = 4800, flops_per_ns = 835e3 },
  { "H200", bytes_per_ns = 4800, flops_per_ns = 989e3 },
  { "H100 NVL", bytes_per_ns = 3900, flops_per_ns = 835e3 },
  { "H100 PCIe", bytes_per_ns = 2000, flops_per_ns = 756e3 },
  { "H100", bytes_per_ns = 3350, flops_per_ns = 989e3 },
}

---@param op table
---@param device_name string?
---@return table<string, number>?
local function peak(op, device_name)
  for _, card in ipairs(CARDS) do
    if (device_name or ""):find(card[1], 1, true) then
      local speed = (op.quantize_a == "fp8" or op.a.bits == 8 and op.b.bits == 8) and 2 or 1
      return { bytes_per_ns = card.bytes_per_ns, flops_per_ns = speed * card.flops_per_ns }
    end
  end
  return nil
end

return {
  families = {
    "direct",
    "burst",
    "brief",
    "decode",
    "pipeline",
    "prefill",
    "scaled",
    "scaled_prefill",
    "experts_streamed",
    "experts",
    "experts_prefill",
  },
  quantizer = { family = "quantize", rows = 4 },
  general = require "general",
  general_experts = require "general_experts",
  resources = resources,
  limits = { registers = 255, spills = 0, scratch_bytes = 0, shared_bytes = 227 * 1024, occupancy = 1 },
  compute_units = 132,
  peak = peak,
}
