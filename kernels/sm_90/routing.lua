-- What the expert layer's families share: the launches of routing.h and combine.h, and their memory.
local routing = {}

local SORT_THREADS, SORT_SHARE, COMBINE_THREADS = 1024, 1024, 128

---@param tile_m integer
---@return integer
function routing.record_bytes(tile_m) return 4 * (4 + tile_m) end

---The rows of an expert that has any, on average under a uniform routing, and the number of such experts.
---@param shape table<string, integer>
---@return number rows, number experts
function routing.mean_rows(shape)
  local slots = shape.m * shape.top_k
  local experts = shape.experts * (1 - (1 - 1 / shape.experts) ^ slots)
  return slots / experts, experts
end

---@return table
function routing.sort_launch()
  return {
    suffix = "_sort",
    threads = SORT_THREADS,
    shared_bytes = 8 * SORT_THREADS + 128,
    grid = { { rows = "slots", m = SORT_SHARE } },
    overlaps_previous = true,
  }
end

---@return table
function routing.combine_launch()
  local grid = { { k = 8 * COMBINE_THREADS }, { m = 1 } }
  return { suffix = "_combine", threads = COMBINE_THREADS, grid = grid, overlaps_previous = true }
end

---The extent of a bf16 row of the hidden size for each slot.
---@return table
function routing.slot_results() return { scale = 64, rows = "slots", m = 1, k = 32 } end

return routing
