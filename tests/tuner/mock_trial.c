/* In place of tuner/worker/trial.c, this makes mock-tune: the whole tuner, on devices that do as the
 * environment says. A MATCH is a list, with commas, of parts of a request's line: "DEVICE KIND KERNEL
 * MxNxK;", and " twice" for a repeat run.
 *
 *   MOCK_LOG=FILE                 gets that line for each request
 *   MOCK_TIMES=PART=US,...        the first that matches; else a time that depends on kernel and shape
 *   MOCK_MODEL=FACTOR             else that many times what the cost model could give, with other constants
 *   MOCK_NOISE=SEED               adds 3% of normal noise
 *   MOCK_WRONG, MOCK_ABORT, MOCK_HANG, MOCK_SLOW, MOCK_OTHER_BITS, MOCK_UNKNOWN_INSTRUCTION =MATCH
 *   MOCK_KILL, MOCK_INTERRUPT =MATCH     sends the tuner SIGKILL, or SIGINT
 *   MOCK_PAUSE=MATCH              stops its process group, once; that sample then includes the pause
 *   MOCK_UNPLUG=MATCH             aborts, and that device never opens again
 *   MOCK_DEVICES, MOCK_NAME, MOCK_UNITS, MOCK_SIMULATED, MOCK_ODD_DEVICE    what the devices are */
#include "catalog/general_file.h"
#include "random.h"
#include "support/system.h"
#include "worker/trial.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SLOW_MICROSECONDS = 200000 };

static int own_device;
static char unplugged_marker[32];
static uint64_t noise_state;

static int setting(const char *name, int absent) {
    const char *value = getenv(name);
    return value ? (int)strtol(value, NULL, 10) : absent;
}

/* Returns what follows the part that matched, or NULL. */
static const char *match(const char *name, const char *line) {
    for (const char *part = getenv(name); part && *part; part += strcspn(part, ","), part += *part == ',') {
        size_t length = strcspn(part, ",=");
        if (memmem(line, strlen(line), part, length))
            return part + length;
    }
    return NULL;
}

trial_greeting trial_open(int device) {
    own_device = device;
    noise_state = (uint64_t)setting("MOCK_NOISE", 0) << 32;
    format_into(unplugged_marker, sizeof unplugged_marker, "unplugged-%d", device);
    trial_greeting greeting = {.device_count = setting("MOCK_DEVICES", 1),
                               .facts.simulated = setting("MOCK_SIMULATED", 0)};
    const char *name = getenv("MOCK_NAME");
    format_into(greeting.facts.info.name, sizeof greeting.facts.info.name, "%s", name ? name : "Mock");
    greeting.facts.info.compute_units = setting("MOCK_UNITS", 4) + (device == setting("MOCK_ODD_DEVICE", -1));
    if (device >= greeting.device_count || file_exists(unplugged_marker))
        greeting.verdict = (verdict){OUTCOME_FAULT, "it is not there"};
    return greeting;
}

static double uniform(void) {
    return ((double)(next_random(&noise_state) >> 11) + 0.5) * 0x1p-53;
}

/* The cost model's time, with each term wrong by a factor that depends on the kernel. */
static double modelled_us(const trial_request *request) {
    mxfp4_kernel kernel = request->subject.kernel;
    uint64_t state = hash_string(HASH_START, request->subject.name);
    for (size_t term = 0; term < KERNEL_TERMS; term++)
        *cost_term(&kernel, term) *= 1.5F + (float)(next_random(&state) % 1000) / 1000;
    double estimate_ns = mxfp4_estimate_call_ns(&kernel, setting("MOCK_UNITS", 4), &request->size);
    return setting("MOCK_MODEL", 1) * estimate_ns / 1000;
}

static double time_of(const trial_request *request, const char *line) {
    const char *given = match("MOCK_TIMES", line);
    uint64_t state = hash_string(HASH_START, strchr(line, ' '));
    double microseconds = given ? strtod(given + 1, NULL) : 10 + (double)(next_random(&state) % 1000) / 100;
    if (!given && getenv("MOCK_MODEL") && request->kind == TRIAL_TIME)
        microseconds = modelled_us(request);
    if (!getenv("MOCK_NOISE"))
        return microseconds;
    double radius = sqrt(-2 * log(uniform()));
    return microseconds * (1 + 0.03 * radius * cos(2 * M_PI * uniform()));
}

static void append_line(const char *path, const char *line) {
    FILE *file = fopen(path, "ae");
    if (!file || fprintf(file, "%s\n", line) < 0 || fclose(file) != 0)
        fatal("cannot write %s", path);
}

static void misbehave(const char *line) {
    if (match("MOCK_UNPLUG", line))
        append_line(unplugged_marker, line);
    if (match("MOCK_UNKNOWN_INSTRUCTION", line))
        fatal("unknown instruction v_mock");
    if (match("MOCK_ABORT", line) || match("MOCK_UNPLUG", line))
        abort();
    if (match("MOCK_INTERRUPT", line))
        kill(getppid(), SIGINT);
    if (match("MOCK_KILL", line))
        kill(getppid(), SIGKILL);
    while (match("MOCK_HANG", line) || match("MOCK_KILL", line))
        pause();
    if (match("MOCK_SLOW", line))
        usleep(SLOW_MICROSECONDS);
}

trial_reply trial_serve(const trial_request *request) {
    static const char *const kinds[] = {"prepare", "verify", "time", "digest", "conform", "quantizer"};
    char line[512], sizes[MXFP4_SHAPE_TEXT_BYTES];
    format_into(line, sizeof line, "%d %s %s %s;%s", own_device, kinds[request->kind], request->subject.name,
                mxfp4_sizes_text(&request->size, "x", sizes), request->runs > 1 ? " twice" : "");
    const char *log_path = getenv("MOCK_LOG");
    if (log_path)
        append_line(log_path, line);
    misbehave(line);
    if (match("MOCK_PAUSE", line) && !file_exists("paused")) {
        append_line("paused", line);
        kill(0, SIGSTOP);
        usleep(SLOW_MICROSECONDS);
        return (trial_reply){.microseconds = 1e6};
    }
    if (match("MOCK_WRONG", line))
        return (trial_reply){.verdict = {OUTCOME_WRONG, "C[0,0] is <1>, not \"2\""}};
    return (trial_reply){.microseconds = time_of(request, line),
                         .digest = match("MOCK_OTHER_BITS", line) != NULL};
}
