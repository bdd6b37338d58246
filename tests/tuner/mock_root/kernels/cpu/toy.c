#include "toy.h"

/* Stands for a GPU compiler's report. */
#pragma message("registers=" STRING(TILE))

const int CODE(KERNEL_NAME) = 1;
