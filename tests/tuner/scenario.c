#include "scenario.h"

#include "support/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char *folder, *project;
static text output;

static const char *run_shell(bool should_succeed, const char *format, va_list arguments) {
    char script[4096];
    (void)vsnprintf(script, sizeof script, format, arguments);
    strings command = {0};
    APPEND(&command, copy_string("bash"));
    APPEND(&command, copy_string("-ec"));
    APPEND(&command, format_string("tune() { \"$TUNER\" \"$@\"; }; %s", script));
    failure why;
    output.count = 0;
    bool succeeded = run_command(&command, &output, &why);
    strings_free(&command);
    if (succeeded != should_succeed || strstr(output.items, "Sanitizer") ||
        strstr(output.items, "runtime error"))
        fail_msg("`%s` %s:\n%s", script, succeeded ? "succeeded" : "failed", output.items);
    return output.items;
}

const char *succeeds(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *printed = run_shell(true, format, arguments);
    va_end(arguments);
    return printed;
}

const char *fails(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *printed = run_shell(false, format, arguments);
    va_end(arguments);
    return printed;
}

void says(const char *printed, const char *part) {
    assert_contains(printed, part);
}

void omits(const char *printed, const char *part) {
    if (strstr(printed, part))
        fail_msg("'%s' has '%s'", printed, part);
}

static int enter(const char *tuner, const char *kernels) {
    project = project ? project : copy_string(source_root());
    const char *temporary = getenv("TMPDIR");
    folder = format_string("%s/mxfp4-tuner-test.XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return -1;
    char *path = beside_executable(tuner), *root = format_string("%s/root", folder);
    setenv("TUNER", path, 1);
    setenv("SOURCE", project, 1);
    setenv("MXFP4_ROOT", root, 1);
    unsetenv("MXFP4_UNVETTED_COMPILER");
    free(root);
    free(path);
    succeeds("mkdir root; cp -r \"$SOURCE/%s\" \"$SOURCE/configs\" root; ln -s \"$SOURCE/tests\" root",
             kernels);
    write_text("plain.lua", "return {}");
    return 0;
}

int enter_mock_scenario(void **state) {
    (void)state;
    return enter("mock-tune", "tests/tuner/mock_root/kernels");
}

int enter_real_scenario(void **state) {
    (void)state;
    return enter("../mxfp4-tune", "kernels");
}

int leave_scenario(void **state) {
    (void)state;
    int status = chdir(project);
    succeeds("rm -rf '%s'", folder);
    free(folder);
    return status;
}

void write_text(const char *path, const char *contents) {
    replace_file(path, &(text){(char *)contents, strlen(contents), 0});
}

long count_lines(const char *path, const char *pattern) {
    return strtol(succeeds("grep -cE -e '%s' %s || [ $? = 1 ]", pattern, path), NULL, 10);
}

result row_in(const char *results_folder, uint32_t m, uint32_t n) {
    result_list rows = load_results(results_folder);
    result found = {0};
    for (size_t i = rows.count; i-- > 0;)
        if (rows.items[i].size.m == m && rows.items[i].size.n == n)
            found = rows.items[i];
    free(rows.items);
    assert_non_null(found.kernel);
    return found;
}
