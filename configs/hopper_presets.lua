-- The presets in Hopper's committed table. Only general kernels are tried, so the rows add no code to the
-- archive; a tune of your own model may gain more.
local presets = require "presets"

local shapes, m = {}, { 1, 16, 64, 512 }
for _, operation in ipairs { "w4a16", "w4a8" } do
  table.insert(shapes, presets.shapes { model = "llama-3.1-8b", m = m, operation = operation })
  table.insert(shapes, presets.shapes { model = "llama-3.3-70b", tp = 8, m = m, operation = operation })
end
for _, model in ipairs(presets.expert_models()) do
  local tp = model:find "^gpt%-oss" and 1 or 8
  table.insert(shapes, presets.experts { model = model, tp = tp, tokens = { 1, 8, 64, 1024 } })
end

return {
  shapes = shapes,
  trials = 8,
  ---@param candidate table
  accept = function(candidate) return candidate.general end,
}
