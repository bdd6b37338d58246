/* The kernel behind mxfp4_quantize. */
#include "quantize.h"

KERNEL(, QUANTIZER_THREADS) {
    RowRange rows = quantizer_rows<ROWS>(args.m);
    u32 blocks = args.k / BLOCK_K;
    quantize_rows<ROWS>({args.a, args.a_stride, blocks, rows}, blocks, OPTION_ROUNDING(args.options),
                        {args.c, args.c_stride, blocks, rows}, DenseScales(args.workspace, args, rows));
}
