/* Runs a grid of workgroups on a pool of threads, of which the caller is one. */
#include "cpu/entry.h"
#include "integers.h"
#include "runtime.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

enum { MAX_THREADS = 256 };

typedef struct job {
    const mxfp4_cpu_entry *entry;
    const void *args;
    const uint64_t *grid;
    _Atomic uint64_t next_workgroup;
    int helpers, max_helpers; /* pool threads inside it; under the runtime's lock */
} job;

struct mxfp4_runtime {
    pthread_mutex_t lock;
    pthread_cond_t job_offered, helper_left;
    job *offered;
    bool closing;
    pid_t process;               /* a forked child has none of the threads */
    int (*openmp_threads)(void); /* omp_get_max_threads, where calls follow it */
    uint32_t thread_count;
    pthread_t threads[MAX_THREADS];
};

const char *mxfp4_target(void) {
    return "cpu";
}

static void run_workgroups(job *work) {
    const uint64_t *grid = work->grid;
    for (uint64_t i; (i = atomic_fetch_add(&work->next_workgroup, 1)) < grid[0] * grid[1] * grid[2];)
        work->entry->run(work->args,
                         (unsigned[3]){i % grid[0], i / grid[0] % grid[1], i / grid[0] / grid[1]});
}

/* Called, and returns, under the lock. Whoever finds the job exhausted withdraws it. */
static void take_part(mxfp4_runtime *runtime, job *work) {
    pthread_mutex_unlock(&runtime->lock);
    run_workgroups(work);
    pthread_mutex_lock(&runtime->lock);
    if (runtime->offered == work)
        runtime->offered = NULL;
}

static void *help(void *argument) {
    mxfp4_runtime *runtime = argument;
    pthread_mutex_lock(&runtime->lock);
    while (!runtime->closing) {
        job *work = runtime->offered;
        if (!work || work->helpers >= work->max_helpers) {
            pthread_cond_wait(&runtime->job_offered, &runtime->lock);
            continue;
        }
        work->helpers++;
        take_part(runtime, work);
        if (--work->helpers == 0)
            pthread_cond_broadcast(&runtime->helper_left);
    }
    pthread_mutex_unlock(&runtime->lock);
    return NULL;
}

static void name_processor(char *name, size_t bytes) {
    unsigned brand[13] = {0};
#ifdef __x86_64__
    for (unsigned i = 0; i < 3; i++)
        __get_cpuid(0x80000002 + i, &brand[4 * i], &brand[4 * i + 1], &brand[4 * i + 2], &brand[4 * i + 3]);
#endif
    const char *text = (const char *)brand + strspn((const char *)brand, " ");
    int length = (int)strlen(text);
    while (length && text[length - 1] == ' ')
        length--;
    snprintf(name, bytes, "%.*s", length ? length : 3, length ? text : "CPU");
}

/* Looks a function up in the OpenMP runtime that the program has loaded, if it has one. */
static bool find_openmp(const char *name, void *function_pointer) {
    void *symbol = dlsym(RTLD_DEFAULT, name);
    memcpy(function_pointer, (const void *)&symbol, sizeof symbol);
    return symbol != NULL;
}

/* The calling thread's cores. Under OMP_PROC_BIND, OpenMP has pinned that thread to one of its places, and
 * only the list of places still shows what the process may use. */
static bool find_cores(cpu_set_t *cores) {
    if (sched_getaffinity(0, sizeof *cores, cores) != 0)
        return false;
    int (*binds)(void), (*place_count)(void), (*place_size)(int);
    void (*place_cores)(int, int *);
    if (!find_openmp("omp_get_proc_bind", (void *)&binds) ||
        !find_openmp("omp_get_num_places", (void *)&place_count) ||
        !find_openmp("omp_get_place_num_procs", (void *)&place_size) ||
        !find_openmp("omp_get_place_proc_ids", (void *)&place_cores) || !binds())
        return true;
    for (int place = 0; place < place_count(); place++) {
        int ids[CPU_SETSIZE], size = place_size(place);
        if (size > CPU_SETSIZE)
            continue;
        place_cores(place, ids);
        for (int i = 0; i < size; i++)
            CPU_SET(ids[i], cores);
    }
    return true;
}

/* 0 unless the variable starts with a positive number. OpenMP's may go on to list nested levels. */
static uint32_t thread_setting(const char *variable) {
    const char *text = getenv(variable);
    long count = text ? strtol(text, NULL, 10) : 0;
    return count > 0 ? smaller(count, MAX_THREADS) : 0;
}

/* Fewer threads than were wanted only costs speed. */
static void start_threads(mxfp4_runtime *runtime) {
    cpu_set_t cores;
    bool knows_cores = find_cores(&cores);
    uint32_t wanted = thread_setting("MXFP4_NUM_THREADS");
    if (!wanted) {
        find_openmp("omp_get_max_threads", (void *)&runtime->openmp_threads);
        wanted = thread_setting("OMP_NUM_THREADS");
    }
    if (!wanted)
        wanted = knows_cores ? smaller(CPU_COUNT(&cores), MAX_THREADS) : 1;

    /* The program's signals are not for our threads. */
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    for (; runtime->thread_count + 1 < wanted; runtime->thread_count++) {
        pthread_t *thread = &runtime->threads[runtime->thread_count];
        if (pthread_create(thread, NULL, help, runtime) != 0)
            break;
        pthread_setname_np(*thread, "mxfp4");
        if (knows_cores)
            pthread_setaffinity_np(*thread, sizeof cores, &cores);
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

mxfp4_status mxfp4_runtime_open(int device, mxfp4_runtime **result, mxfp4_device_info *info) {
    if (device != 0)
        return MXFP4_ERROR_NO_DEVICE;
    mxfp4_runtime *runtime = calloc(1, sizeof *runtime);
    if (!runtime)
        return MXFP4_ERROR_OUT_OF_MEMORY;
    pthread_mutex_init(&runtime->lock, NULL);
    pthread_cond_init(&runtime->job_offered, NULL);
    pthread_cond_init(&runtime->helper_left, NULL);
    runtime->process = getpid();
    start_threads(runtime);

    name_processor(info->name, sizeof info->name);
    info->compute_units = runtime->thread_count + 1;
    *result = runtime;
    return MXFP4_OK;
}

void mxfp4_runtime_close(mxfp4_runtime *runtime) {
    if (runtime->process == getpid()) {
        pthread_mutex_lock(&runtime->lock);
        runtime->closing = true;
        pthread_cond_broadcast(&runtime->job_offered);
        pthread_mutex_unlock(&runtime->lock);
        for (uint32_t i = 0; i < runtime->thread_count; i++)
            pthread_join(runtime->threads[i], NULL);
        pthread_cond_destroy(&runtime->job_offered);
        pthread_cond_destroy(&runtime->helper_left);
        pthread_mutex_destroy(&runtime->lock);
    }
    free(runtime);
}

mxfp4_status mxfp4_runtime_load(mxfp4_runtime *runtime, const mxfp4_kernel *kernel, mxfp4_module *module) {
    (void)runtime;
    for (uint32_t i = 0; i < kernel->launch_count; i++) {
        const mxfp4_cpu_entry *entry = kernel->code;
        while (entry->symbol && strcmp(entry->symbol, kernel->launches[i].symbol) != 0)
            entry++;
        if (!entry->symbol)
            return MXFP4_ERROR_KERNEL_LOAD;
        module->functions[i] = (void *)entry;
    }
    return MXFP4_OK;
}

void mxfp4_runtime_unload(mxfp4_runtime *runtime, mxfp4_module *module) {
    (void)runtime;
    (void)module;
}

bool mxfp4_runtime_can_launch(const mxfp4_launch *launch, const uint64_t grid[3]) {
    (void)launch;
    return grid[0] <= INT32_MAX && grid[1] <= INT32_MAX && grid[2] <= INT32_MAX;
}

mxfp4_status mxfp4_runtime_launch(mxfp4_runtime *runtime, void *function, const mxfp4_launch *launch,
                                  const uint64_t grid[3], const void *args, size_t args_bytes, void *stream) {
    (void)args_bytes;
    (void)launch;
    (void)stream;
    job work = {.entry = function, .args = args, .grid = grid};
    if (grid[0] * grid[1] * grid[2] > 1 && runtime->process == getpid())
        work.max_helpers = runtime->openmp_threads ? runtime->openmp_threads() - 1 : MAX_THREADS;
    if (work.max_helpers < 1) {
        run_workgroups(&work);
        return MXFP4_OK;
    }
    pthread_mutex_lock(&runtime->lock);
    runtime->offered = &work;
    pthread_cond_broadcast(&runtime->job_offered);
    take_part(runtime, &work);
    while (work.helpers)
        pthread_cond_wait(&runtime->helper_left, &runtime->lock);
    pthread_mutex_unlock(&runtime->lock);
    return MXFP4_OK; /* NOLINT(clang-analyzer-core.StackAddressEscape): take_part withdrew the job. */
}
