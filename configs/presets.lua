-- The dense layers of known models, as one rank holds them. Any config can `require "presets"`:
--   presets.shapes { model = "llama-3.3-70b", tp = { 4, 8 }, m = { 1, 16, 64 }, layers = { "qkv", "o" } }
local presets = {}

presets.decode_m = { 1, 2, 4, 8, 16, 24, 32, 48, 64, 96, 128, 256 }
presets.prefill_m = { 512, 1024, 2048, 4096, 8192, 16384, 32768 }

---@class Layer
---@field name string
---@field n integer
---@field k integer
---@field split "n"|"k"|nil what tensor parallelism divides

local LLAMA_KEY_VALUE_HEADS, LLAMA_HEAD_SIZE = 8, 128

---@param hidden integer
---@param intermediate integer
---@return Layer[]
local function llama(hidden, intermediate)
  return {
    { name = "qkv", n = hidden + 2 * LLAMA_KEY_VALUE_HEADS * LLAMA_HEAD_SIZE, k = hidden, split = "n" },
    { name = "o", n = hidden, k = hidden, split = "k" },
    { name = "gate_up", n = 2 * intermediate, k = hidden, split = "n" },
    { name = "down", n = hidden, k = intermediate, split = "k" },
  }
end

---@type table<string, Layer[]>
local MODELS = {
  ["llama-3.1-8b"] = llama(4096, 14336),
  ["llama-3.3-70b"] = llama(8192, 28672),
  ["llama-3.1-405b"] = llama(16384, 53248),
  ["deepseek-r1"] = {
    { name = "qkv_a", n = 2112, k = 7168 },
    { name = "q_b", n = 24576, k = 1536, split = "n" },
    { name = "kv_b", n = 32768, k = 512, split = "n" },
    { name = "o", n = 7168, k = 16384, split = "k" },
    { name = "gate_up", n = 36864, k = 7168, split = "n" },
    { name = "down", n = 7168, k = 18432, split = "k" },
    { name = "expert_gate_up", n = 4096, k = 7168, split = "n" },
    { name = "expert_down", n = 7168, k = 2048, split = "k" },
  },
}

-- Past 8, Llama's key and value heads are copied and no longer divided.
local DEGREES = { [1] = true, [2] = true, [4] = true, [8] = true }
local KEYS = { model = true, tp = true, m = true, layers = true, operation = true, batch_invariant = true }

---Blames the config's line.
---@param set table
---@param key any
---@param what string
---@return any
local function look_up(set, key, what)
  if set[key] then return set[key] end
  local known = {}
  for name in pairs(set) do
    known[#known + 1] = name
  end
  table.sort(known)
  error(("unknown %s '%s'; there are: %s"):format(what, tostring(key), table.concat(known, ", ")), 3)
end

---@param value any
---@return any[]
local function as_list(value) return type(value) == "table" and value or { value } end

---@param request { model: string, tp: integer|integer[]?, m: integer|integer[]?, layers: string|string[]? }
---@return table[] shapes
function presets.shapes(request)
  for key in pairs(request) do
    look_up(KEYS, key, "key")
  end
  local by_name, names = {}, {}
  for i, layer in ipairs(look_up(MODELS, request.model, "model")) do
    by_name[layer.name], names[i] = layer, layer.name
  end
  local shapes = {}
  for _, degree in ipairs(as_list(request.tp or 1)) do
    look_up(DEGREES, degree, "tensor-parallel degree")
    for _, name in ipairs(as_list(request.layers or names)) do
      local layer = look_up(by_name, name, "layer")
      shapes[#shapes + 1] = {
        m = request.m or presets.decode_m,
        n = layer.split == "n" and layer.n // degree or layer.n,
        k = layer.split == "k" and layer.k // degree or layer.k,
        operation = request.operation,
        batch_invariant = request.batch_invariant,
      }
    end
  end
  return shapes
end

return presets
