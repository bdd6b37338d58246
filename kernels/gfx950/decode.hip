/* A dense product of few rows, on decode.h's loop. */
#include "decode.h"
#include "dense_tile.h"

KERNEL(, WAVES *WAVE) {
    decode_tile<TILE_N, WAVES, WAVE_K>(DenseTile<>(args, 4));
}
