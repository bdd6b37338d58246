-- Llama and DeepSeek as they are commonly served: mostly decode, with a prefill size for Llama 70B.
local presets = require "presets"

local decode = { 1, 16, 32, 64, 128 }

return {
  shapes = {
    presets.shapes { model = "llama-3.1-8b", tp = 1, m = decode },
    presets.shapes { model = "llama-3.3-70b", tp = { 1, 8 }, m = decode },
    presets.shapes { model = "llama-3.3-70b", tp = 8, m = 2048 },
    presets.shapes { model = "llama-3.1-405b", tp = 8, m = decode },
    presets.shapes { model = "deepseek-r1", tp = 8, m = decode },
  },
  budget = 480,
}
