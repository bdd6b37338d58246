#include "station.h"

#include <math.h>

enum { START_ATTEMPTS = 3 };

atomic_bool interrupted;

bool station_halted(const station *self) {
    return interrupted || self->state != STATION_WORKING;
}

bool station_simulates(const station *self) {
    return self->runner.greeting.facts.simulated;
}

static bool start_worker(station *self) {
    for (int attempt = 0; attempt < START_ATTEMPTS && !interrupted; attempt++)
        if (worker_start(&self->runner, &self->trouble))
            return true;
    self->state = STATION_NO_DEVICE;
    return false;
}

bool station_ready(station *self) {
    shape needed = self->all->size;
    needed.m *= 2; /* the far end of a winner's range */
    const shape *held = &self->runner.prepared;
    /* A second attempt gets a new worker, in case an earlier candidate damaged this one. */
    for (int attempt = 0; held->m < needed.m || compare_pairs(held, &needed) != 0; attempt++) {
        if (attempt == 2)
            self->state = STATION_NO_PROBLEM;
        if (station_halted(self) || !start_worker(self))
            return false;
        trial_result made =
            worker_run(&self->runner, NULL, (trial_request){.kind = TRIAL_PREPARE, .size = needed});
        if (made.fate != FATE_OK) {
            refuse(&self->trouble, "%s", made.reason);
            worker_stop(&self->runner);
        }
    }
    return !station_halted(self);
}

static void write_entry(station *self, const candidate *who, const char *round, summary time,
                        const char *reason) {
    if (station_halted(self))
        return;
    journal_append(self->log, &(journal_entry){.size = self->all->size,
                                               .round = round,
                                               .kernel = who->kernel->name,
                                               .fate = who->fate,
                                               .median_us = time.median,
                                               .spread_us = time.spread,
                                               .estimate_us = who->estimate_ns / 1000,
                                               .reason = reason,
                                               .source_hash = who->kernel->source_hash,
                                               .setup = self->setup});
}

void station_record(station *self, const candidate *who, const char *round, summary time) {
    write_entry(self, who, round, time, "");
}

void station_reject(station *self, candidate *who, const char *round, fate why, const char *reason) {
    who->tried = true;
    who->fate = why;
    write_entry(self, who, round, (summary){0}, reason);
    char name[SHAPE_NAME_BYTES];
    if (why != FATE_GATE && !station_halted(self))
        note("rejected at %s: %s: %s: %s", shape_name(&self->all->size, name), who->kernel->name,
             fate_name(why), reason);
}

bool station_try(station *self, candidate *who, const char *round, uint32_t m, trial_request request,
                 trial_result *answer) {
    if (!station_ready(self))
        return false;
    request.size = self->all->size;
    request.size.m = m;
    request.timing = self->settings->timing;
    *answer = worker_run(&self->runner, who->kernel, request);
    if (answer->fate == FATE_OK)
        return true;
    failure why;
    if (m == self->all->size.m)
        refuse(&why, "%s", answer->reason);
    else
        refuse(&why, "at M = %u: %s", m, answer->reason);
    /* A device that has died takes any candidate with it, and that is not the candidate's fault. */
    if ((answer->fate != FATE_FAULT && answer->fate != FATE_HANG) || start_worker(self))
        station_reject(self, who, round, answer->fate, why.message);
    return false;
}

bool station_verify(station *self, candidate *who, const char *round, uint32_t m, int runs) {
    trial_result answer;
    return station_try(self, who, round, m, (trial_request){.kind = TRIAL_VERIFY, .runs = runs}, &answer);
}

bool station_sample(station *self, candidate *who, const char *round, double sample_us,
                    double *microseconds) {
    trial_request request = {.kind = TRIAL_TIME, .sample_us = station_simulates(self) ? 1 : sample_us};
    trial_result answer;
    if (!station_try(self, who, round, self->all->size.m, request, &answer))
        return false;
    /* To the journal's precision, so that a resumed tune ranks as an unbroken one does. */
    *microseconds = nearbyint(answer.microseconds * 1000) / 1000;
    if (station_simulates(self))
        *microseconds = fmax(*microseconds, 0.001);
    if (isfinite(*microseconds) && *microseconds > 0)
        return true;
    station_reject(self, who, round, FATE_FAULT, "its time is not positive and finite");
    return false;
}
