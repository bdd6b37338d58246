-- The MXFP4 operations on the CPU; dot.c describes the launches.
local INTEGER_BLOCK_BYTES = 40
local PREPARE_ROWS = 8

return {
  source = "dot.c",
  parameters = {
    { name = "tile_m", tag = "m", values = { 4, 16, 64 } },
    { name = "tile_n", tag = "n", values = { 16, 64, 256 } },
    { name = "split_k", tag = "sk", values = { 1, 2 } },
    { name = "simd", tag = "simd", values = { 0, 1 } }, -- 1 takes AVX2 where the processor has it
  },
  ---@param op table
  supports = function(op) return op.packed and not op.mxfp8 end,
  legal = function() return true end,
  ---@param p table<string, integer>
  ---@param shape table<string, integer>
  suits = function(p, _, shape) return p.simd == 1 and p.tile_m < 4 * shape.m + 4 end,
  ---@param p table<string, integer>
  ---@param op table
  describe = function(p, op)
    local a_is_fp4 = op.name ~= "w4a16"
    local launches, workspace, partial_sums = {}, {}, nil
    if a_is_fp4 then
      launches[1] = { suffix = "_prepare", threads = 1, grid = { { m = PREPARE_ROWS } } }
      workspace[1] = { scale = INTEGER_BLOCK_BYTES, m = 1, k = 32 }
    end
    local grid = { { n = p.tile_n }, { m = p.tile_m }, { scale = p.split_k } }
    table.insert(launches, { suffix = "", threads = 1, grid = grid })
    if p.split_k > 1 then
      partial_sums = { scale = 4 * p.split_k, m = 1, n = 1 }
      table.insert(launches, { suffix = "_reduce", threads = 1, grid = { { m = p.tile_m } } })
      table.insert(workspace, partial_sums)
    end
    -- Unpacking a weight costs about as much as multiplying it by two rows.
    local product_ns = (a_is_fp4 and 0.01 or 0.06) * (p.simd == 1 and 1 or 20)
    return {
      launches = launches,
      workspace = workspace,
      partial_sums = partial_sums,
      defines = { INTEGER_BLOCK_BYTES = INTEGER_BLOCK_BYTES, PREPARE_ROWS = PREPARE_ROWS },
      order = "blocks_in_" .. p.split_k,
      cost = {
        tile_m = p.tile_m,
        tile_n = p.tile_n,
        split_k = p.split_k,
        k_step = 32,
        fixed_ns = 5000 * #launches,
        tile_ns = 50,
        k_latency_ns = product_ns * p.tile_n * (p.tile_m + 2),
        c_ns = p.split_k,
      },
    }
  end,
}
