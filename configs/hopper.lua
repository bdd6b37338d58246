-- The shapes that `make bench` times on Hopper: the contest's six, decoding on large weights, and prefill.
local shapes = { { 128, 7168, 16384 }, { 4096, 8192, 8192 }, table.unpack(require("contest").shapes) }
for _, decode in ipairs { { 1, 8192, 8192 }, { 16, 57344, 8192 }, { 16, 8192, 28672 } } do
  for _, operation in ipairs { "w4a4", "w4a16" } do
    shapes[#shapes + 1] = { m = decode[1], n = decode[2], k = decode[3], operation = operation }
  end
end
return { shapes = shapes, trials = 100 }
