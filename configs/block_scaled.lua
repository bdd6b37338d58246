-- Every block-scaled operation. An archive holds only those that its table names, so keep the ones you serve,
-- and give them your shapes. docs/formats.md explains the names.
local operations = {}

---@param pattern string
---@param ... string|integer
local function add(pattern, ...) table.insert(operations, pattern:format(...)) end

for _, float in ipairs { "fp8", "bf8" } do
  -- ABQuant
  for _, rows in ipairs { 1, 128 } do
    add("%s_fp32_1x128_by_%s_fp32_%dx128", float, float, rows)
  end
  -- AQuant
  add("%s_fp32_1x128_by_%s", float, float)
  for _, scale in ipairs { "fp32", float } do
    add("int4_%s_1x128_by_%s", scale, float)
    add("%s_%s_1x128_by_int4", float, scale)
  end
  -- BQuant
  for _, rows in ipairs { 1, 8, 32, 64, 128 } do
    add("%s_by_%s_fp32_%dx128", float, float, rows)
    add("%s_by_int4_fp32_%dx128", float, rows)
    add("%s_by_int4_%s_%dx128", float, float, rows)
  end
end
-- BQuant, MX
for _, weights in ipairs { "bf16", "bf8", "fp4" } do
  for _, group_k in ipairs { 32, 64, 128 } do
    add("bf16_by_%s_e8m0_1x%d", weights, group_k)
  end
end

return {
  operations = operations,
  shapes = { { 16, 4096, 4096 } },
  trials = 24,
}
