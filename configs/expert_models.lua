-- Every preset's expert layer as it is commonly served: gpt-oss on one device, and the others on eight.
local presets = require "presets"

local tokens, shapes = { 1, 8, 256, 4096 }, {}
for _, model in ipairs(presets.expert_models()) do
  local tp = model:find "^gpt%-oss" and 1 or 8
  table.insert(shapes, presets.experts { model = model, tp = tp, tokens = tokens })
end
return { shapes = shapes, budget = 1200 }
