/* Tests that use the tuner as a user does. Each runs in a folder of its own, which holds `root`, a copy of
 * the tree that the tuner reads, and in whose shell `tune` is the tuner and $SOURCE the project. */
#ifndef TESTS_TUNER_SCENARIO_H
#define TESTS_TUNER_SCENARIO_H

#include "core/testing.h"
#include "store/results.h"

int enter_mock_scenario(void **state); /* mock-tune, on mock_root */
int enter_real_scenario(void **state); /* mxfp4-tune, on the cpu kernels */
int leave_scenario(void **state);

#define MOCK_SCENARIO(test) cmocka_unit_test_setup_teardown(test, enter_mock_scenario, leave_scenario)
#define REAL_SCENARIO(test) cmocka_unit_test_setup_teardown(test, enter_real_scenario, leave_scenario)

/* These run a shell command, and return what it printed, which lasts until the next one. */
const char *succeeds(const char *format, ...) PRINTF_LIKE(1);
const char *fails(const char *format, ...) PRINTF_LIKE(1);

void says(const char *printed, const char *part);
void omits(const char *printed, const char *part);

void write_text(const char *path, const char *contents);

/* How many lines of the file match the extended regular expression. */
long count_lines(const char *path, const char *pattern);

/* The first row of FOLDER/results.csv with that M and N. */
result row_in(const char *folder, uint32_t m, uint32_t n);

#endif
