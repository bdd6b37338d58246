local common = require "common"

---@param p table<string, integer>
---@return integer
local function shared_bytes(p) return common.inbox_bytes(p, p.warps) + 8 end

---Sums, operands in flight and one step's converted operands; addresses take some 30 more.
---@param p table<string, integer>
---@return integer
local function registers(p)
  local in_flight = p.words * (p.tile_n // 8 + p.tile_m // 2) + p.tile_n // 16
  return p.tile_m * p.tile_n // 32 + p.depth * in_flight + p.words * 8 + 30
end

return {
  source = "direct.cu",
  parameters = {
    { name = "tile_m", tag = "m", values = { 8, 16, 32 } },
    { name = "tile_n", tag = "n", values = { 16, 32, 48, 64, 128 } },
    { name = "warps", tag = "w", values = { 2, 4, 8, 16 } },
    { name = "words", tag = "v", values = { 1, 2, 4 } },
    { name = "depth", tag = "d", values = { 1, 2 } },
    { name = "split", tag = "s", values = { 1, 2, 4 } },
    { name = "fixed_shape", tag = "x", values = { 0, 1 } },
  },
  ---@param op table
  supports = function(op) return op.packed end,
  ---@param p table<string, integer>
  legal = function(p)
    if registers(p) > math.min(255, 2048 // p.warps) then return false, "too many registers" end
    if p.split > p.tile_n // 16 then return false, "a workgroup of the cluster would own no columns" end
    return shared_bytes(p) <= 96 * 1024, "too many partial sums for shared memory"
  end,
  ---@param p table<string, integer>
  ---@param shape table<string, integer>
  suits = function(p, _, shape)
    local workgroups, units = common.workgroups(p, shape), shape.compute_units
    local steps = shape.k / (32 * p.words * p.warps * p.split)
    if shape.m > 64 or p.tile_m >= 2 * shape.m + 16 then return false end
    if p.fixed_shape == 1 and (shape.k > 1024 or steps > p.depth or p.split > 1) then return false end
    if shape.k <= 1024 then
      return steps >= p.depth / 2 + 0.25 and steps <= 4 and p.split <= 2 and workgroups <= 4 * units
    end
    return shape.m <= 2 * p.tile_m and p.words > 1 and p.warps >= 4 and steps >= p.depth
      and workgroups * p.warps >= 6 * units and (p.split == 1 or workgroups <= 2 * units)
      and p.tile_n >= 2 * p.tile_m
  end,
  ---@param p table<string, integer>
  describe = function(p)
    return {
      launches = { common.launch(p, 32 * p.warps, shared_bytes(p)) },
      defines = { SHARED_BYTES = shared_bytes(p) },
      flags = common.FLAGS,
      order = ("direct_w%d_v%d_%s"):format(p.warps, p.words, common.split_order(p)),
      cost = {
        tile_m = p.tile_m,
        tile_n = p.tile_n,
        split_k = p.split,
        k_step = 32 * p.words * p.warps,
        resident = math.max(1, 2048 // (p.warps * registers(p))),
        idle_units = common.IDLE_UNITS[p.split],
        fixed_ns = 690 - 300 * p.fixed_shape,
        tile_ns = 740 + 0.048 * p.tile_m * p.tile_n * p.warps + (p.split > 1 and 400 or 0),
        k_latency_ns = 1010 / (32 * p.words * p.warps * p.depth),
        k_busy_ns = 0.021 * p.tile_n + 0.05 * p.tile_m,
        weight_ns = 0.00025,
      },
    }
  end,
}
