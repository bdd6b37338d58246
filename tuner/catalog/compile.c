#include "compile.h"

#include "describe.h"
#include "hazards/disassembler.h"
#include "hazards/scan.h"
#include "support/map.h"
#include "support/system.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { YIELDING_NICENESS = 10, SCANNED_TOGETHER = 32 };

typedef enum build_state { BUILD_IDLE, BUILD_QUEUED, BUILD_RUNNING, BUILD_OVER } build_state;

/* One entry of the cache. It outlives the configuration that asked for it. */
typedef struct build {
    _Atomic(build_state) state;
    urgency queue;
    TAILQ_ENTRY(build) link;
    strings command; /* without its output; held only while it waits or runs */
    bool is_cached;  /* as it was requested */
    _Atomic bool has_resources;
    compiled result;
} build;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t work, progress;
    TAILQ_HEAD(, build) queues[2];
    map builds;
    ARRAY_OF(pthread_t) threads;
    bool stopping, yielding;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .work = PTHREAD_COND_INITIALIZER,
          .progress = PTHREAD_COND_INITIALIZER};

static char *first_error(const char *output, const char *otherwise) {
    const char *word = strstr(output, "error");
    if (!word)
        return copy_string(otherwise);
    while (word > output && word[-1] != '\n' && word[-1] != '/')
        word--;
    return format_string("%.*s", (int)strcspn(word, "\n"), word);
}

/* The scan's verdict is not cached, so that a cache filled elsewhere, or under older rules, cannot pass a
 * kernel. */
static bool needs_hazard_scan(void) {
    return strcmp(target_name(), "gfx950") == 0;
}

/* A disassembler that fails says nothing about the kernel, so that counts as a failure to compile: it is
 * tried again in the next run, and costs no row. */
static void scan_for_hazards(build *const jobs[], size_t count) {
    const char *paths[SCANNED_TOGETHER] = {0};
    char *listings[SCANNED_TOGETHER];
    for (size_t i = 0; i < count; i++)
        paths[i] = jobs[i]->result.path;
    text output = {0};
    failure why;
    bool listed = list_code_objects(paths, count, &output, listings, &why);
    for (size_t i = 0; i < count; i++) {
        compiled *code = &jobs[i]->result;
        if (listed) {
            code->hazard = scan_listing(listings[i], &why) ? NULL : copy_string(why.message);
        } else if (count > 1) {
            scan_for_hazards(&jobs[i], 1); /* one damaged file must not fail the others */
        } else {
            code->error = copy_string(why.message);
            code->output = copy_string(output.items);
        }
    }
    free(output.items);
}

static bool fill_cache(build *job) {
    const char *path = job->result.path;
    text output = {0};
    failure why;
    bool filled = cache_has(path) || cache_compile(&job->command, path, &output, &why);
    if (filled) {
        free(output.items);
    } else {
        job->result.error = first_error(output.items, why.message);
        job->result.output = output.items;
    }
    return filled;
}

/* Takes the most urgent job. Where that only needs a scan, so do those that it takes along from its queue. */
static size_t take_jobs(build *jobs[SCANNED_TOGETHER]) {
    urgency when = TAILQ_EMPTY(&pool.queues[COMPILE_NOW]) ? COMPILE_LATER : COMPILE_NOW;
    size_t count = 0;
    for (build *job; count < SCANNED_TOGETHER && (job = TAILQ_FIRST(&pool.queues[when]));) {
        if (count && !(jobs[0]->is_cached && job->is_cached))
            break;
        TAILQ_REMOVE(&pool.queues[when], job, link);
        job->state = BUILD_RUNNING;
        jobs[count++] = job;
    }
    return count;
}

static void *compile_queued(void *unused) {
    if (pool.yielding) /* on Linux this holds for one thread, and for what it starts */
        (void)!nice(YIELDING_NICENESS);
    pthread_mutex_lock(&pool.lock);
    while (!pool.stopping) {
        build *jobs[SCANNED_TOGETHER];
        size_t count = take_jobs(jobs);
        if (!count) {
            pthread_cond_wait(&pool.work, &pool.lock);
            continue;
        }
        pthread_mutex_unlock(&pool.lock);
        if ((jobs[0]->is_cached || fill_cache(jobs[0])) && needs_hazard_scan())
            scan_for_hazards(jobs, count);
        pthread_mutex_lock(&pool.lock);
        for (size_t i = 0; i < count; i++) {
            strings_free(&jobs[i]->command);
            jobs[i]->state = BUILD_OVER;
        }
        pthread_cond_broadcast(&pool.progress);
    }
    pthread_mutex_unlock(&pool.lock);
    return unused;
}

void start_compilers(int jobs, bool yielding) {
    TAILQ_INIT(&pool.queues[COMPILE_LATER]);
    TAILQ_INIT(&pool.queues[COMPILE_NOW]);
    pool.yielding = yielding;
    for (int i = 0; i < jobs; i++)
        APPEND(&pool.threads, start_thread(compile_queued, NULL));
}

void stop_compilers(void) {
    pthread_mutex_lock(&pool.lock);
    pool.stopping = true;
    pthread_cond_broadcast(&pool.work);
    pthread_mutex_unlock(&pool.lock);
    while (pool.threads.count)
        pthread_join(pool.threads.items[--pool.threads.count], NULL);
}

static build *build_of(configuration *kernel) {
    if (kernel->build)
        return kernel->build;
    char *path = cache_path(kernel);
    const char *key = strrchr(path, '-');
    build *job = map_get(&pool.builds, key);
    if (job) {
        free(path);
    } else {
        job = allocate(1, sizeof *job);
        job->result.path = path;
        map_put(&pool.builds, key, job);
    }
    kernel->build = job;
    return job;
}

bool is_compiled(const configuration *kernel) {
    const build *job = kernel->build;
    return job && job->state == BUILD_OVER;
}

static void enqueue(build *job, urgency when) {
    job->state = BUILD_QUEUED;
    job->queue = when;
    TAILQ_INSERT_TAIL(&pool.queues[when], job, link);
    pthread_cond_signal(&pool.work);
}

bool request_compilation(configuration *kernel, urgency when) {
    if (is_compiled(kernel))
        return true;
    pthread_mutex_lock(&pool.lock);
    build *job = build_of(kernel);
    if (job->state == BUILD_IDLE)
        job->is_cached = cache_has(job->result.path);
    if (job->state == BUILD_IDLE && job->is_cached && !needs_hazard_scan()) {
        job->state = BUILD_OVER;
    } else if (job->state == BUILD_IDLE) {
        job->command = compile_command(kernel);
        enqueue(job, when);
    } else if (job->state == BUILD_QUEUED && when > job->queue) {
        TAILQ_REMOVE(&pool.queues[job->queue], job, link);
        enqueue(job, when);
    }
    pthread_mutex_unlock(&pool.lock);
    return is_compiled(kernel);
}

void withdraw_compilation(const configuration *kernel) {
    build *job = kernel->build;
    if (!job || job->state != BUILD_QUEUED)
        return;
    pthread_mutex_lock(&pool.lock);
    if (job->state == BUILD_QUEUED) {
        TAILQ_REMOVE(&pool.queues[job->queue], job, link);
        strings_free(&job->command);
        job->state = BUILD_IDLE;
    }
    pthread_mutex_unlock(&pool.lock);
}

void await_any_compilation(void) {
    enum { PATIENCE_NS = 20000000, SECOND_NS = 1000000000 };
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + PATIENCE_NS) / SECOND_NS;
    until.tv_nsec = (until.tv_nsec + PATIENCE_NS) % SECOND_NS;
    pthread_mutex_lock(&pool.lock);
    pthread_cond_timedwait(&pool.progress, &pool.lock, &until);
    pthread_mutex_unlock(&pool.lock);
}

const compiled *compile(configuration *kernel) {
    while (!request_compilation(kernel, COMPILE_NOW))
        await_any_compilation();
    build *job = kernel->build;
    if (job->result.error || job->has_resources)
        return &job->result;
    text log = cached_compiler_output(job->result.path);
    resources used = parse_resources(kernel, log.items);
    pthread_mutex_lock(&pool.lock);
    if (!job->has_resources)
        job->result.used = used;
    job->has_resources = true;
    pthread_mutex_unlock(&pool.lock);
    free(log.items);
    return &job->result;
}

uint64_t code_hash(configuration *kernel) {
    const compiled *code = compile(kernel);
    return code->error ? 0 : hash_geometry(cached_code_hash(code->path), &kernel->kernel);
}

bool passes_gate(const compiled *code, const resources *limits, failure *why) {
    return code->hazard ? refuse(why, "%s", code->hazard) : within_limits(&code->used, limits, why);
}

const compiled *compile_or_exit(configuration *kernel) {
    const compiled *code = compile(kernel);
    if (code->error)
        fatal("%s does not compile: %s\n%s", kernel->name, code->error, code->output);
    return code;
}
