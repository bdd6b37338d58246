/* Prints what the reference decoders make of every code, as "TYPE CODE VALUE", for check_decoders.py. */
#include "numbers.h"
#include "operation.h"

#include <stdio.h>

int main(void) {
    static const unsigned types[] = {TYPE_FP8,  TYPE_BF8,  TYPE_E8M0, TYPE_FP4,
                                     TYPE_INT4, TYPE_BF16, TYPE_FP16};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        for (uint32_t code = 0; code < 1U << mxfp4_type_bits(types[i]); code++)
            printf("%s %u %a\n", mxfp4_type_name(types[i]), code, decode_number(types[i], code));
    return 0;
}
