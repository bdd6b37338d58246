/* cmocka, with the headers that it wants first, and the assertions that these suites share. */
#ifndef TESTS_CORE_TESTING_H
#define TESTS_CORE_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "device.h"
#include "verify.h"

#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define assert_status(actual, expected)                                                                      \
    assert_string_equal(mxfp4_status_string(actual), mxfp4_status_string(expected))

#define assert_verified(expression)                                                                          \
    do {                                                                                                     \
        verdict verdict_ = (expression);                                                                     \
        if (verdict_.outcome != OUTCOME_OK)                                                                  \
            fail_msg("%s", verdict_.reason);                                                                 \
    } while (0)

#define assert_contains(text, part)                                                                          \
    do {                                                                                                     \
        if (!strstr(text, part))                                                                             \
            fail_msg("'%s' lacks '%s'", text, part);                                                         \
    } while (0)

/* A test with a fixture of its own, from the file's set_up and tear_down. */
#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

#endif
