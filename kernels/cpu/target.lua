return {
  families = { "dot", "scaled", "experts" },
  quantizer = { family = "quantize", rows = 8 },
  ---@param op table
  general = function(op)
    if not op.packed then return require("scaled").general(op) end
    return { { family = "dot", tile_m = 16, tile_n = 64, split_k = 1, simd = 1, batch_invariant = true } }
  end,
  general_experts = function()
    return { { family = "experts", tile_m = 16, tile_n = 32, down_tile_n = 256, simd = 1, batch_invariant = true } }
  end,
  -- The host compiler reports no resources, and a spill is no cliff on a CPU.
  resources = function()
    return { registers = 0, spills = 0, scratch_bytes = 0, shared_bytes = 0, occupancy = 1 }
  end,
  limits = { registers = 0, spills = 0, scratch_bytes = 0, shared_bytes = 0, occupancy = 1 },
  compute_units = 8,
  peak = function() return nil end,
}
