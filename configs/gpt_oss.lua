-- The expert layers of gpt-oss on one device. A CPU gets the smaller model, and small batches.
local presets = require "presets"

if target == "cpu" then
  return { shapes = presets.experts { model = "gpt-oss-20b", tokens = { 1, 4, 16 } }, budget = 120 }
end

local tokens = { 1, 4, 16, 32, 64, 256, 1024, 4096 }
return {
  shapes = {
    presets.experts { model = "gpt-oss-20b", tokens = tokens },
    presets.experts { model = "gpt-oss-120b", tokens = tokens },
  },
  budget = 480,
}
