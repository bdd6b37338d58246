/* A context's life: it gives back all that it takes, and minds its own device. */
#include "device.h"
#include "ones.h"
#include "probe.h"

#include <dirent.h>
#include <malloc.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { WARM_UP_CYCLES = 20, SMALLEST_ALLOCATION = 32 };

typedef struct resources {
    int64_t heap_bytes, free_device_bytes, threads, files;
} resources;

static device_facts facts;

static int64_t count_entries(const char *path) {
    DIR *folder = opendir(path);
    int64_t count = 0;
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

static resources take_stock(void) {
    struct mallinfo2 heap = mallinfo2();
    return (resources){(int64_t)(heap.uordblks + heap.hblkhd), probe_free_device_bytes(),
                       count_entries("/proc/self/task"), count_entries("/proc/self/fd")};
}

static void open_and_close(int cycles) {
    for (int i = 0; i < cycles; i++) {
        mxfp4_context *context;
        assert_int_equal(mxfp4_open(0, &context), MXFP4_OK);
        assert_int_equal(mxfp4_record_misses(context, 16), MXFP4_OK);
        mxfp4_close(context);
        assert_int_equal(mxfp4_open(device_count(), &context), MXFP4_ERROR_NO_DEVICE);
    }
}

static void opening_and_closing_leaks_nothing(void **state) {
    (void)state;
    int cycles = 1000;
    assert_true(device_open(0, &facts));
    open_and_close(WARM_UP_CYCLES);
    resources before = take_stock();
    open_and_close(cycles);
    resources after = take_stock();
    print_message("after %d cycles: %+ld bytes of heap, %+ld free on the device\n", cycles,
                  (long)(after.heap_bytes - before.heap_bytes),
                  (long)(after.free_device_bytes - before.free_device_bytes));
    /* A driver may grow a pool now and then; a leak takes at least one allocation a cycle. */
    assert_true(after.heap_bytes - before.heap_bytes < (int64_t)cycles * SMALLEST_ALLOCATION / 2);
    assert_true(after.free_device_bytes >= before.free_device_bytes);
    /* A thread that was just joined may be listed for a moment longer. */
    assert_true(after.threads <= before.threads + facts.info.compute_units);
    assert_int_equal(after.files, before.files);
}

static void a_context_keeps_to_its_device(void **state) {
    (void)state;
    int device = device_count() - 1;
    if (!probe_leave_device(device)) {
        print_message("there is no other device to be current\n");
        skip();
    }
    uintptr_t elsewhere = probe_current_device();
    mxfp4_context *context;
    assert_int_equal(mxfp4_open(device, &context), MXFP4_OK);
    assert_int_equal(probe_current_device(), elsewhere);

    ones job;
    assert_true(device_open(device, &facts));
    assert_int_not_equal(probe_current_device(), elsewhere);
    assert_true(ones_create(&job, context, (ones_shape){3, 40, 288, 1}, 1));
    assert_true(probe_leave_device(device));
    assert_true(ones_enqueue(&job, job.args.stream));
    assert_int_equal(probe_current_device(), elsewhere);

    assert_true(device_open(device, &facts));
    assert_true(ones_check(&job));
    assert_true(device_wait(job.args.stream));
    ones_destroy(&job);
    assert_true(probe_leave_device(device));
    mxfp4_close(context);
    assert_int_equal(probe_current_device(), elsewhere);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opening_and_closing_leaks_nothing),
        cmocka_unit_test(a_context_keeps_to_its_device),
    };
    if (strcmp(mxfp4_target(), "cpu") == 0) /* which has no other device */
        cmocka_set_test_filter("opening_*");
    return cmocka_run_group_tests_name("contexts", tests, NULL, NULL);
}
