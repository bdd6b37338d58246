-- A target for mock-tune, whose kernels are compiled but never run.
return {
  families = { "toy", "other", "layer" },
  quantizer = { family = "other", size = 9 },
  general = function(op)
    if op.name == "w4a16" or op.mxfp8 or not (op.packed or op.b.type == "bf16") then return {} end
    return { { family = "toy", tile = 1, split = 1, batch_invariant = true } }
  end,
  general_experts = function(op)
    return op.name == "w4a16" and { { family = "layer", tile = 1, batch_invariant = true } } or {}
  end,
  resources = function(log) return { registers = tonumber(log:match "registers=(%d+)") } end,
  limits = { registers = 100 },
  compute_units = 4,
  peak = function() return { bytes_per_ns = 3000, flops_per_ns = 1e6 } end,
}
