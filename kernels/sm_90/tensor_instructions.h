/* The copy engine's two-dimensional copies (TMA), and what goes with them in a cluster.
 *
 * A map describes a matrix of bytes, and a box of it that is 128 bytes wide. In shared memory a box is
 * 1024-byte aligned, and in wgmma's swizzle. Outside the matrix, loads give zeros and stores do nothing. */
#ifndef SM_90_TENSOR_INSTRUCTIONS_H
#define SM_90_TENSOR_INSTRUCTIONS_H

#include "instructions.h"

constexpr unsigned MAP_BYTES = 128; /* and its alignment */

/* A warp makes a map in global memory, by way of a draft in shared memory. The matrix's address and stride
 * are multiples of 16. */
DEVICE void create_map(void *map, unsigned draft, const void *matrix, unsigned rows, unsigned row_bytes,
                       unsigned stride, unsigned box_rows) {
    store_shared(draft + thread_index() % 32 * 4, 0);
    sync_warp();
#define SET(field, type, value)                                                                              \
    "tensormap.replace.tile." field ".shared::cta.b1024." type " [%0], " value ";\n"
    if (elected()) /* clang-format off */
        asm volatile(SET("global_address", "b64", "%1")
                     SET("rank", "b32", "1") /* less one */
                     SET("elemtype", "b32", "0")
                     SET("swizzle_mode", "b32", "3")
                     SET("global_dim", "b32", "0, %2")
                     SET("global_dim", "b32", "1, %3")
                     SET("global_stride", "b64", "0, %4")
                     SET("box_dim", "b32", "0, 128")
                     SET("box_dim", "b32", "1, %5")
                     SET("element_stride", "b32", "0, 1")
                     SET("element_stride", "b32", "1, 1")
                     ::"r"(draft), "l"(matrix), "r"(row_bytes), "r"(rows), "l"((unsigned long long)stride),
                     "r"(box_rows) : "memory"); /* clang-format on */
#undef SET
    sync_warp();
    asm volatile("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned "
                 "[%0], [%1], 128;" ::"l"(map),
                 "r"(draft)
                 : "memory");
}

/* Between a map's creation and its use. Other warps may use it after a barrier. */
DEVICE void acquire_map(const void *map) {
    asm volatile("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map) : "memory");
    /* ptxas does not wait for that fence to finish, but waiting for an empty group does. */
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::: "memory");
}

/* To the same place in the cluster's first RECEIVERS workgroups, each of whose barriers counts the bytes. */
template <unsigned RECEIVERS>
DEVICE void load_box(unsigned to, const void *map, unsigned row, unsigned byte, unsigned barrier) {
#define LOAD_BOX "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
    if constexpr (RECEIVERS == 1)
        asm volatile(LOAD_BOX " [%0], [%1, {%2, %3}], [%4];" ::"r"(to), "l"(map), "r"(byte), "r"(row),
                     "r"(barrier)
                     : "memory");
    else
        asm volatile(LOAD_BOX ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(to), "l"(map),
                     "r"(byte), "r"(row), "r"(barrier), "h"((unsigned short)((1 << RECEIVERS) - 1))
                     : "memory");
#undef LOAD_BOX
}

/* L2 gives these lines up first, and so keeps the operands. */
DEVICE void store_box(const void *map, unsigned row, unsigned byte, unsigned from) {
    unsigned long long policy;
    asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
    asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group.L2::cache_hint "
                 "[%0, {%1, %2}], [%3], %4;" ::"l"(map),
                 "r"(byte), "r"(row), "r"(from), "l"(policy)
                 : "memory");
}

DEVICE void commit_box_stores() {
    asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}

/* Until the thread's committed stores have read their shared memory. */
DEVICE void wait_for_box_stores() {
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
}

/* The reverse of load_matrices. */
DEVICE void store_matrices(unsigned row, const unsigned *from) {
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(row), "r"(from[0]),
                 "r"(from[1]), "r"(from[2]), "r"(from[3])
                 : "memory");
}

/* The address comes from in_workgroup. */
DEVICE void barrier_arrive_in_cluster(unsigned barrier) {
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(barrier) : "memory");
}

/* Whether barrier_wait would pass at once. If so, this stands in for it. */
DEVICE bool barrier_test(unsigned barrier, unsigned parity) {
    unsigned passed;
    asm volatile(
        "{ .reg .pred p; mbarrier.test_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
        : "=r"(passed)
        : "r"(barrier), "r"(parity)
        : "memory");
    return passed;
}

DEVICE void prefetch_line(const void *from) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(from));
}

#endif
