-- What the expert layer's families share: their launches, and the workspace of layer.h.
local common = require "common"
local model = require "model"

local experts = {}

experts.FEW_TOKENS = 16 -- the largest window of window.h
local GRID_SLOTS = 8

---@param op table
---@return boolean
function experts.supports(op) return op.packed and op.a.bits == 16 end

---How many experts get a slot where tokens choose uniformly, and the mean rows of those.
---@param shape table<string, integer>
---@return number, number
function experts.expected_load(shape)
  local slots = shape.m * shape.top_k
  local chosen = shape.experts * (1 - (1 - math.min(shape.top_k / shape.experts, 1)) ^ shape.m)
  return chosen, slots / chosen
end

---Whether a shape may do without a sort. Each window reads its own experts, so several must share few.
---@param window integer
---@param shape table<string, integer>
---@return boolean
function experts.suits_windows(window, shape)
  local shares_few = window == experts.FEW_TOKENS and 2 * shape.m * shape.top_k <= shape.experts
  return shape.m <= window or shares_few
end

---A product's parameters as the dense families name them, for their designs and the cost model. Without a
---tile_m it is one of few tokens, whose tiles have about two rows that are read.
---@param own table<string, integer>
---@return table<string, integer>
function experts.product(own)
  if not own.tile_m then
    own.tile_m, own.live_rows = 16, 2
  end
  return setmetatable(own, { __index = { mfma = 16, split_k = 1, preload = 0, fixed_shape = 0 } })
end

---The operation as the second product sees it: h is already quantised.
---@param op table
---@return table
function experts.on_h(op) return { a = { bits = model.product_bits(op) }, b = op.b, mxfp8 = op.mxfp8 } end

---A launch of window.h's with_own_tile.
---@param suffix string
---@param waves integer
---@param columns table the extent of the product's tiles of columns
---@return table
function experts.launch_by_slots(suffix, waves, columns)
  local grid = { columns, { scale = GRID_SLOTS }, { rows = "slots", m = GRID_SLOTS } }
  return { suffix = suffix, threads = 64 * waves, grid = grid }
end

---@class Layer What a family says of a configuration.
---@field launches table[] all but combine.h's
---@field defines table<string, integer> with TILE_M, SORTS and FUSED
---@field order string
---@field window integer? where there is no sort, the tokens that share their experts' weights
---@field gate_up table<string, number> the first product's cost
---@field down table<string, number> and the second's

---@param op table
---@param layer Layer
---@return table
function experts.describe(op, layer)
  local defines, launches = layer.defines, layer.launches
  local chunk_bytes = math.tointeger(256 * model.product_bytes(op)) -- of a row's codes and scales
  local workspace = { { scale = chunk_bytes, rows = "slots", n = 256 } }
  if defines.FUSED == 0 then
    table.insert(launches, { suffix = "_combine", threads = 64, grid = { { k = 512 }, { m = 1 } } })
    table.insert(workspace, { scale = 64, rows = "slots", k = 32 })
  end
  if defines.SORTS == 1 then
    table.insert(workspace, { scale = 16, rows = "tiles", m = defines.TILE_M })
    table.insert(workspace, { scale = 8, rows = "slots" })
    if model.quantizes(op) then table.insert(workspace, { scale = chunk_bytes, m = 1, k = 256 }) end
  end
  defines.MFMA, defines.GRID_SLOTS = 16, GRID_SLOTS
  layer.gate_up.window = layer.window
  return {
    launches = launches,
    workspace = workspace,
    defines = defines,
    flags = common.flags { preload = 0 },
    order = layer.order,
    cost = model.layer_cost(layer.gate_up, layer.down, #launches, defines.FUSED == 1),
  }
end

return experts
