/* Each kind's conformance cases, and what runs them. */
#ifndef HARNESS_CONFORMANCE_CASES_H
#define HARNESS_CONFORMANCE_CASES_H

#include "conformance.h"

/* Gives a case the subject's operation, its sizes where they are compiled in, and a seed. */
problem_spec fit_case(const conformance_subject *subject, problem_spec spec);

/* Puts the case's name before a failure's reason. */
verdict name_case(const problem_spec *spec, verdict result);

verdict check_case(mxfp4_context *context, const conformance_subject *subject, problem_spec spec);
verdict check_cases(mxfp4_context *context, const conformance_subject *subject, const problem_spec *cases,
                    size_t count);

typedef verdict kind_conformance(mxfp4_context *context, const conformance_subject *subject,
                                 conformance_depth depth, const char *vectors);
kind_conformance check_dense_kernel, check_expert_kernel;

/* The quantiser's norm and gates. */
verdict check_fused_steps(mxfp4_context *context);

#endif
