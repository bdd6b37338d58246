/* The kernel behind mxfp4_quantize. */
#include "quantize.h"

KERNEL(, QUANTIZER_THREADS) {
    quantize_rows<ROWS>(args);
}
