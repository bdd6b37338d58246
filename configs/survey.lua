-- The shapes that `mxfp4-tune survey` times for `mxfp4-tune fit`: sizes that language models have, paired
-- evenly. Each layer gets only a few Ms, so that many layers fit the budget.
local WIDTHS = {
  512, 768, 1024, 1280, 1536, 2048, 2304, 2560, 2880, 3072, 3584, 3840, 4096, 4608, 5120, 5376, 6144, 6656,
  7168, 7680, 8192, 9216, 10240, 11008, 12288, 13824, 14336, 16384, 18432, 20480, 24576, 27648, 32768, 36864,
  51200,
}
local DEPTHS = {
  256, 512, 768, 1024, 1536, 1792, 2048, 2560, 2880, 3072, 3584, 4096, 4096, 5120, 5120, 6144, 7168, 7168,
  8192, 8192, 11008, 12288, 14336, 16384, 18432, 28672,
}
local GATE_UP_WIDTHS = { 17920, 22016, 25600, 26624, 29696, 30720, 33792, 34816, 37888 }
local FEW_ROWS = { 1, 2, 4, 8, 12, 16, 16, 24, 32, 32 }
local SOME_ROWS = { 40, 48, 64, 64, 80, 96, 128, 128 }
local MANY_ROWS = { 160, 192, 256, 256, 320, 384, 512, 512, 768, 1024, 1536, 2048, 4096 }

local INTERMEDIATES = { 256, 384, 512, 736, 768, 1024, 1440, 1536, 2048, 2880 }
local HIDDENS = { 2048, 2880, 2880, 3072, 4096, 5120, 7168 }
local ROUTERS = { { 8, 2 }, { 16, 2 }, { 32, 4 }, { 32, 8 }, { 64, 6 }, { 128, 4 }, { 128, 8 }, { 256, 8 } }
local TOKENS = { { 1, 1, 2, 4 }, { 8, 16, 32 }, { 64, 128, 256 }, { 512, 1024, 2048, 4096 } }

-- The benchmark of untuned shapes has these N and K, so no fit may see them.
local HELD_OUT = [[
  6144x4096 4096x4096 28672x4096 4096x14336 1280x8192 8192x1024 7168x8192 8192x3584 5120x2880 2880x4096
  5760x2880 2880x2880 4608x7168 7168x2304 512x7168 7168x256 10240x5120 5120x8192 5120x25600 1536x2048
]]

local MOST_WEIGHTS = target == "cpu" and 2 ^ 24 or 2 ^ 28.2
local MOST_EXPERT_WEIGHTS = target == "cpu" and 2 ^ 26.5 or 2 ^ 30.5
local MOST_PRODUCTS = target == "cpu" and 2 ^ 31 or 2 ^ 37

---The list's item for step `index` of an additive recurrence, which covers it evenly. Draws with different
---primes are independent.
---@param list any[]
---@param index integer
---@param prime integer
---@return any
local function draw(list, index, prime) return list[math.floor(index * math.sqrt(prime) % 1 * #list) + 1] end

local shapes, step = {}, 0

---@param layer table all of a shape but M
---@param ms integer[]
local function add(layer, ms)
  layer.m = {}
  for _, m in ipairs(ms) do
    if m * layer.n * layer.k * (layer.top_k and 3 * layer.top_k or 1) <= MOST_PRODUCTS then
      table.insert(layer.m, m)
    end
  end
  table.insert(shapes, layer)
end

---@param operation string
---@param count integer of layers
---@param most_weights number?
local function dense(operation, count, most_weights)
  while count > 0 do
    step = step + 1
    local n, k = draw(WIDTHS, step, 2), draw(DEPTHS, step, 3)
    if n * k <= (most_weights or MOST_WEIGHTS) and not HELD_OUT:find((" %dx%d%%s"):format(n, k)) then
      local ms = { draw(FEW_ROWS, step, 5), draw(SOME_ROWS, step, 7), draw(MANY_ROWS, step, 11) }
      table.insert(ms, ms[1] <= 8 and draw({ 16, 32 }, step, 13) or draw({ 1, 4, 8 }, step, 13))
      add({ operation = operation, n = n, k = k }, ms)
      count = count - 1
    end
  end
end

---@param operation string
---@param count integer of layers
local function experts(operation, count)
  while count > 0 do
    step = step + 1
    local n, k, router = draw(INTERMEDIATES, step, 2), draw(HIDDENS, step, 3), draw(ROUTERS, step, 5)
    if 3 * n * k * router[1] <= MOST_EXPERT_WEIGHTS then
      local ms = {}
      for i, tokens in ipairs(TOKENS) do
        ms[i] = draw(tokens, step, ({ 7, 11, 13, 17 })[i])
      end
      add({ operation = operation, n = n, k = k, experts = router[1], top_k = router[2] }, ms)
      count = count - 1
    end
  end
end

dense("w4a16", 100)
dense("w4a4", 100)
dense("w4a8", 30)
dense("w4a4_prequant", 20)
dense("w4a8_prequant", 20)
experts("moe_w4a16", 20)
experts("moe_w4a8", 14)
experts("moe_w4a4", 14)

-- Small layers are over in a few microseconds, and have kernels of their own.
dense("w4a16", 50, 2 ^ 24)
dense("w4a4", 50, 2 ^ 24)

-- A fused gate and up projection is much wider than deep, which even pairing seldom draws. At a batch of
-- decoding it is about one round of a GPU's widest tiles.
for i, n in ipairs(target == "cpu" and {} or GATE_UP_WIDTHS) do
  for _, operation in ipairs { "w4a16", "w4a4" } do
    step = step + 1
    local ms = i % 2 == 0 and { 16, 32, 64, 128 } or { 24, 48, 64, 96 }
    add({ operation = operation, n = n, k = draw({ 3072, 3584, 4096, 5120 }, step, 3) }, ms)
  end
end

-- W4A8 has the FP8 tensor cores' kernels too, whose timings it cannot borrow.
dense("w4a8", 50)
dense("w4a8", 25, 2 ^ 24)
experts("moe_w4a8", 22)

return { shapes = shapes, budget = 600 }
