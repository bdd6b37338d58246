-- What `make bench` times on Hopper: the contest's shapes, decoding on large weights, prefill, and two
-- expert layers. configs/gpt_oss.lua has more of gpt-oss.
local presets = require "presets"

local DENSE = {
  { 1, 8192, 8192 },
  { 16, 57344, 8192 },
  { 16, 8192, 28672 },
  { 128, 7168, 16384 },
  { 4096, 8192, 8192 },
  { 1, 6144, 4096 },
  { 16, 4096, 14336 },
  { 64, 28672, 4096 },
  { 512, 4096, 4096 },
  table.unpack(require("contest").shapes),
}
local TOKENS = { 1, 4, 16, 64, 256, 1024, 8192 }

local shapes = {}
for _, operation in ipairs { "w4a4", "w4a16", "w4a8" } do
  for _, size in ipairs(DENSE) do
    shapes[#shapes + 1] = { m = size[1], n = size[2], k = size[3], operation = operation }
  end
end
for _, operation in ipairs { "w4a16", "w4a8" } do
  shapes[#shapes + 1] = presets.experts { model = "gpt-oss-120b", tokens = TOKENS, operation = operation }
  shapes[#shapes + 1] =
    presets.experts { model = "deepseek-r1", tp = 8, tokens = TOKENS, operation = operation }
end
return { shapes = shapes, trials = 100 }
