#include "worker.h"

#include "catalog/compile.h"
#include "support/system.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum { START_SECONDS = 300, STOP_SECONDS = 10, LOG_BYTES = 8192 };

const char *status_name(candidate_status which) {
    static const char *const names[STATUS_COUNT] = {"ok",      "compile", "gate", "wrong",
                                                    "refused", "fault",   "hang"};
    return names[which];
}

static bool send_message(int socket, const void *message, size_t bytes) {
    return send(socket, message, bytes, MSG_NOSIGNAL) == (ssize_t)bytes;
}

static bool receive_message(int socket, void *message, size_t bytes) {
    return recv(socket, message, bytes, 0) == (ssize_t)bytes;
}

int serve_as_worker(int device) {
    /* An interruption is the tuner's to handle: it must not look like a candidate's fault. */
    (void)signal(SIGINT, SIG_IGN);
    (void)signal(SIGTERM, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    trial_greeting greeting = trial_open(device);
    bool connected = send_message(STDIN_FILENO, &greeting, sizeof greeting);
    for (trial_request request; connected && receive_message(STDIN_FILENO, &request, sizeof request);) {
        trial_reply reply = trial_serve(&request);
        (void)fflush(stdout);
        connected = send_message(STDIN_FILENO, &reply, sizeof reply);
    }
    _exit(0); /* tearing a GPU runtime down takes longer than leaving it to the driver */
}

/* What the worker has printed since the last time, on one line. */
static void take_log(const worker *self, char log[LOG_BYTES]) {
    ssize_t count = pread(self->log, log, LOG_BYTES - 1, 0);
    size_t kept = 0;
    for (ssize_t i = 0; i < count; i++) {
        char c = (unsigned char)log[i] < ' ' ? (char)' ' : log[i];
        bool padding = c == ' ' || c == '=';
        if (!padding || (kept && log[kept - 1] != c))
            log[kept++] = c;
    }
    log[kept - (kept && log[kept - 1] == ' ')] = '\0';
    if (count > 0)
        (void)!ftruncate(self->log, 0);
}

/* Returns the status of whatever it was doing. */
static candidate_status await_reply(worker *self, void *reply, size_t bytes, double seconds, failure *why) {
    if (!wait_readable(self->socket, seconds_now() + seconds)) {
        refuse(why, "no answer within %g s", seconds);
        return STATUS_HANG;
    }
    if (receive_message(self->socket, reply, bytes))
        return STATUS_OK;
    failure ending;
    finish_process(self->process, &ending);
    self->process = -1;
    refuse(why, "the worker %s", ending.message);
    return STATUS_FAULT;
}

void worker_stop(worker *self) {
    if (!self->process)
        return;
    if (self->process > 0) {
        failure ignored;
        kill(self->process, SIGKILL);
        /* One that is stuck in the driver may never die, and must not take the run with it. */
        if (wait_readable(self->socket, seconds_now() + STOP_SECONDS))
            finish_process(self->process, &ignored);
    }
    close(self->socket);
    close(self->log);
    self->process = 0;
    self->prepared.m = 0;
}

bool worker_start(worker *self, failure *why) {
    if (self->process)
        return true;
    int ends[2];
    self->log = memfd_create("worker log", MFD_CLOEXEC);
    if (self->log < 0 || fcntl(self->log, F_SETFL, O_APPEND) != 0 ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        fatal("cannot connect to a worker: %s", strerror(errno));
    char device[16], log[LOG_BYTES];
    format_into(device, sizeof device, "%d", self->device);
    self->socket = ends[0];
    self->process =
        start_process((char *[]){(char *)executable_path(), "worker", device, NULL}, ends[1], self->log);
    if (self->process < 0)
        fatal("cannot start a worker: %s", strerror(errno));
    close(ends[1]);
    failure cause;
    if (await_reply(self, &self->greeting, sizeof self->greeting, START_SECONDS, &cause) == STATUS_OK) {
        if (self->greeting.verdict.outcome == OUTCOME_OK)
            return true;
        refuse(&cause, "%s", self->greeting.verdict.reason);
    }
    take_log(self, log);
    worker_stop(self);
    return refuse(why, "cannot use %s device %d: %s%s%s", target_name(), self->device, cause.message,
                  *log ? ": " : "", log);
}

static void pack_kernel(configuration *kernel, trial_kernel *packed) {
    format_into(packed->name, sizeof packed->name, "%s", kernel->name);
    format_into(packed->path, sizeof packed->path, "%s", compile(kernel)->path);
    for (size_t i = 0; i < kernel->kernel.launch_count; i++)
        format_into(packed->symbols[i], sizeof packed->symbols[i], "%s", kernel->kernel.launches[i].symbol);
    packed->kernel = kernel->kernel;
    packed->operation = kernel->at.operation;
    packed->fixed_n = kernel->fixed_n;
    packed->fixed_k = kernel->fixed_k;
}

/* Far beyond what the slowest honest candidate needs on a busy machine. */
static double patience(const worker *self, const trial_request *request) {
    if (self->timeout > 0 && request->kind != TRIAL_PREPARE)
        return self->timeout;
    double m = request->size.m, n = request->size.n, k = request->size.k;
    double products = mxfp4_products_of(&request->size);
    bool brief = request->kind == TRIAL_VERIFY || request->kind == TRIAL_TIME;
    double seconds = (brief && !target_is_host() ? 10 : 60) + (m * n + m * k + n * k) * products / 2e7 +
                     m * n * k * products / (target_is_host() ? 1e8 : 1e11);
    return ceil(self->greeting.facts.simulated ? 60 * seconds : seconds);
}

trial_result worker_run(worker *self, configuration *kernel, trial_request request) {
    static const candidate_status statuses[] = {[OUTCOME_OK] = STATUS_OK,
                                                [OUTCOME_WRONG] = STATUS_WRONG,
                                                [OUTCOME_REFUSED] = STATUS_REFUSED,
                                                [OUTCOME_FAULT] = STATUS_FAULT};
    if (kernel)
        pack_kernel(kernel, &request.subject);
    send_message(self->socket, &request, sizeof request); /* a dead worker shows in the wait */
    trial_reply reply = {0};
    failure why;
    trial_result result = {.status = await_reply(self, &reply, sizeof reply, patience(self, &request), &why)};
    if (result.status == STATUS_OK) {
        result.status = statuses[reply.verdict.outcome];
        result.microseconds = reply.microseconds;
        result.digest = reply.digest;
        refuse(&why, "%s", reply.verdict.reason);
    }
    char log[LOG_BYTES];
    take_log(self, log);
    if (result.status == STATUS_OK) {
        if (request.kind == TRIAL_PREPARE)
            self->prepared = request.size;
        return result;
    }
    result.unknown_instruction =
        strstr(log, "unknown instruction") || strstr(why.message, "unknown instruction");
    format_into(result.reason, sizeof result.reason, "%s%s%s", why.message, *log ? ": " : "", log);
    self->prepared.m = 0;
    /* On the cpu target a wrong kernel may have written anywhere in its process. */
    if (result.status == STATUS_FAULT || result.status == STATUS_HANG || target_is_host())
        worker_stop(self);
    return result;
}
