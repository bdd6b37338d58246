return {
  source = "other.c",
  parameters = {
    { name = "size", tag = "z", values = { 1, 2, 3 } },
    { name = "fixed_shape", values = { 0, 1 } },
  },
  supports = function(op) return op.quantizes end,
  legal = function(p) return p.size ~= 3, "three is a crowd" end,
  suits = function(p, _, shape) return p.fixed_shape == 0 or shape.m == 16 end,
  describe = function() return { launches = { { threads = 1 } }, cost = { fixed_ns = 50000 } } end,
}
