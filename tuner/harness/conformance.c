#include "conformance_cases.h"

#include "context.h"

problem_spec fit_case(const conformance_subject *subject, problem_spec spec) {
    spec.operation = subject->operation;
    spec.n = subject->fixed_n ? subject->fixed_n : spec.n;
    spec.k = subject->fixed_k ? subject->fixed_k : spec.k;
    spec.seed = scramble(spec.m) ^ spec.n << 24 ^ spec.k;
    return spec;
}

verdict name_case(const problem_spec *spec, verdict result) {
    if (result.outcome == OUTCOME_OK)
        return result;
    char sizes[MXFP4_SHAPE_TEXT_BYTES];
    mxfp4_shape shape = shape_of_spec(spec, spec->m);
    return make_verdict(result.outcome, "%s on %s data%s%s: %s", mxfp4_sizes_text(&shape, ",", sizes),
                        problem_data_name(spec->data), spec->strided ? ", strided" : "",
                        spec->a_scales_128 ? ", a scale for 128 k" : "", result.reason);
}

verdict check_case(mxfp4_context *context, const conformance_subject *subject, problem_spec spec) {
    spec = fit_case(subject, spec);
    return name_case(&spec, verify_spec(&spec, context));
}

verdict check_cases(mxfp4_context *context, const conformance_subject *subject, const problem_spec *cases,
                    size_t count) {
    verdict result = {0};
    for (size_t i = 0; i < count && result.outcome == OUTCOME_OK; i++)
        result = check_case(context, subject, cases[i]);
    return result;
}

verdict check_kernel(int device, const conformance_subject *subject, conformance_depth depth,
                     const char *vectors) {
    static kind_conformance *const kinds[MXFP4_KIND_COUNT] = {[MXFP4_KIND_DENSE] = check_dense_kernel,
                                                              [MXFP4_KIND_EXPERTS] = check_expert_kernel};
    mxfp4_single_table single;
    mxfp4_make_single_table(&single, subject->kernel, subject->operation);
    mxfp4_context *context;
    mxfp4_status status = mxfp4_open_table(device, &single.table, &context);
    if (status != MXFP4_OK)
        return status_verdict(status);
    verdict result = kinds[mxfp4_kind_of(subject->operation)](context, subject, depth, vectors);
    mxfp4_close(context);
    return result;
}
