-- The six shapes of the MXFP4 contest on the MI355X. `make tune` runs this unless CONFIG= says otherwise.
return {
  shapes = {
    { 4, 2880, 512 },
    { 16, 2112, 7168 },
    { 32, 4096, 512 },
    { 32, 2880, 512 },
    { 64, 7168, 2048 },
    { 256, 3072, 1536 },
  },
  trials = target == "gfx950" and 600 or 160, -- its kernels compile fast, and its cost model is unmeasured
  budget = target == "cpu" and 90 or nil,
}
