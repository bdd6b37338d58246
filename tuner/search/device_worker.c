#include "device_worker.h"

#include "support/system.h"

#include <math.h>
#include <signal.h>

enum { START_ATTEMPTS = 3, SAMPLE_ATTEMPTS = 3 };

atomic_bool interrupted;

static void interrupt(int signal_number) {
    (void)signal_number;
    interrupted = true;
    cancel_commands(); /* the signal may have been for us alone, or have come before a compiler started */
}

void catch_interruptions(void) {
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

device_worker open_first_device(const config *settings) {
    const options *given = settings->given;
    device_worker first = {.settings = settings, .runner.timeout = given->timeout};
    first.runner.device = given->devices.count ? given->devices.items[0] : 0;
    if (!worker_start(&first.runner, &first.trouble))
        fatal("%s", first.trouble.message);
    return first;
}

bool is_halted(const device_worker *self) {
    return interrupted || self->state != DEVICE_WORKING;
}

bool is_simulated(const device_worker *self) {
    return self->runner.greeting.facts.simulated;
}

static bool start_worker(device_worker *self) {
    for (int attempt = 0; attempt < START_ATTEMPTS && !interrupted; attempt++)
        if (worker_start(&self->runner, &self->trouble))
            return true;
    self->state = DEVICE_LOST;
    return false;
}

bool prepare_device(device_worker *self) {
    shape needed = self->all->size;
    needed.m *= 2; /* the far end of a winner's range */
    const shape *held = &self->runner.prepared;
    /* A second attempt asks for no more than this shape needs, and gets a new worker, in case an earlier
     * candidate damaged this one. */
    for (int attempt = 0; held->m < needed.m || mxfp4_compare_layers(held, &needed) != 0; attempt++) {
        if (attempt == 2)
            self->state = DEVICE_SETUP_FAILED;
        if (is_halted(self) || !start_worker(self))
            return false;
        shape wanted = needed;
        if (attempt == 0)
            wanted.m = larger(needed.m, 2 * (uint64_t)self->largest_m);
        trial_result made =
            worker_run(&self->runner, NULL, (trial_request){.kind = TRIAL_PREPARE, .size = wanted});
        if (made.status != STATUS_OK) {
            refuse(&self->trouble, "%s", made.reason);
            worker_stop(&self->runner);
        }
    }
    return !is_halted(self);
}

static void write_entry(device_worker *self, const candidate *who, const char *round, summary time,
                        const char *reason) {
    if (is_halted(self))
        return;
    journal_append(self->log,
                   &(journal_entry){.size = self->all->size,
                                    .round = round,
                                    .kernel = who->kernel->name,
                                    .status = who->status,
                                    .median_us = time.median,
                                    .spread_us = time.spread,
                                    .estimate_us = who->estimate_ns / 1000,
                                    .reason = reason,
                                    .source_hash = who->kernel->source_hash,
                                    .setup = self->setup,
                                    .compute_units = self->runner.greeting.facts.info.compute_units});
}

void record_time(device_worker *self, const candidate *who, const char *round, summary time) {
    write_entry(self, who, round, time, "");
}

void reject_candidate(device_worker *self, candidate *who, const char *round, candidate_status why,
                      const char *reason) {
    who->tried = true;
    who->status = why;
    write_entry(self, who, round, (summary){0}, reason);
    char name[SHAPE_NAME_BYTES];
    if (why != STATUS_GATE && !is_halted(self))
        note("rejected at %s: %s: %s: %s", shape_name(&self->all->size, name), who->kernel->name,
             status_name(why), reason);
}

bool run_trial(device_worker *self, candidate *who, const char *round, uint32_t m, trial_request request,
               trial_result *answer) {
    if (!prepare_device(self))
        return false;
    request.size = self->all->size;
    request.size.m = m;
    request.timing = self->settings->timing;
    *answer = worker_run(&self->runner, who->kernel, request);
    if (answer->status == STATUS_OK)
        return true;
    failure why;
    if (m == self->all->size.m)
        refuse(&why, "%s", answer->reason);
    else
        refuse(&why, "at M = %u: %s", m, answer->reason);
    /* A device that has died takes any candidate with it, and that is not the candidate's fault. */
    if ((answer->status != STATUS_FAULT && answer->status != STATUS_HANG) || start_worker(self))
        reject_candidate(self, who, round, answer->status, why.message);
    return false;
}

bool verify_candidate(device_worker *self, candidate *who, const char *round, uint32_t m, int runs) {
    trial_result answer;
    return run_trial(self, who, round, m, (trial_request){.kind = TRIAL_VERIFY, .runs = runs}, &answer);
}

bool sample_candidate(device_worker *self, candidate *who, const char *round, double sample_us,
                      double *microseconds) {
    trial_request request = {.kind = TRIAL_TIME, .sample_us = is_simulated(self) ? 1 : sample_us};
    trial_result answer;
    /* A sample that spans a pause includes it. */
    for (int attempt = 0; attempt < SAMPLE_ATTEMPTS; attempt++) {
        double paused = seconds_paused();
        if (!run_trial(self, who, round, self->all->size.m, request, &answer))
            return false;
        if (seconds_paused() == paused)
            break;
    }
    /* To the journal's precision, so that a resumed tune ranks as an unbroken one does. */
    *microseconds = nearbyint(answer.microseconds * 1000) / 1000;
    if (is_simulated(self))
        *microseconds = fmax(*microseconds, 0.001);
    if (isfinite(*microseconds) && *microseconds > 0)
        return true;
    reject_candidate(self, who, round, STATUS_FAULT, "its time is not positive and finite");
    return false;
}
