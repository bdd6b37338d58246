/* The stand-in HIP runtime, through the real headers. Faults are sticky, so each scenario has its own
 * process. */
#include <hip/hip_runtime_api.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/testing.h"

#define OK(call) assert_int_equal(call, hipSuccess)

sim_take_counts_function mxfp4_sim_take_counts;

static void *image;
static hipModule_t module;
static hipStream_t stream;
static uint32_t *counter;

static int compile_kernels(void **state) {
    (void)state;
    program p;
    begin_program(&p);
    fputs("KERNEL increment(unsigned *counter) { counter[__builtin_amdgcn_workitem_id_x()]++; }\n", p.stream);
    add_assembly(&p, "strange", "v_sin_f32 v3, v0");
    image = compile_program(&p, "");
    return image ? 0 : 1;
}

static void open_device(void) {
    OK(hipModuleLoadData(&module, image));
    OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    OK(hipMalloc((void **)&counter, 256));
    OK(hipMemset(counter, 0, 256));
    OK(hipDeviceSynchronize());
}

static hipError_t launch_with(const char *name, unsigned threads, hipStream_t on) {
    hipFunction_t function;
    OK(hipModuleGetFunction(&function, module, name));
    void *arguments[] = {counter, counter};
    size_t bytes = sizeof arguments;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): HIP's markers are integers cast to pointers. */
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, (void *)arguments, HIP_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                     HIP_LAUNCH_PARAM_END};
    return hipModuleLaunchKernel(function, 1, 1, 1, threads, 1, 1, 0, on, NULL, extra);
}

static hipError_t increment(hipStream_t on) {
    return launch_with("increment", 64, on);
}

static uint32_t count(void) {
    uint32_t value;
    OK(hipMemcpy(&value, counter, sizeof value, hipMemcpyDeviceToHost));
    return value;
}

static void devices_describe_themselves(void) {
    setenv("MXFP4_SIM_DEVICES", "2", 1);
    setenv("MXFP4_SIM_ARCH", "gfx942,gfx950", 1);
    setenv("MXFP4_SIM_CUS", "32", 1);
    int number;
    hipDeviceProp_t properties;
    OK(hipGetDeviceCount(&number));
    assert_int_equal(number, 2);
    OK(hipGetDeviceProperties(&properties, 1));
    assert_contains(properties.name, "(simulated)");
    assert_string_equal(properties.gcnArchName, "gfx950:sramecc+:xnack-");
    OK(hipDeviceGetAttribute(&number, hipDeviceAttributeMultiprocessorCount, 1));
    assert_int_equal(number, 32);
    assert_int_equal(hipModuleLoadData(&module, image), hipErrorNoBinaryForGpu);
    assert_int_equal(hipSetDevice(2), hipErrorInvalidDevice);
    assert_string_equal(hipGetErrorName(hipGetLastError()), "hipErrorInvalidDevice");
    OK(hipGetLastError());
    setenv("MXFP4_SIM_DEVICES", "0", 1);
    assert_int_equal(hipGetDeviceCount(&number), hipErrorNoDevice);
}

static void devices_do_not_share(void) {
    setenv("MXFP4_SIM_DEVICES", "2", 1);
    open_device();
    OK(hipSetDevice(1));
    assert_int_equal(increment(NULL), hipErrorInvalidDevice);
    OK(hipModuleLoadData(&module, image));
    assert_int_equal(increment(stream), hipErrorInvalidHandle);
    OK(increment(NULL));
    assert_int_equal(hipDeviceSynchronize(), hipErrorLaunchFailure);
}

static void work_waits_for_a_synchronisation(void) {
    open_device();
    OK(increment(stream));
    assert_int_equal(count(), 0);
    OK(hipStreamSynchronize(stream));
    assert_int_equal(count(), 1);
    hipStream_t blocking;
    OK(hipStreamCreate(&blocking));
    OK(increment(blocking));
    assert_int_equal(count(), 2);
    sim_counts counts[4];
    assert_int_equal(mxfp4_sim_take_counts(counts, 4), 2);
    assert_int_equal(counts[1].bytes_stored, 256);
    assert_int_equal(mxfp4_sim_take_counts(counts, 4), 0);
}

static float time_launches(int launches) {
    hipEvent_t start, stop;
    float milliseconds;
    OK(hipEventCreate(&start));
    OK(hipEventCreate(&stop));
    assert_int_equal(hipEventElapsedTime(&milliseconds, start, stop), hipErrorInvalidHandle);
    OK(hipEventRecord(start, stream));
    while (launches--)
        OK(increment(stream));
    OK(hipEventRecord(stop, stream));
    assert_int_equal(hipEventElapsedTime(&milliseconds, start, stop), hipErrorNotReady);
    OK(hipEventSynchronize(stop));
    OK(hipEventElapsedTime(&milliseconds, start, stop));
    OK(hipEventDestroy(start));
    assert_int_equal(hipEventRecord(start, stream), hipErrorInvalidHandle);
    return milliseconds;
}

static void event_times_follow_from_the_counts(void) {
    open_device();
    float once = time_launches(1);
    assert_true(once > 0 && time_launches(1) == once && time_launches(4) == 4 * once);
}

static void graphs_replay_what_was_captured(void) {
    open_device();
    hipGraph_t graph;
    hipGraphExec_t executable;
    size_t nodes;
    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    OK(increment(stream));
    OK(increment(stream));
    OK(hipStreamEndCapture(stream, &graph));
    OK(hipGraphGetNodes(graph, NULL, &nodes));
    assert_int_equal(nodes, 2);
    OK(hipGraphInstantiate(&executable, graph, NULL, NULL, 0));
    OK(hipGraphDestroy(graph));
    for (int i = 0; i < 3; i++)
        OK(hipGraphLaunch(executable, stream));
    OK(hipStreamSynchronize(stream));
    assert_int_equal(count(), 6);
    OK(hipModuleUnload(module));
    OK(hipGraphLaunch(executable, stream));
    assert_int_equal(hipStreamSynchronize(stream), hipErrorLaunchFailure);
}

static void forbidden_calls_spoil_a_capture(void) {
    open_device();
    hipGraph_t graph;
    void *memory;
    assert_int_equal(hipStreamBeginCapture(NULL, hipStreamCaptureModeGlobal),
                     hipErrorStreamCaptureUnsupported);
    assert_int_equal(hipStreamEndCapture(stream, &graph), hipErrorIllegalState);
    for (int call = 0; call < 3; call++) {
        OK(hipStreamBeginCapture(stream, hipStreamCaptureModeThreadLocal));
        assert_int_equal(call == 0   ? hipMalloc(&memory, 16)
                         : call == 1 ? hipStreamSynchronize(stream)
                                     : hipDeviceSynchronize(),
                         hipErrorStreamCaptureUnsupported);
        assert_int_equal(increment(stream), hipErrorStreamCaptureInvalidated);
        assert_int_equal(hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureInvalidated);
        assert_null(graph);
    }
}

static void bad_arguments_are_refused(void) {
    open_device();
    hipFunction_t function;
    char host[512] = "";
    assert_int_equal(hipModuleGetFunction(&function, module, "absent"), hipErrorNotFound);
    OK(hipModuleGetFunction(&function, module, "increment"));
    assert_int_equal(hipModuleLaunchKernel(function, 1, 1, 1, 64, 1, 1, 0, NULL, NULL, (void *[5]){0}),
                     hipErrorInvalidValue);
    assert_int_equal(launch_with("increment", 1025, stream), hipErrorInvalidValue);
    assert_int_equal(hipMemcpy(host, counter, 257, hipMemcpyDeviceToHost), hipErrorInvalidValue);
    assert_int_equal(hipMemcpy(host, counter, 4, hipMemcpyHostToDevice), hipErrorInvalidMemcpyDirection);
    assert_int_equal(hipMemset(host, 0, 4), hipErrorInvalidValue);
    assert_int_equal(hipModuleLoadData(&(hipModule_t){0}, host), hipErrorInvalidImage);
    OK(hipStreamDestroy(stream));
    assert_int_equal(increment(stream), hipErrorInvalidHandle);
    OK(hipFree(counter));
    assert_int_equal(hipFree(counter), hipErrorInvalidValue);
    assert_int_equal(hipMemcpy(host, counter, 4, hipMemcpyDefault), hipErrorInvalidValue);
}

static void errors_can_be_injected(void) {
    open_device();
    void *memory;
    setenv("MXFP4_SIM_FAIL", "hipMalloc:2", 1);
    OK(hipMalloc(&memory, 16));
    assert_int_equal(hipMalloc(&memory, 16), hipErrorOutOfMemory);
    OK(hipMalloc(&memory, 16));
    setenv("MXFP4_SIM_MEMORY_MIB", "1", 1);
    assert_int_equal(hipMalloc(&memory, 1 << 20), hipErrorOutOfMemory);
    setenv("MXFP4_SIM_SKIP", "crem", 1);
    OK(increment(NULL));
    assert_int_equal(count(), 0);
    setenv("MXFP4_SIM_REFUSE", "crem", 1);
    assert_int_equal(increment(NULL), hipErrorInvalidValue);
}

static void faults_are_late_and_sticky(void) {
    open_device();
    OK(launch_with("increment", 65, stream));
    assert_int_equal(hipStreamSynchronize(stream), hipErrorLaunchFailure);
    assert_int_equal(hipMemset(counter, 0, 4), hipErrorLaunchFailure);
}

static void an_unknown_instruction_is_reported(void) {
    open_device();
    OK(launch_with("strange", 64, stream));
    assert_int_equal(hipStreamSynchronize(stream), hipErrorLaunchFailure);
}

static void launch_singled_out(const char *variable) {
    open_device();
    setenv(variable, "increment", 1);
    OK(increment(stream));
}

static void a_fault_can_be_injected(void) {
    launch_singled_out("MXFP4_SIM_FAULT");
    assert_int_equal(hipStreamQuery(stream), hipErrorLaunchFailure);
}

static void an_abort_can_be_injected(void) {
    launch_singled_out("MXFP4_SIM_ABORT");
    (void)hipStreamSynchronize(stream);
}

static void a_hang_can_be_injected(void) {
    launch_singled_out("MXFP4_SIM_HANG");
    assert_int_equal(hipStreamQuery(stream), hipErrorNotReady);
    ualarm(100000, 0);
    (void)hipStreamSynchronize(stream);
}

static void the_runtime_does_not_survive_a_fork(void) {
    OK(hipInit(0));
    int status;
    if (fork() == 0)
        _exit(hipSetDevice(0) == hipErrorNotInitialized ? 0 : 1);
    assert_true(wait(&status) > 0 && status == 0);
}

typedef struct {
    const char *name;
    void (*run)(void);
    int signal;          /* that should end it, if any */
    const char *printed; /* part of its stderr */
} scenario;

#define SCENARIO(function, signal, printed) {#function, function, signal, printed}

static const scenario scenarios[] = {
    SCENARIO(devices_describe_themselves, 0, ""),
    SCENARIO(devices_do_not_share, 0, "another device's memory"),
    SCENARIO(work_waits_for_a_synchronisation, 0, ""),
    SCENARIO(event_times_follow_from_the_counts, 0, ""),
    SCENARIO(graphs_replay_what_was_captured, 0, "unloaded"),
    SCENARIO(forbidden_calls_spoil_a_capture, 0, ""),
    SCENARIO(bad_arguments_are_refused, 0, "1025 threads"),
    SCENARIO(errors_can_be_injected, 0, ""),
    SCENARIO(faults_are_late_and_sticky, 0, "outside any allocation"),
    SCENARIO(an_unknown_instruction_is_reported, 0, "unknown instruction `v_sin_f32"),
    SCENARIO(a_fault_can_be_injected, 0, "injected fault in increment"),
    SCENARIO(an_abort_can_be_injected, SIGABRT, "injected abort in increment"),
    SCENARIO(a_hang_can_be_injected, SIGALRM, ""),
    SCENARIO(the_runtime_does_not_survive_a_fork, 0, "fork"),
};

static void run_scenario(void **state) {
    const scenario *s = *state;
    int errors = memfd_create("stderr", 0);
    if (errors < 0)
        abort();
    fflush(NULL);
    if (fork() == 0) {
        dup2(errors, STDERR_FILENO);
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        s->run();
        _exit(0);
    }
    int status;
    char printed[4096] = "";
    assert_true(wait(&status) > 0 && pread(errors, printed, sizeof printed - 1, 0) >= 0);
    close(errors);
    if (WIFSIGNALED(status) ? WTERMSIG(status) != s->signal : s->signal || status)
        fail_msg("it ended with status %#x, having printed: %s", status, printed);
    assert_contains(printed, s->printed);
}

int main(void) {
    struct CMUnitTest tests[COUNT(scenarios)];
    for (size_t i = 0; i < COUNT(scenarios); i++)
        tests[i] = TABLE_TEST(scenarios[i].name, run_scenario, scenarios[i]);
    return cmocka_run_group_tests_name("stand-in", tests, compile_kernels, NULL);
}
