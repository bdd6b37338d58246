#include "compile.h"

#include "support/csv.h"
#include "support/map.h"
#include "support/system.h"
#include "toolchain.h"

#include <ctype.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { LOG_MIB = 16, YIELDING_NICENESS = 10 };

static const char *const kernel_command[] = {KERNEL_COMMAND};

typedef enum build_state { BUILD_IDLE, BUILD_QUEUED, BUILD_RUNNING, BUILD_OVER } build_state;

/* One entry of the cache. It outlives the configuration that asked for it. */
typedef struct build {
    _Atomic(build_state) state;
    urgency queue;
    TAILQ_ENTRY(build) link;
    strings command; /* without its output; held only while it waits or runs */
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
    char *cache;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .work = PTHREAD_COND_INITIALIZER,
          .progress = PTHREAD_COND_INITIALIZER};

static struct {
    char name[160];
    uint64_t hash;
} compiler;

static bool has_version_number(const char *line) {
    for (const char *dot = strchr(line, '.'); dot; dot = strchr(dot + 1, '.'))
        if (dot > line && isdigit((unsigned char)dot[-1]) && isdigit((unsigned char)dot[1]))
            return true;
    return false;
}

/* Paths stay out of the hash, so that a cache can be carried to another checkout or machine. */
static void identify_compiler(void) {
    strings command = {0};
    APPEND(&command, copy_string(kernel_command[0]));
    APPEND(&command, copy_string("--version"));
    text output = {0};
    failure why;
    if (!run_command(&command, &output, &why))
        fatal("the kernel compiler does not work: %s", why.message);
    compiler.hash = hash_string(HASH_START, target_name());
    char *rest = NULL;
    for (char *line = strtok_r(output.items, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (!has_version_number(line) || strstr(line, ": /"))
            continue;
        if (!*compiler.name)
            format_into(compiler.name, sizeof compiler.name, "%s", csv_stored_text(line));
        compiler.hash = hash_string(compiler.hash, line);
    }
    for (size_t i = 1; i < COUNT_OF(kernel_command); i++) {
        const char *flag = kernel_command[i], *root = strstr(flag, MXFP4_SOURCE_ROOT);
        compiler.hash = hash_string(compiler.hash, root ? root + strlen(MXFP4_SOURCE_ROOT) : flag);
    }
    free(output.items);
    strings_free(&command);
}

const char *compiler_name(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, identify_compiler);
    return compiler.name;
}

strings host_compiler_command(void) {
    static const char *const words[] = {HOST_CC};
    strings command = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        APPEND(&command, copy_string(words[i]));
    return command;
}

void add_kernel_arguments(strings *command, const configuration *kernel) {
    APPEND(command, format_string("-I%s/kernels", source_root()));
    for (size_t i = 0; i < kernel->definitions.count; i++)
        APPEND(command, copy_string(kernel->definitions.items[i]));
    for (size_t i = 0; i < kernel->flags.count; i++)
        APPEND(command, copy_string(kernel->flags.items[i]));
}

static strings compile_command(const configuration *kernel) {
    strings command = {0};
    for (size_t i = 0; i < COUNT_OF(kernel_command); i++)
        APPEND(&command, copy_string(kernel_command[i]));
    add_kernel_arguments(&command, kernel);
    APPEND(&command, copy_string(kernel->at.family->source_path));
    return command;
}

static void publish(const char *temporary, const char *path) {
    if (rename(temporary, path) != 0)
        fatal("cannot write %s: %s", path, strerror(errno));
}

static bool link_loadable(const char *object, const char *path, text *output, failure *why) {
    char *loadable = format_string("%s" LOADABLE_ENDING, path), *temporary = temporary_name(loadable);
    const char *const words[] = {"-shared", "-o", temporary, object, "-lm"};
    strings command = host_compiler_command();
    for (size_t i = 0; i < COUNT_OF(words); i++)
        APPEND(&command, copy_string(words[i]));
    bool linked = run_command(&command, output, why);
    if (linked)
        publish(temporary, loadable);
    strings_free(&command);
    free(temporary);
    free(loadable);
    return linked;
}

static char *first_error(const char *output, const char *otherwise) {
    const char *word = strstr(output, "error");
    if (!word)
        return copy_string(otherwise);
    while (word > output && word[-1] != '\n' && word[-1] != '/')
        word--;
    return format_string("%.*s", (int)strcspn(word, "\n"), word);
}

/* It takes two failures to blame a candidate. Ctrl-C may end a compiler before the tuner has seen the signal,
 * but ends a second one only afterwards. */
static bool run_compiler(const build *job, const char *object, text *output, failure *why) {
    for (int attempt = 0; attempt < 2; attempt++) {
        output->count = 0;
        if (run_command(&job->command, output, why) &&
            (!target_is_host() || link_loadable(object, job->result.path, output, why)))
            return true;
    }
    return false;
}

/* The code object appears last, so that whoever finds it finds the rest. A failure is not cached, since
 * its cause may pass. */
static void run_build(build *job) {
    const char *path = job->result.path;
    char *temporary = temporary_name(path), *log_path = format_string("%s.log", path);
    char *object = format_string("%s.o", temporary);
    APPEND(&job->command, copy_string("-o"));
    APPEND(&job->command, copy_string(object));
    text output = {0};
    failure why;
    if (run_compiler(job, object, &output, &why)) {
        replace_file(log_path, &output);
        publish(object, path);
        free(output.items);
    } else {
        unlink(object);
        if (strstr(output.items, strerror(ENOSPC)))
            fatal("cannot compile into %s: %s", pool.cache, strerror(ENOSPC));
        job->result.error = first_error(output.items, why.message);
        job->result.output = output.items;
    }
    strings_free(&job->command);
    free(object);
    free(log_path);
    free(temporary);
}

static void *compile_queued(void *unused) {
    if (pool.yielding) /* on Linux this holds for one thread, and for what it starts */
        (void)!nice(YIELDING_NICENESS);
    pthread_mutex_lock(&pool.lock);
    while (!pool.stopping) {
        build *job =
            TAILQ_FIRST(&pool.queues[TAILQ_EMPTY(&pool.queues[COMPILE_NOW]) ? COMPILE_LATER : COMPILE_NOW]);
        if (!job) {
            pthread_cond_wait(&pool.work, &pool.lock);
            continue;
        }
        TAILQ_REMOVE(&pool.queues[job->queue], job, link);
        job->state = BUILD_RUNNING;
        pthread_mutex_unlock(&pool.lock);
        run_build(job);
        pthread_mutex_lock(&pool.lock);
        job->state = BUILD_OVER;
        pthread_cond_broadcast(&pool.progress);
    }
    pthread_mutex_unlock(&pool.lock);
    return unused;
}

void start_compilers(int jobs, bool yielding) {
    compiler_name();
    const char *chosen = getenv("MXFP4_CACHE");
    char *folder = chosen && *chosen ? copy_string(chosen) : beside_executable("../cache");
    make_folders(folder);
    pool.cache = realpath(folder, NULL);
    if (!pool.cache)
        fatal("cannot use %s as the cache: %s", folder, strerror(errno));
    free(folder);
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
    char *path = format_string("%s/%s-%016llx.o", pool.cache, kernel->name,
                               (unsigned long long)hash_integer(compiler.hash, kernel->source_hash));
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
    if (job->state == BUILD_IDLE && file_exists(job->result.path)) {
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
    char *log_path = format_string("%s.log", job->result.path);
    text log = {0};
    failure why;
    if (!read_file(log_path, (size_t)LOG_MIB << 20, &log, &why))
        fatal("%s; the cache is damaged, so delete %s", why.message, pool.cache);
    resources used = parse_resources(kernel, log.items);
    pthread_mutex_lock(&pool.lock);
    if (!job->has_resources)
        job->result.used = used;
    job->has_resources = true;
    pthread_mutex_unlock(&pool.lock);
    free(log.items);
    free(log_path);
    return &job->result;
}

const compiled *compile_or_exit(configuration *kernel) {
    const compiled *code = compile(kernel);
    if (code->error)
        fatal("%s does not compile: %s\n%s", kernel->name, code->error, code->output);
    return code;
}

static bool at_most(const char *what, double used, double limit, failure *why) {
    return used <= limit || refuse(why, "%s: %g, over the limit of %g", what, used, limit);
}

bool passes_gate(const resources *used, const resources *limits, failure *why) {
    return at_most("spills", used->spills, limits->spills, why) &&
           at_most("scratch_bytes", used->scratch_bytes, limits->scratch_bytes, why) &&
           at_most("registers", used->registers, limits->registers, why) &&
           at_most("shared_bytes", used->shared_bytes, limits->shared_bytes, why) &&
           (used->occupancy >= limits->occupancy ||
            refuse(why, "occupancy: %g, under the limit of %g", used->occupancy, limits->occupancy));
}

const char *format_resources(const resources *used, resources_text out) {
    format_into(out, sizeof(resources_text),
                "registers=%g spills=%g scratch_bytes=%g shared_bytes=%g occupancy=%g", used->registers,
                used->spills, used->scratch_bytes, used->shared_bytes, used->occupancy);
    return out;
}
