-- A tune that the simulator finishes in seconds.
return { shapes = { { 5, 48, 288 } }, trials = 4 }
