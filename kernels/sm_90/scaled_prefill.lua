-- FP8 by FP8 for many rows of A; scaled_prefill.cu describes the pipeline.
local common = require "common"
local divide_up = common.divide_up

local TILE_M = 128
local MOST_UNITS = 144 -- of a whole Hopper chip
local MAP_BYTES = 128

---@param op table
---@return boolean
local function supports(op)
  if op.packed or op.a.type ~= op.b.type or op.a.bits ~= 8 then return false end
  return not op.b.scale or op.b.group_rows >= 32
end

---@param p table<string, integer>
---@return boolean, string?
local function legal(p) return p.cluster_m * p.cluster_n <= 2, "clusters of four leave compute units idle" end

---@param p table<string, integer>
---@param _ table
---@param shape table<string, integer>
---@return boolean
local function suits(p, _, shape)
  local down, across = divide_up(shape.m, TILE_M), divide_up(shape.n, p.tile_n)
  if shape.m <= TILE_M // 2 or down < p.cluster_m or across < p.cluster_n then return false end
  if 2 * down * across < shape.compute_units then return false end
  return p.band_height == 16 or down > p.band_height * p.cluster_m -- or else both heights give one band
end

-- From an H100's times at 4,096 rows.
---@param p table<string, integer>
---@return table
local function cost(p)
  local k_ns = 0.45 + p.tile_n / 48
  return {
    tile_m = TILE_M,
    tile_n = p.tile_n,
    k_step = 128,
    fixed_ns = 4000,
    tile_ns = 4 * p.tile_n,
    k_latency_ns = k_ns,
    k_busy_ns = k_ns,
    weight_ns = 1 / 2900,
  }
end

---@param p table<string, integer>
---@return table
local function describe(p)
  local cluster = p.cluster_m * p.cluster_n
  local block_n = p.tile_n == 256 and 128 or p.tile_n
  local outboxes = 2 * TILE_M * block_n
  local stage = 128 * (TILE_M + p.tile_n) + 4 * (TILE_M + 8) + 16 + 16
  local stages = (common.shared_room(1) - outboxes) // stage
  local shared_bytes = stages * stage + outboxes
  return {
    launches = {
      {
        suffix = "",
        threads = 384,
        shared_bytes = shared_bytes,
        grid = { { scale = cluster, m = p.cluster_m * TILE_M, n = p.cluster_n * p.tile_n } },
        persistent = 1,
        overlaps_previous = true,
      },
    },
    workspace = { { scale = (3 * MOST_UNITS + 1) * MAP_BYTES } }, -- the last is for their alignment
    defines = { CLUSTER_SIZE = cluster, BLOCK_N = block_n, STAGES = stages, SHARED_BYTES = shared_bytes },
    flags = common.FLAGS,
    order = "scaled_1_splits_1_slices",
    cost = cost(p),
  }
end

-- Each is within 1% of its width's fastest over DeepSeek-R1's layers, on an H100.
---@param tile_n integer
---@return table
local function general_of_width(tile_n)
  return {
    family = "scaled_prefill",
    tile_n = tile_n,
    cluster_m = tile_n == 256 and 2 or 1,
    cluster_n = 1,
    band_height = 4,
    turns = tile_n == 128 and 1 or 0,
    prefetch = 0,
    min_m = TILE_M // 2 + 1,
    batch_invariant = true,
  }
end

return {
  source = "scaled_prefill.cu",
  parameters = {
    { name = "tile_n", tag = "n", values = { 128, 192, 256 } },
    { name = "cluster_m", tag = "cm", values = { 1, 2 } },
    { name = "cluster_n", tag = "cn", values = { 1, 2 } },
    { name = "band_height", tag = "b", values = { 4, 16 } },
    { name = "turns", tag = "t", values = { 0, 1 } },
    { name = "prefetch", tag = "pf", values = { 0, 2 } }, -- steps of k
  },
  supports = supports,
  legal = legal,
  suits = suits,
  describe = describe,
  general = { general_of_width(128), general_of_width(192), general_of_width(256) },
}
