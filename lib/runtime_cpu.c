/* Runs a grid of workgroups on a pool of threads, of which the caller is one. */
#include "cpu/entry.h"
#include "integers.h"
#include "runtime.h"
#include "thread_pool.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

typedef struct job {
    const mxfp4_cpu_entry *entry;
    const void *args;
    const uint64_t *grid;
    uint64_t workgroups;
    _Atomic uint64_t next_workgroup;
} job;

struct mxfp4_runtime {
    thread_pool pool;
    pid_t process;               /* a forked child has none of the threads */
    int (*openmp_threads)(void); /* omp_get_max_threads, where calls follow it */
    /* GOMP_parallel, where calls run on OpenMP's threads. LLVM's and Intel's runtimes have it too. */
    void (*openmp_parallel)(void (*run)(void *), void *argument, unsigned threads, unsigned flags);
};

const char *mxfp4_target(void) {
    return "cpu";
}

/* Returns false once none is left. */
static bool run_next_workgroup(job *work) {
    const uint64_t *grid = work->grid, i = work->next_workgroup++;
    if (i < work->workgroups)
        work->entry->run(work->args,
                         (unsigned[3]){i % grid[0], i / grid[0] % grid[1], i / grid[0] / grid[1]});
    return i < work->workgroups;
}

static void run_workgroups(void *work) {
    while (run_next_workgroup(work)) {
    }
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
    pool_open(&runtime->pool, wanted - 1, knows_cores ? &cores : NULL);
}

static void use_openmp(mxfp4_runtime *runtime) {
    if (runtime->openmp_threads)
        find_openmp("GOMP_parallel", (void *)&runtime->openmp_parallel);
}

mxfp4_status mxfp4_runtime_open(int device, mxfp4_runtime **result, mxfp4_device_info *info) {
    if (device != 0)
        return MXFP4_ERROR_NO_DEVICE;
    mxfp4_runtime *runtime = calloc(1, sizeof *runtime);
    if (!runtime)
        return MXFP4_ERROR_OUT_OF_MEMORY;
    runtime->process = getpid();
    start_threads(runtime);

    name_processor(info->name, sizeof info->name);
    info->compute_units = runtime->pool.thread_count + 1;
    info->use_openmp = use_openmp;
    *result = runtime;
    return MXFP4_OK;
}

void mxfp4_runtime_close(mxfp4_runtime *runtime) {
    if (runtime->process == getpid())
        pool_close(&runtime->pool);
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
    job work = {.entry = function, .args = args, .grid = grid, .workgroups = grid[0] * grid[1] * grid[2]};
    int threads = 1;
    if (work.workgroups > 1 && runtime->process == getpid())
        threads = runtime->openmp_threads ? runtime->openmp_threads() : MAX_THREADS;
    if (threads < 2) {
        run_workgroups(&work);
    } else if (runtime->openmp_parallel) {
        runtime->openmp_parallel(run_workgroups, &work, 0, 0);
    } else {
        /* While another call has the pool, this one goes on alone. */
        pool_task task = {run_workgroups, &work, threads - 1};
        while (!pool_try_run(&runtime->pool, &task) && run_next_workgroup(&work)) {
        }
    }
    return MXFP4_OK;
}
