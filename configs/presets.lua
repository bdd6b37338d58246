-- The layers of known models, as one rank holds them. Any config can `require "presets"`:
--   presets.shapes { model = "llama-3.3-70b", tp = { 4, 8 }, m = { 1, 16, 64 }, layers = { "qkv", "o" } }
--   presets.experts { model = "gpt-oss-120b", tp = 4, tokens = { 1, 16, 64 } }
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

---@param set table
---@return any[]
local function sorted_keys(set)
  local keys = {}
  for key in pairs(set) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

---Blames the config's line.
---@param set table
---@param key any
---@param what string
---@return any
local function look_up(set, key, what)
  if set[key] then return set[key] end
  local known = table.concat(sorted_keys(set), ", ")
  error(("unknown %s '%s'; there are: %s"):format(what, tostring(key), known), 3)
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

---@class ExpertLayer
---@field experts integer
---@field top_k integer
---@field hidden integer
---@field intermediate integer
---@field operation string the checkpoint's own precision
---@field shared boolean? has one shared expert in MXFP4, which an engine may append to the routed ones

---@return ExpertLayer
local function expert_layer(experts, top_k, hidden, intermediate, operation, shared)
  return {
    experts = experts,
    top_k = top_k,
    hidden = hidden,
    intermediate = intermediate,
    operation = operation,
    shared = shared,
  }
end

-- From each model's config.json. Those in W4A4 are MXFP4 only as Quark's conversions.
---@type table<string, ExpertLayer>
local EXPERT_MODELS = {
  ["gpt-oss-20b"] = expert_layer(32, 4, 2880, 2880, "w4a16"),
  ["gpt-oss-120b"] = expert_layer(128, 4, 2880, 2880, "w4a16"),
  ["deepseek-r1"] = expert_layer(256, 8, 7168, 2048, "w4a4", true),
  ["deepseek-v4-flash"] = expert_layer(256, 6, 4096, 2048, "w4a8"),
  ["deepseek-v4-pro"] = expert_layer(384, 6, 7168, 3072, "w4a8"),
  ["deepseek-v4.1-flash"] = expert_layer(384, 6, 5120, 2304, "w4a8"),
  ["kimi-k2.5"] = expert_layer(384, 8, 7168, 2048, "w4a4", true),
  ["kimi-k3"] = expert_layer(896, 16, 3584, 3072, "w4a8"),
  ["qwen3-235b"] = expert_layer(128, 8, 4096, 1536, "w4a4"),
  ["qwen3.5-397b"] = expert_layer(512, 10, 4096, 1024, "w4a4", true),
  ["glm-5"] = expert_layer(256, 8, 6144, 2048, "w4a4", true),
  ["minimax-m3"] = expert_layer(128, 4, 6144, 3072, "w4a4", true),
}

---The models that presets.experts knows, in alphabetical order.
---@return string[]
function presets.expert_models() return sorted_keys(EXPERT_MODELS) end

local EXPERT_KEYS = { model = true, tp = true, ep = true, tokens = true, shared_expert = true }
EXPERT_KEYS.operation, EXPERT_KEYS.batch_invariant = true, true

---The sizes that ranks get when each takes its share rounded up, and the last what is left.
---@param count integer
---@param ranks integer
---@return integer[]
local function leading_shares(count, ranks)
  local most = (count + ranks - 1) // ranks
  local rest = count - most * (ranks - 1)
  if rest < 1 then error(("tp = %d leaves a rank without any of %d blocks"):format(ranks, count), 3) end
  return rest == most and { most } or { most, rest }
end

---The sizes that ranks get when they differ by one at most.
---@param count integer
---@param ranks integer
---@return integer[]
local function even_shares(count, ranks)
  if ranks > count then error(("ep = %d leaves a rank without any of %d experts"):format(ranks, count), 3) end
  return count % ranks == 0 and { count // ranks } or { count // ranks + 1, count // ranks }
end

---@param value any
---@param name string
---@return integer[]
local function degrees(value, name)
  local list = as_list(value or 1)
  for _, degree in ipairs(list) do
    if math.type(degree) ~= "integer" or degree < 1 then
      error(("%s must be a positive integer, or a list of them, not '%s'"):format(name, tostring(degree)), 3)
    end
  end
  return list
end

---Tensor parallelism divides the intermediate size, in blocks of 32. Expert parallelism divides the experts.
---@param request table<string, any> its keys are EXPERT_KEYS
---@return table[] shapes
function presets.experts(request)
  for key in pairs(request) do
    look_up(EXPERT_KEYS, key, "key")
  end
  local layer = look_up(EXPERT_MODELS, request.model, "model")
  if request.shared_expert and not layer.shared then
    error(request.model .. " has no shared expert in MXFP4", 2)
  end
  local shared, shapes = request.shared_expert and 1 or 0, {}
  for _, tp in ipairs(degrees(request.tp, "tp")) do
    for _, ep in ipairs(degrees(request.ep, "ep")) do
      for _, blocks in ipairs(leading_shares(layer.intermediate // 32, tp)) do
        for _, experts in ipairs(even_shares(layer.experts, ep)) do
          shapes[#shapes + 1] = {
            tokens = request.tokens or presets.decode_m,
            hidden = layer.hidden,
            intermediate = 32 * blocks,
            experts = experts + shared,
            top_k = layer.top_k + shared,
            operation = request.operation or layer.operation,
            batch_invariant = request.batch_invariant,
          }
        end
      end
    end
  end
  return shapes
end

return presets
