/* The Hopper instructions that our kernels use, as inline PTX. Shared memory is named by 32-bit addresses.
 * tests/sm_90/emulator has the same functions for the host, and takes this file's place there. */
#ifndef SM_90_INSTRUCTIONS_H
#define SM_90_INSTRUCTIONS_H

#define DEVICE static __attribute__((device, always_inline)) inline

/* Begins an entry point, whose parameter is `args`. SPLIT workgroups form a cluster. */
#define KERNEL(suffix, threads, resident, split, Args)                                                       \
    extern "C" __attribute__((global, launch_bounds(threads, resident))) void ENTRY_JOIN(CLUSTER_, split)    \
        ENTRY(suffix)(Args args)
/* A lone workgroup is launched without a cluster. */
#define CLUSTER(size) __attribute__((cluster_dims(size, 1, 1)))
#define CLUSTER_1
#define CLUSTER_2 CLUSTER(2)
#define CLUSTER_3 CLUSTER(3)
#define CLUSTER_4 CLUSTER(4)
#define CLUSTER_6 CLUSTER(6)
#define CLUSTER_7 CLUSTER(7)
#define CLUSTER_8 CLUSTER(8)

/* Threads and workgroups. */

#define SPECIAL_REGISTER(function, name)                                                                     \
    DEVICE unsigned function() {                                                                             \
        unsigned value;                                                                                      \
        asm("mov.u32 %0, %%" name ";" : "=r"(value));                                                        \
        return value;                                                                                        \
    }
SPECIAL_REGISTER(thread_index, "tid.x")
SPECIAL_REGISTER(workgroup_x, "ctaid.x")
SPECIAL_REGISTER(workgroup_y, "ctaid.y")
SPECIAL_REGISTER(workgroup_count_x, "nctaid.x")

DEVICE unsigned shuffle_xor(unsigned value, unsigned mask) {
    asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(mask));
    return value;
}

/* From lane `member` of the four that are alike in lane / 4. */
DEVICE unsigned shuffle_in_quad(unsigned value, unsigned member) {
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 0x1C1F, -1;" : "+r"(value) : "r"(member));
    return value;
}

DEVICE unsigned shuffle_from(unsigned value, unsigned lane) {
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(lane));
    return value;
}

/* A mask of lanes. */
DEVICE unsigned lanes_where(bool condition) {
    unsigned mask;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                 : "=r"(mask)
                 : "r"((unsigned)condition));
    return mask;
}

DEVICE bool any_lane(bool condition) {
    unsigned any;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.any.pred p, p, -1; selp.u32 %0, 1, 0, p; }"
                 : "=r"(any)
                 : "r"((unsigned)condition));
    return any;
}

/* True in one lane of the warp, always the same. */
DEVICE bool elected() {
    unsigned chosen;
    asm volatile("{ .reg .pred p; elect.sync _|p, -1; selp.u32 %0, 1, 0, p; }" : "=r"(chosen));
    return chosen;
}

DEVICE void sync_warp() {
    asm volatile("bar.warp.sync -1;" ::: "memory");
}

template <int COUNT> DEVICE void sync_some(unsigned barrier) {
    asm volatile("bar.sync %0, %1;" ::"r"(barrier), "n"(COUNT) : "memory");
}

/* A sync_some that tells whether the condition held in any of its threads. */
template <int COUNT> DEVICE bool any_of_some(unsigned barrier, bool condition) {
    unsigned any;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; bar.red.or.pred p, %2, %3, p; selp.u32 %0, 1, 0, p; }"
                 : "=r"(any)
                 : "r"((unsigned)condition), "r"(barrier), "n"(COUNT)
                 : "memory");
    return any;
}

/* Counts towards a sync_some, and goes on. */
template <int COUNT> DEVICE void signal_some(unsigned barrier) {
    asm volatile("bar.arrive %0, %1;" ::"r"(barrier), "n"(COUNT) : "memory");
}

template <int COUNT> DEVICE void take_registers() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(COUNT));
}
template <int COUNT> DEVICE void yield_registers() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(COUNT));
}

/* Programmatic dependent launch. The wait ends when the previous launch has ended and its writes show. */
DEVICE void start_next_launch() {
    asm volatile("griddepcontrol.launch_dependents;");
}
DEVICE void wait_for_previous_launch() {
    asm volatile("griddepcontrol.wait;" ::: "memory");
}

/* Bits and pairs of 16-bit numbers. */

#define BINARY_INSTRUCTION(function, name)                                                                   \
    DEVICE unsigned function(unsigned a, unsigned b) {                                                       \
        unsigned result;                                                                                     \
        asm(name " %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));                                            \
        return result;                                                                                       \
    }
BINARY_INSTRUCTION(mul_bf16x2, "mul.rn.bf16x2")
BINARY_INSTRUCTION(max_u16x2, "max.u16x2")
/* These two take the sign of a * b, and pass NaN on. */
BINARY_INSTRUCTION(max_magnitude_bf16x2, "max.NaN.xorsign.abs.bf16x2")
BINARY_INSTRUCTION(min_magnitude_bf16x2, "min.NaN.xorsign.abs.bf16x2")

DEVICE unsigned fma_bf16x2(unsigned a, unsigned b, unsigned c) {
    unsigned result;
    asm("fma.rn.bf16x2 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c));
    return result;
}

/* One half of a pair in both halves. A bf16x2 instruction does this to its operand for free. */
DEVICE unsigned spread_half(unsigned pair, bool high) {
    unsigned result;
    if (high)
        asm("{ .reg .b16 l, h; mov.b32 {l, h}, %1; mov.b32 %0, {h, h}; }" : "=r"(result) : "r"(pair));
    else
        asm("{ .reg .b16 l, h; mov.b32 {l, h}, %1; mov.b32 %0, {l, l}; }" : "=r"(result) : "r"(pair));
    return result;
}

/* Nibble i of the selector names the result's byte i: 0 to 3 are a's, 4 to 7 are b's. With 8 added, it
 * gets that byte's top bit in all its bits. */
DEVICE unsigned permute_bytes(unsigned a, unsigned b, unsigned selector) {
    unsigned result;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(selector));
    return result;
}

/* a where the mask is set, else b. */
DEVICE unsigned select_bits(unsigned mask, unsigned a, unsigned b) {
    unsigned result;
    asm("lop3.b32 %0, %1, %2, %3, 0xE4;" : "=r"(result) : "r"(a), "r"(b), "r"(mask));
    return result;
}

DEVICE unsigned pack_bf16x2(float low, float high) {
    unsigned result;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(result) : "f"(high), "f"(low));
    return result;
}

DEVICE unsigned pack_fp16x2(float low, float high) {
    unsigned result;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(result) : "f"(high), "f"(low));
    return result;
}

DEVICE float float_from_bits(unsigned bits) {
    float value;
    asm("mov.b32 %0, %1;" : "=f"(value) : "r"(bits));
    return value;
}

DEVICE unsigned bits_of_float(float value) {
    unsigned bits;
    asm("mov.b32 %0, %1;" : "=r"(bits) : "f"(value));
    return bits;
}

DEVICE unsigned count_bits(unsigned bits) {
    asm("popc.b32 %0, %0;" : "+r"(bits));
    return bits;
}

/* Four values as E4M3, the first in the low byte: to nearest with ties to even, saturating. */
DEVICE unsigned pack_fp8x4(float first, float second, float third, float fourth) {
    unsigned result;
    asm("{ .reg .b16 l, h; cvt.rn.satfinite.e4m3x2.f32 l, %2, %1; cvt.rn.satfinite.e4m3x2.f32 h, %4, %3;\n"
        "mov.b32 %0, {l, h}; }"
        : "=r"(result)
        : "f"(first), "f"(second), "f"(third), "f"(fourth));
    return result;
}

/* These two pass NaN on. The limit is positive. */
DEVICE float limit_above(float x, float limit) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(limit));
    return x;
}
DEVICE float limit_magnitude(float x, float limit) {
    asm("min.NaN.xorsign.abs.f32 %0, %0, %1;" : "+f"(x) : "f"(limit));
    return x;
}

/* These two are within 2 units in the last place, and flush subnormal numbers to zero. */
DEVICE float two_to_the(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}
DEVICE float reciprocal(float x) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

/* Of the lowest byte. */
DEVICE float fp8_to_fp32(unsigned bits) {
    float value;
    asm("{ .reg .b32 pair; .reg .b16 l, h;\n"
        "cvt.rn.f16x2.e4m3x2 pair, %1; mov.b32 {l, h}, pair; cvt.f32.f16 %0, l; }"
        : "=f"(value)
        : "h"((unsigned short)bits));
    return value;
}

/* Global memory. Loads come back in the order of issue. None is read-only (.nc): ptxas would reorder those,
 * even across the wait for the launch that writes their data. */

template <int LENGTH> DEVICE void load_global(unsigned *to, const void *from) {
    if constexpr (LENGTH == 1)
        asm volatile("ld.global.u32 %0, [%1];" : "=r"(to[0]) : "l"(from));
    else if constexpr (LENGTH == 2)
        asm volatile("ld.global.v2.u32 {%0, %1}, [%2];" : "=r"(to[0]), "=r"(to[1]) : "l"(from));
    else
        asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                     : "l"(from));
}

DEVICE unsigned load_global_byte(const void *from) {
    unsigned value;
    asm volatile("ld.global.u8 %0, [%1];" : "=r"(value) : "l"(from));
    return value;
}

/* Address and size are multiples of 16. */
DEVICE void prefetch_to_l2(const void *from, unsigned bytes) {
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "r"(bytes) : "memory");
}

/* Shared memory. */

/* The dynamic allocation; 1024-byte aligned. */
extern "C" __attribute__((device)) unsigned long __nv_cvta_generic_to_shared_impl(const void *);
DEVICE unsigned shared_base() {
    extern __attribute__((shared, aligned(1024))) unsigned char dynamic_shared[];
    return (unsigned)__nv_cvta_generic_to_shared_impl(dynamic_shared);
}

DEVICE unsigned load_shared(unsigned address) {
    unsigned value;
    asm volatile("ld.shared.u32 %0, [%1];" : "=r"(value) : "r"(address) : "memory");
    return value;
}

DEVICE unsigned load_shared_byte(unsigned address) {
    unsigned value;
    asm volatile("ld.shared.u8 %0, [%1];" : "=r"(value) : "r"(address) : "memory");
    return value;
}

DEVICE void load_shared_x2(unsigned *to, unsigned address) {
    asm volatile("ld.shared.v2.u32 {%0, %1}, [%2];" : "=r"(to[0]), "=r"(to[1]) : "r"(address) : "memory");
}

DEVICE void load_shared_x4(unsigned *to, unsigned address) {
    asm volatile("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(address)
                 : "memory");
}

DEVICE void store_shared(unsigned address, unsigned value) {
    asm volatile("st.shared.u32 [%0], %1;" ::"r"(address), "r"(value) : "memory");
}

/* Atomic. Returns the word as it was. */
DEVICE unsigned increment_shared(unsigned address) {
    unsigned value;
    asm volatile("atom.shared.add.u32 %0, [%1], 1;" : "=r"(value) : "r"(address) : "memory");
    return value;
}

DEVICE void store_shared_x4(unsigned address, const unsigned *from) {
    asm volatile("st.shared.v4.u32 [%0], {%1, %2, %3, %4};" ::"r"(address), "r"(from[0]), "r"(from[1]),
                 "r"(from[2]), "r"(from[3])
                 : "memory");
}

DEVICE void store_shared_pair(unsigned address, float first, float second) {
    asm volatile("st.shared.v2.f32 [%0], {%1, %2};" ::"r"(address), "f"(first), "f"(second) : "memory");
}

/* Four matrices of 8 rows by 16 bytes. Lane l names row l % 8 of matrix l / 8, and holds word l % 4 of row
 * l / 4 of each. */
DEVICE void load_matrices(unsigned *to, unsigned row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(row)
                 : "memory");
}

/* Two such matrices of 16-bit numbers, named by lanes 0 to 15. Each is stored transposed. */
DEVICE void store_transposed(unsigned row, const unsigned *from) {
    asm volatile("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0], {%1, %2};" ::"r"(row), "r"(from[0]),
                 "r"(from[1])
                 : "memory");
}

/* 16 bytes, global to shared, in the thread's open group of copies. */
DEVICE void copy_chunk_or_zeros(unsigned to, const void *from, bool wanted) {
    asm volatile(
        "{ .reg .pred p; setp.eq.u32 p, %2, 0; cp.async.cg.shared.global [%0], [%1], 16, p; }" ::"r"(to),
        "l"(from), "r"((unsigned)wanted)
        : "memory");
}

DEVICE void commit_copies() {
    asm volatile("cp.async.commit_group;" ::: "memory");
}

/* Until the whole warp's groups have landed, but for the last PENDING. */
template <int PENDING> DEVICE void wait_for_copies() {
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
    sync_warp();
}

/* Between ordinary writes to shared memory and the barrier after which wgmma reads them. */
DEVICE void publish_to_async_proxy() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

/* Barriers in shared memory, 8 bytes each. A phase ends when its arrivals and its expected bytes are in. */

DEVICE void barrier_init(unsigned barrier, unsigned arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

DEVICE void publish_barriers() {
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

DEVICE void barrier_arrive(unsigned barrier) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

DEVICE void barrier_arrive_expecting(unsigned barrier, unsigned bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
}

/* Waits for the end of the phase of this parity. On a new barrier, parity 1 passes at once. */
DEVICE void barrier_wait(unsigned barrier, unsigned parity) {
    asm volatile("{ .reg .pred done;\n"
                 "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
                 "@!done bra again; }" ::"r"(barrier),
                 "r"(parity)
                 : "memory");
}

/* Global to shared: the first `bytes` of 16, and zeros for the rest. */
DEVICE void copy_chunk_async(unsigned to, const void *from, unsigned bytes) {
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(bytes)
                 : "memory");
}

DEVICE void copy_word_async(unsigned to, const void *from) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(to), "l"(from) : "memory");
}

/* One of the barrier's arrivals, made once the thread's copies so far have landed. */
DEVICE void barrier_arrive_after_copies(unsigned barrier) {
    asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(barrier) : "memory");
}

DEVICE void wait_for_all_copies() {
    asm volatile("cp.async.wait_all;" ::: "memory");
}

/* Global to shared, counted on the barrier. Addresses and size are multiples of 16. */
DEVICE void bulk_copy(unsigned to, const void *from, unsigned bytes, unsigned barrier) {
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(to),
        "l"(from), "r"(bytes), "r"(barrier)
        : "memory");
}

/* The same for data that is read once, which L2 then evicts before any other. The policy is what createpolicy
 * makes for evict_first, in instructions that ptxas would repeat at each copy. */
DEVICE void bulk_copy_streaming(unsigned to, const void *from, unsigned bytes, unsigned barrier) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint "
                 "[%0], [%1], %2, [%3], 0x12F0000000000000;" ::"r"(to),
                 "l"(from), "r"(bytes), "r"(barrier)
                 : "memory");
}

/* Clusters. Their barrier orders no memory, which would cost a device-wide fence. */

DEVICE void cluster_arrive() {
    asm volatile("barrier.cluster.arrive.relaxed.aligned;" ::: "memory");
}

/* Under racecheck this holds until every thread waits, so none may need another to be past it first. */
DEVICE void cluster_wait() {
    asm volatile("barrier.cluster.wait.aligned;" ::: "memory");
}

/* The same place in the shared memory of another workgroup of the cluster. */
DEVICE unsigned in_workgroup(unsigned address, unsigned rank) {
    unsigned remote;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(remote) : "r"(address), "r"(rank));
    return remote;
}

/* Both store in another workgroup, and count the bytes on a barrier there. */
DEVICE void send_pair(unsigned address, float first, float second, unsigned barrier) {
    asm volatile(
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.f32 [%0], {%1, %2}, [%3];" ::"r"(
            address),
        "f"(first), "f"(second), "r"(barrier)
        : "memory");
}

DEVICE void send_four(unsigned address, const float *values, unsigned barrier) {
    asm volatile(
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.f32 [%0], {%1, %2, %3, %4}, [%5];" ::
            "r"(address),
        "f"(values[0]), "f"(values[1]), "f"(values[2]), "f"(values[3]), "r"(barrier)
        : "memory");
}

/* Tensor cores. With g = lane / 4 and t = lane % 4, a lane holds
 *   of a (16 x 16): k = 2t, 2t + 1 of rows g and g + 8, then k = 2t + 8, 2t + 9 of the same rows;
 *   of b (8 x 16):  those two pairs of row g;
 *   of d (16 x 8):  columns 2t and 2t + 1 of row g, then of row g + 8. */

DEVICE void mma_bf16(float *d, const unsigned *a, const unsigned *b) {
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

#include "wgmma.h"

#endif
