/* call M N K [PART]: makes one checked call, for the simulator to count, and prints the kernel's name.
 * Without PART it is the library's default call. With it, the general kernel whose name has PART runs, on
 * packed scales if A has any. */
#include "abi.h"
#include "archive_kernel.h"
#include "verify.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc != 4 && argc != 5)
        give_up("usage: call M N K [PART]");
    const mxfp4_general *general = argc == 5 ? find_general(argv[4]) : NULL;
    problem_spec spec = {.operation = general ? general->operation : OP_W4A4,
                         .m = strtoll(argv[1], NULL, 10),
                         .n = strtoll(argv[2], NULL, 10),
                         .k = strtoll(argv[3], NULL, 10),
                         .a_scale_layout = MXFP4_LAYOUT_PACKED};
    mxfp4_single_table table;
    mxfp4_context *context = open_for_counting(general, &table);
    mxfp4_gemm_args args = {.size = sizeof args, .m = spec.m, .n = spec.n, .k = spec.k};
    mxfp4_explanation explanation = {.size = sizeof explanation};
    describe_operation(spec.operation, &args);
    mxfp4_status status = mxfp4_explain(context, &args, &explanation);
    verdict result = status == MXFP4_OK ? verify_spec(&spec, context) : status_verdict(status);
    if (result.outcome != OUTCOME_OK)
        give_up(result.reason);
    puts(explanation.kernel);
    mxfp4_close(context);
    return 0;
}
