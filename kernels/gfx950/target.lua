local general = require "general"
local model = require "model"

---@param report string
---@param label string
---@return integer
local function figure(report, label)
  return tonumber(report:match(" " .. label .. ": (%d+)") or error("the compiler did not report " .. label))
end

---@param log string the remarks of -Rpass-analysis=kernel-resource-usage
---@param launches table[]
---@return table<string, integer>
local function resources(log, launches)
  local worst = { registers = 0, spills = 0, scratch_bytes = 0, shared_bytes = 0, occupancy = 32 }
  for report in log:gmatch "Function Name: (.-LDS Size %[bytes/block%]: %d+)" do
    local suffix, threads = report:match "^%S+(_%a+)%s" or "", 64
    for _, launch in ipairs(launches) do
      if (launch.suffix or "") == suffix then threads = launch.threads end
    end
    local own = {
      -- Accumulator registers follow the others in one file, from a multiple of four.
      registers = (figure(report, "VGPRs") + 3) // 4 * 4 + figure(report, "AGPRs"),
      spills = figure(report, "VGPRs Spill") + figure(report, "SGPRs Spill"),
      scratch_bytes = figure(report, "ScratchSize %[bytes/lane%]"),
      shared_bytes = figure(report, "LDS Size %[bytes/block%]"),
    }
    for key, value in pairs(own) do
      worst[key] = math.max(worst[key], value)
    end
    local occupancy = model.occupancy(threads // 64, own.registers, own.shared_bytes)
    worst.occupancy = math.min(worst.occupancy, occupancy)
  end
  assert(worst.registers > 0, "the compiler did not report any kernel's resources")
  return worst
end

return {
  families = {
    "decode", "middle", "prefill", "persistent", "scaled",
    "experts_decode", "experts_middle", "experts_prefill",
  },
  quantizer = { family = "quantize", rows = 16 },
  general = general.dense,
  general_experts = general.experts,
  resources = resources,
  limits = { registers = 512, spills = 0, scratch_bytes = 0, shared_bytes = model.LDS_BYTES, occupancy = 1 },
  compute_units = model.COMPUTE_UNITS,
  ---@param op table
  peak = function(op) return { bytes_per_ns = model.BYTES_PER_NS, flops_per_ns = model.flops_per_ns(op) } end,
}
