#include "toy.h"

/* Stands for a GPU compiler's report. */
#ifdef TILE
#pragma message("registers=" STRING(TILE))
#endif

const int CODE(KERNEL_NAME) = 1;
