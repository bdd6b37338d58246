-- What the sm_90 families share.
local common = {}

local SHARED_BYTES_A_UNIT = 228 * 1024
local SHARED_BYTES_RESERVED = 1024 -- by the driver, for each workgroup

common.STAGE_K = 256 -- what one piece of packed scales covers

-- The kernels use nothing of the CUDA headers, and nvcc is five times as fast without them.
common.FLAGS = { "-D__CUDA_RUNTIME_H__" }

-- By a cluster's size. It must fit in one of the chip's groups of units, so some stay idle: an H100 with 132
-- had room for 39 clusters of 3, 30 of 4, 17 of 6, and 15 of 7 or 8.
common.IDLE_UNITS = { [3] = 15, [4] = 12, [6] = 30, [7] = 27, [8] = 12 }

---@param a integer
---@param b integer
---@return integer
function common.divide_up(a, b) return (a + b - 1) // b end

---The shared memory that each of so many workgroups on a compute unit may have.
---@param resident integer
---@return integer
function common.shared_room(resident) return SHARED_BYTES_A_UNIT // resident - SHARED_BYTES_RESERVED end

---@param shared_bytes integer
---@return integer
function common.resident_by_memory(shared_bytes)
  return SHARED_BYTES_A_UNIT // (shared_bytes + SHARED_BYTES_RESERVED)
end

---All the parts of output.h's inbox.
---@param p table<string, integer>
---@param local_parts integer
---@return integer
function common.inbox_bytes(p, local_parts)
  local step = p.owned_step or 16
  local owned = common.divide_up(p.tile_n // step, p.split) * step
  return p.split * local_parts * (p.tile_m // 2) * (owned + 4) * 8
end

---@param p table<string, integer>
---@param shape table<string, integer>
---@return integer
function common.workgroups(p, shape)
  return common.divide_up(shape.m, p.tile_m) * common.divide_up(shape.n, p.tile_n) * p.split
end

---Where a cluster shares a tile, which workgroup adds a column's parts decides their order.
---@param p table<string, integer>
---@return string
function common.split_order(p) return p.split > 1 and ("s%d_n%d"):format(p.split, p.tile_n) or "s1" end

---The launch that multiplies, with a cluster for each tile.
---@param p table<string, integer>
---@param threads integer
---@param shared_bytes integer
---@return table
function common.launch(p, threads, shared_bytes)
  local grid = { { scale = p.split, n = p.tile_n }, { m = p.tile_m } }
  return { threads = threads, shared_bytes = shared_bytes, grid = grid, overlaps_previous = true }
end

return common
