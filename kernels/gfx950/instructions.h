/* The gfx950 instructions that the kernels use, over compiler builtins alone. Each workaround for a compiler
 * or silicon fault is here, so that no kernel has to know of it. */
#ifndef GFX950_INSTRUCTIONS_H
#define GFX950_INSTRUCTIONS_H

#include "../abi.h"

#define DEVICE static inline __attribute__((device, always_inline))
#define METHOD inline __attribute__((device, always_inline))
#define INLINE __attribute__((always_inline)) /* for lambdas */
#define SHARED __attribute__((shared, aligned(16)))
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("clang loop unroll(disable)")

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
template <class T, int COUNT> using vector = T __attribute__((ext_vector_type(COUNT)));
typedef vector<u16, 2> u16x2;
typedef vector<u32, 2> u32x2;
typedef vector<u32, 4> u32x4;
typedef vector<u32, 8> u32x8;
typedef vector<float, 2> f32x2;
typedef vector<float, 4> f32x4;
typedef vector<float, 16> f32x16;
typedef vector<__bf16, 2> bf16x2;
typedef vector<__bf16, 8> bf16x8;
typedef vector<_Float16, 2> f16x2;

constexpr u32 WAVE = 64;

constexpr bool starts_with(const char *text, const char *part) {
    return !*part || (*text == *part && starts_with(text + 1, part + 1));
}

constexpr bool contains(const char *text, const char *part) {
    return starts_with(text, part) || (*text && contains(text + 1, part));
}

/* Clang 20 drops the scaled MFMA's byte selects, and swaps bytes 1 and 2 when it unpacks FP4, so the bytes
 * are shifted into place instead. ROCm 7's clang 20 has the fixes. */
constexpr bool BYTE_SELECTS_WORK = __clang_major__ >= 22 || contains(__clang_version__, "roc-7.");

template <class To, class From> DEVICE To bits_as(const From &value) {
    return __builtin_bit_cast(To, value);
}

/* The standard library's conditional_t. */
template <bool FIRST, class A, class B> using conditional = __type_pack_element<!FIRST, A, B>;

template <class T> DEVICE T &at(void *array, u32 byte_offset) {
    return *reinterpret_cast<T *>(static_cast<u8 *>(array) + byte_offset);
}

constexpr u32 min(u32 a, u32 b) {
    return a < b ? a : b;
}

constexpr u32 max(u32 a, u32 b) {
    return a > b ? a : b;
}

constexpr u32 ceil_div(u32 a, u32 b) {
    return (a + b - 1) / b;
}

/* Calls body(constant<0>) to body(constant<COUNT - 1>), for indices that an instruction must encode. */
template <int VALUE> struct constant {
    METHOD constexpr operator int() const {
        return VALUE;
    }
};

template <class T, T... INDICES> struct index_list {
    template <class Body> DEVICE void visit([[maybe_unused]] Body body) {
        /* A list, since clang 20 folds at most 256 expressions. */
        [[maybe_unused]] int in_order[] = {0, (body(constant<INDICES>()), 0)...};
    }
};

template <int COUNT, class Body> DEVICE void repeat(Body body) {
    __make_integer_seq<index_list, int, COUNT>::visit(body);
}

/* Entry points */

#ifndef PRELOAD
#define PRELOAD 0
#endif

#define ENTRY_POINT(threads) extern "C" __attribute__((global, amdgpu_flat_work_group_size(threads, threads)))

/* The arguments in memory. What is read through this is loaded then, and not at the entry point. */
template <class Arguments = mxfp4_kernel_args> DEVICE const Arguments *arguments_in_memory() {
    auto *arguments = __builtin_amdgcn_kernarg_segment_ptr();
    asm volatile("" : "+s"(arguments));
    return (const Arguments *)arguments;
}

/* Some firmware starts a wave with stale values in the arguments that it preloads into registers. */
DEVICE bool preload_was_stale(const mxfp4_kernel_args &args) {
    auto *real = arguments_in_memory();
    auto differ = [](auto a, auto b) INLINE { return u64(a) ^ u64(b); };
    return differ(args.a, real->a) | differ(args.b, real->b) | differ(args.b_scale, real->b_scale) |
           differ(args.c, real->c) | (args.m ^ real->m) | (args.n ^ real->n) | (args.k ^ real->k) |
           (args.a_stride ^ real->a_stride) | (args.c_stride ^ real->c_stride) |
           (args.options ^ real->options);
}

/* Has the arguments loaded here, behind one wait. Clang would load each where it is first used. */
DEVICE void fetch_at_once(const mxfp4_kernel_args &args) {
    asm volatile(""
                 :
                 : "s"(args.a), "s"(args.b), "s"(args.b_scale), "s"(args.c), "s"(args.m), "s"(args.n),
                   "s"(args.k), "s"(args.a_stride), "s"(args.c_stride), "s"(args.options),
                   "s"(args.workspace), "s"(args.a_scale), "s"(args.bias), "s"(args.a_scale_row_stride));
}

/* The fields one by one, in the struct's own layout, because the compiler never preloads a struct. */
#define KERNEL_PARAMETERS                                                                                    \
    const u8 *a, const u8 *b, const u8 *b_scale, u8 *c, u32 m, u32 n, u32 k, u32 a_stride, u32 c_stride,     \
        u32 options, u8 *workspace, const u8 *a_scale, const u8 *bias, u32 a_scale_rows, u32 a_scale_groups, \
        u32 b_scale_rows, u32 b_scale_groups, u32 b_stride, u32 reserved
#define KERNEL_ARGUMENTS                                                                                     \
    a, b, b_scale, c, m, n, k, a_stride, c_stride, options, workspace, a_scale, bias, a_scale_rows,          \
        a_scale_groups, b_scale_rows, b_scale_groups, b_stride, reserved

static_assert(sizeof(mxfp4_kernel_args) == 104, "KERNEL_PARAMETERS must list every field");

/* KERNEL(_suffix, threads) { ... } defines an entry point whose body sees `args`. A wave that was given stale
 * arguments fails the launch. It checks last, while its stores are still on their way. */
#define KERNEL(suffix, threads)                                                                              \
    DEVICE void ENTRY(suffix##_body)(const mxfp4_kernel_args &args);                                         \
    ENTRY_POINT(threads) void ENTRY(suffix)(KERNEL_PARAMETERS) {                                             \
        const mxfp4_kernel_args args = {KERNEL_ARGUMENTS};                                                   \
        if (!PRELOAD)                                                                                        \
            fetch_at_once(args);                                                                             \
        ENTRY(suffix##_body)(args);                                                                          \
        if (PRELOAD && preload_was_stale(args))                                                              \
            __builtin_trap();                                                                                \
    }                                                                                                        \
    DEVICE void ENTRY(suffix##_body)(const mxfp4_kernel_args &args)

DEVICE u32 thread_index() {
    return __builtin_amdgcn_workitem_id_x();
}

DEVICE u32 lane_index() {
    return thread_index() % WAVE;
}

/* Moves a value that all lanes share to a scalar register. */
DEVICE u32 uniform(u32 value) {
    return __builtin_amdgcn_readfirstlane(value);
}

DEVICE u32 wave_index() {
    return uniform(thread_index() / WAVE);
}

DEVICE bool any_lane(bool condition) {
    return __builtin_amdgcn_ballot_w64(condition) != 0;
}

/* How many lanes the condition holds in: of all, and of those below this one. */
DEVICE u32 count_lanes(bool condition) {
    return __builtin_popcountll(__builtin_amdgcn_ballot_w64(condition));
}

DEVICE u32 count_lower_lanes(bool condition) {
    u64 lanes = __builtin_amdgcn_ballot_w64(condition);
    return __builtin_amdgcn_mbcnt_hi(lanes >> 32, __builtin_amdgcn_mbcnt_lo(lanes, 0));
}

/* `lane` must be the same in every lane. */
DEVICE u32 from_lane(u32 value, u32 lane) {
    return __builtin_amdgcn_readlane(value, lane);
}

/* The value of lane l ^ DISTANCE, where DISTANCE is 1 or 2. */
template <int DISTANCE> DEVICE u32 from_partner(u32 value) {
    constexpr int LANES_1032 = 0xB1, LANES_2301 = 0x4E;
    return __builtin_amdgcn_update_dpp(0u, value, DISTANCE == 1 ? LANES_1032 : LANES_2301, 15, 15, true);
}

/* The largest value of each four neighbouring lanes. */
DEVICE u32 max_of_four_lanes(u32 value) {
    value = max(value, from_partner<1>(value));
    return max(value, from_partner<2>(value));
}

/* The lower lane's `second` and the upper lane's `first` change places. */
template <int DISTANCE> DEVICE void trade_with_partner(u32 &first, u32 &second) {
    bool upper = lane_index() & DISTANCE;
    u32 their_first = from_partner<DISTANCE>(first), their_second = from_partner<DISTANCE>(second);
    first = upper ? their_second : first;
    second = upper ? second : their_first;
}

/* Among four neighbouring lanes, word j of lane i becomes word i of lane j. */
DEVICE void transpose_four_lanes(u32 (&words)[4]) {
    trade_with_partner<1>(words[0], words[1]);
    trade_with_partner<1>(words[2], words[3]);
    trade_with_partner<2>(words[0], words[2]);
    trade_with_partner<2>(words[1], words[3]);
}

/* Counting lanes in groups of SIZE, 16 or 32: the first word's odd groups and the second word's even groups
 * change places. Every lane must be active. */
template <int SIZE> DEVICE u32x2 swap_lane_groups(u32x2 words) {
    if constexpr (SIZE == 16)
        return __builtin_amdgcn_permlane16_swap(words[0], words[1], false, false);
    else
        return __builtin_amdgcn_permlane32_swap(words[0], words[1], false, false);
}

/* The largest value of each four lanes that are 16 apart. */
DEVICE u32 max_across_lane_groups(u32 value) {
    u32x2 both = swap_lane_groups<16>(value);
    both = swap_lane_groups<32>(max(both[0], both[1]));
    return max(both[0], both[1]);
}

/* Each byte of the selector picks a byte: 0 to 3 are those of `low`, 4 to 7 of `high`, and 12 is zero. */
DEVICE u32 select_bytes(u32 low, u32 high, u32 selector) {
    return __builtin_amdgcn_perm(high, low, selector);
}

DEVICE u32 group_x() {
    return __builtin_amdgcn_workgroup_id_x();
}

DEVICE u32 group_y() {
    return __builtin_amdgcn_workgroup_id_y();
}

DEVICE u32 group_z() {
    return __builtin_amdgcn_workgroup_id_z();
}

/* The grid's first extent, which is the first of the hidden arguments. */
DEVICE u32 groups_x() {
    return *(const u32 *)__builtin_amdgcn_implicitarg_ptr();
}

/* Ordering */

/* Makes the compiler hold the value in vector registers here, computed for every lane. An MFMA's result
 * must pass through this before a divergent branch, into which clang would otherwise sink the MFMA. */
template <class T> DEVICE void pin(T &value) {
    asm volatile("" : "+v"(value));
}

enum register_file { VECTOR_FILE, ACCUMULATOR_FILE };

/* Clang otherwise shuffles a large tile between the two files. */
template <register_file FILE, class T> DEVICE void pin_in(T &value) {
    if constexpr (FILE == ACCUMULATOR_FILE)
        asm volatile("" : "+a"(value));
    else
        pin(value);
}

/* The quad in vector registers, from this point and no sooner. The MFMAs that made it must have finished. */
template <register_file FILE> DEVICE f32x4 read_from(f32x4 quad) {
    if constexpr (FILE == ACCUMULATOR_FILE && __clang_major__ > 20) { /* clang 20 spills around this */
        UNROLL for (int i = 0; i < 4;
                    i++) asm volatile("v_accvgpr_read_b32 %0, %1" : "=v"(quad[i]) : "a"(quad[i]));
    } else {
        pin(quad);
    }
    return quad;
}

/* Hides a scalar's value from the optimiser. */
DEVICE u32 opaque(u32 value) {
    asm volatile("" : "+s"(value));
    return value;
}

/* The compiler moves no instruction across this. */
DEVICE void schedule_fence() {
    __builtin_amdgcn_sched_barrier(0);
}

/* The compiler moves no memory access across this. */
DEVICE void memory_order_fence() {
    asm volatile("" ::: "memory");
}

/* Waits until at most PENDING of the wave's vector memory instructions are outstanding, and LDS_PENDING of
 * its LDS accesses. The counters' largest values wait for nothing. */
template <u32 PENDING, u32 LDS_PENDING = 15> DEVICE void wait_for_memory() {
    static_assert(PENDING < 64, "vmcnt has six bits");
    memory_order_fence();
    __builtin_amdgcn_s_waitcnt((PENDING & 15) | (PENDING >> 4) << 14 | LDS_PENDING << 8 | 0x70);
    memory_order_fence();
}

DEVICE void wait_for_lds() {
    memory_order_fence();
    __builtin_amdgcn_s_waitcnt(0xC07F);
}

/* Orders only those accesses that the waves have waited for. */
DEVICE void bare_barrier() {
    __builtin_amdgcn_s_barrier();
    memory_order_fence();
}

/* Orders the workgroup's LDS reads and writes. Unlike a fence it leaves global loads in flight, so a wave
 * must wait_for_memory first if others are to see its load_to_lds. */
DEVICE void barrier() {
    wait_for_lds();
    bare_barrier();
}

/* Global memory. Past a buffer's end, loads give zero and stores vanish, dword by dword. Sources disagree on
 * whether that check sees a load's `scalar` offset, so it must never carry an `offset` that is inside the
 * buffer past the end. Stores have none: it corrupts those of 16 bytes. */

typedef __amdgpu_buffer_rsrc_t buffer;

/* An offset past the end of every buffer, even with up to 2^31 - 1 added to it. */
constexpr u32 NOWHERE = 0x80000000;

enum cache_policy { CACHED = 0, STREAMING = 2 /* nt */, WRITE_THROUGH = 17 /* sc0 sc1 */ };

/* Both arguments must be the same in every lane, and `bytes` at most 2^31. */
DEVICE buffer make_buffer(const void *base, u32 bytes) {
    return __builtin_amdgcn_make_buffer_rsrc(const_cast<void *>(base), 0, bytes, 0x00020000);
}

template <class T, int POLICY = CACHED> DEVICE T load(buffer from, u32 offset, u32 scalar = 0) {
    if constexpr (sizeof(T) == 1)
        return bits_as<T>(__builtin_amdgcn_raw_buffer_load_b8(from, offset, scalar, POLICY));
    else if constexpr (sizeof(T) == 2)
        return bits_as<T>(__builtin_amdgcn_raw_buffer_load_b16(from, offset, scalar, POLICY));
    else if constexpr (sizeof(T) == 4)
        return bits_as<T>(__builtin_amdgcn_raw_buffer_load_b32(from, offset, scalar, POLICY));
    else if constexpr (sizeof(T) == 8)
        return bits_as<T>(__builtin_amdgcn_raw_buffer_load_b64(from, offset, scalar, POLICY));
    else
        return bits_as<T>(__builtin_amdgcn_raw_buffer_load_b128(from, offset, scalar, POLICY));
}

template <int POLICY = CACHED, class T> DEVICE void store(buffer to, u32 offset, T value) {
    if constexpr (sizeof(T) == 1)
        __builtin_amdgcn_raw_buffer_store_b8(bits_as<u8>(value), to, offset, 0, POLICY);
    else if constexpr (sizeof(T) == 2)
        __builtin_amdgcn_raw_buffer_store_b16(bits_as<u16>(value), to, offset, 0, POLICY);
    else if constexpr (sizeof(T) == 4)
        __builtin_amdgcn_raw_buffer_store_b32(bits_as<u32>(value), to, offset, 0, POLICY);
    else if constexpr (sizeof(T) == 8)
        __builtin_amdgcn_raw_buffer_store_b64(bits_as<u32x2>(value), to, offset, 0, POLICY);
    else
        __builtin_amdgcn_raw_buffer_store_b128(bits_as<u32x4>(value), to, offset, 0, POLICY);
}

typedef __attribute__((address_space(3))) u8 *lds_pointer;

#if __has_builtin(__builtin_amdgcn_raw_ptr_buffer_load_lds)
#define BUFFER_LOAD_LDS __builtin_amdgcn_raw_ptr_buffer_load_lds
#else /* clang 20 has the intrinsic, but no builtin for it */
__attribute__((device)) void BUFFER_LOAD_LDS(buffer, lds_pointer, int, int, int, int,
                                             int) asm("llvm.amdgcn.raw.ptr.buffer.load.lds");
#endif

/* Lane l's 16 bytes land `to` + 16 l bytes into the array; `to` must be the same in every lane. The compiler
 * does not wait for them: see wait_for_memory. */
template <int POLICY = CACHED>
DEVICE void load_to_lds(void *array, u32 to, buffer from, u32 offset, u32 scalar = 0) {
    BUFFER_LOAD_LDS(from, (lds_pointer)array + to, 16, offset, scalar, 0, POLICY);
}

/* Matrix products. In a T x T product, lane l holds row l % T of `a` and column l % T of `b`, at the
 * (l / T)-th run of k. It gets column l % T of the result: element e is row 4 (l / T) + e % 4 + 8 (e / 4).
 * The type of `sums` picks the shape: f32x4 for 16 x 16, f32x16 for 32 x 32. */

enum mfma_format { MFMA_FP8 = 0, MFMA_BF8 = 1, MFMA_FP4 = 4 };

DEVICE u32x8 mfma_operand(u32x8 eight_bit) {
    return eight_bit;
}

DEVICE u32x8 mfma_operand(u32x4 four_bit) {
    return __builtin_shufflevector(four_bit, four_bit, 0, 1, 2, 3, -1, -1, -1, -1);
}

/* K is 128 or 64. Operands are u32x4 for FP4, else u32x8. Each scale is the chosen byte of its word, which
 * must differ between lanes or have been through pin(): clang 20 would pass it in a scalar register, of which
 * the hardware reads other bits. */
template <int A_FORMAT, int B_FORMAT, int A_BYTE, int B_BYTE, class A, class B, class Sums>
DEVICE Sums mfma_scaled(A a, u32 a_scales, B b, u32 b_scales, Sums sums) {
    if constexpr (!BYTE_SELECTS_WORK && A_BYTE + B_BYTE > 0)
        return mfma_scaled<A_FORMAT, B_FORMAT, 0, 0>(a, a_scales >> 8 * A_BYTE, b, b_scales >> 8 * B_BYTE,
                                                     sums);
    auto wide_a = bits_as<vector<int, 8>>(mfma_operand(a)), wide_b = bits_as<vector<int, 8>>(mfma_operand(b));
    if constexpr (sizeof(Sums) == sizeof(f32x4))
        return __builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(wide_a, wide_b, sums, A_FORMAT, B_FORMAT,
                                                                A_BYTE, a_scales, B_BYTE, b_scales);
    else
        return __builtin_amdgcn_mfma_scale_f32_32x32x64_f8f6f4(wide_a, wide_b, sums, A_FORMAT, B_FORMAT,
                                                               A_BYTE, a_scales, B_BYTE, b_scales);
}

/* Clang spends an instruction on widening a 16-bit integer for assembly, and none on a 16-bit float. */
template <class T> DEVICE auto as_register(T value) {
    if constexpr (sizeof(T) == 2)
        return bits_as<_Float16>(value);
    else
        return value;
}

/* From an MFMA to any other use of its result. */
constexpr int mfma_wait_states(int cycles) {
    return cycles / 4 + 4;
}

/* The 16 x 16 products, written over their own sums. Given the builtins, clang moves a large tile's sums from
 * register to register, and spills. But it pads no hazard around assembly, so the caller must: every operand
 * goes through hold() and then pad_before_mfmas(), and the last product before a branch has LAST set. */
#define MFMA_IN_PLACE(text, cycles, ...)                                                                     \
    if constexpr (FILE == ACCUMULATOR_FILE)                                                                  \
        asm volatile(text "\n.if %1\n s_nop %1\n.endif"                                                      \
                     : "+a"(sums)                                                                            \
                     : "n"(LAST ? mfma_wait_states(cycles) - 1 : 0), __VA_ARGS__);                           \
    else                                                                                                     \
        asm volatile(text "\n.if %1\n s_nop %1\n.endif"                                                      \
                     : "+v"(sums)                                                                            \
                     : "n"(LAST ? mfma_wait_states(cycles) - 1 : 0), __VA_ARGS__)

/* NOLINTBEGIN(bugprone-branch-clone): the check does not read constraints. */
template <register_file FILE, bool LAST, int B_FORMAT, int A_BYTE, int B_BYTE, class AScales, class B>
DEVICE void mfma_scaled_in_place(u32x4 fp4, AScales a_scales, B b, u32 b_scales, f32x4 &sums) {
    static_assert(BYTE_SELECTS_WORK || A_BYTE + B_BYTE == 0, "clang 20 misassembles the byte selects too");
    MFMA_IN_PLACE("v_mfma_scale_f32_16x16x128_f8f6f4 %0, %2, %3, %0, %4, %5 "
                  "op_sel:[%6,%7,0] op_sel_hi:[%8,%9,0] cbsz:4 blgp:%10",
                  B_FORMAT == MFMA_FP4 ? 16 : 32, "v"(fp4), "v"(b), "v"(as_register(a_scales)), "v"(b_scales),
                  "n"(A_BYTE % 2), "n"(B_BYTE % 2), "n"(A_BYTE / 2), "n"(B_BYTE / 2), "n"(B_FORMAT));
}

template <register_file FILE, bool LAST> DEVICE void mfma_bf16_in_place(u32x4 a, u32x4 b, f32x4 &sums) {
    MFMA_IN_PLACE("v_mfma_f32_16x16x32_bf16 %0, %2, %3, %0", 16, "v"(a), "v"(b));
}
/* NOLINTEND(bugprone-branch-clone) */

#undef MFMA_IN_PLACE

/* The value is in vector registers from here on. */
template <class T> DEVICE void hold(T value) {
    asm volatile("" : : "v"(as_register(value)));
}

DEVICE void pad_before_mfmas() {
    asm volatile("s_nop 1");
}

/* Lets the MFMAs issued so far, whose sums have been pinned, finish. It must precede a branch that follows
 * them: clang copies sums where paths join, and there pads too little for an MFMA on the shorter path. */
template <int MFMA_CYCLES> DEVICE void finish_mfmas() {
    constexpr int WAIT_STATES = mfma_wait_states(MFMA_CYCLES), LONGEST_NOP = 16;
    schedule_fence();
    asm volatile("s_nop %0" : : "n"(min(WAIT_STATES, LONGEST_NOP) - 1));
    if constexpr (WAIT_STATES > LONGEST_NOP)
        asm volatile("s_nop %0" : : "n"(WAIT_STATES - LONGEST_NOP - 1));
    schedule_fence();
}

/* The same product without scales: literal zeros select that instruction. */
template <int A_FORMAT, int B_FORMAT, class A, class B, class Sums>
DEVICE Sums mfma_unscaled(A a, B b, Sums sums) {
    return mfma_scaled<A_FORMAT, B_FORMAT, 0, 0>(a, 0, b, 0, sums);
}

/* K is 32 or 16: eight bf16 values a lane. */
template <class Sums> DEVICE Sums mfma_bf16(u32x4 a, u32x4 b, Sums sums) {
    if constexpr (sizeof(Sums) == sizeof(f32x4))
        return __builtin_amdgcn_mfma_f32_16x16x32_bf16(bits_as<bf16x8>(a), bits_as<bf16x8>(b), sums, 0, 0, 0);
    else
        return __builtin_amdgcn_mfma_f32_32x32x16_bf16(bits_as<bf16x8>(a), bits_as<bf16x8>(b), sums, 0, 0, 0);
}

/* Conversions. Only the exponent field of `scale` counts. */

/* Two bf16 values over the scale, rounded to FP4, replace one byte of `codes`. What NaN gives is unconfirmed,
 * and so is what an exponent field of 0 or 255 does. */
template <int BYTE> DEVICE u32 pack_fp4(u32 codes, u32 bf16_pair, float scale) {
    return __builtin_amdgcn_cvt_scalef32_pk_fp4_bf16(codes, bits_as<bf16x2>(bf16_pair), scale, BYTE);
}

/* The same to E4M3, into one half of `codes`. What a quotient above 448 gives is unconfirmed too. */
template <int HALF> DEVICE u32 pack_fp8(u32 codes, u32 bf16_pair, float scale) {
    return bits_as<u32>(__builtin_amdgcn_cvt_scalef32_pk_fp8_bf16(bits_as<vector<short, 2>>(codes),
                                                                  bits_as<bf16x2>(bf16_pair), scale, HALF));
}

/* The two FP4 codes of one byte, times the scale, as a pair of bf16 values. Field 255 gives NaN. */
template <int BYTE> DEVICE u32 unpack_fp4(u32 codes, float scale) {
    if constexpr (!BYTE_SELECTS_WORK && (BYTE == 1 || BYTE == 2))
        return unpack_fp4<BYTE == 1 ? 0 : 3>(BYTE == 1 ? codes >> 8 : codes << 8, scale);
    return bits_as<u32>(__builtin_amdgcn_cvt_scalef32_pk_bf16_fp4(codes, scale, BYTE));
}

/* Both round to nearest even. */
DEVICE u32 pack_bf16(float low, float high) {
    return bits_as<u32>(__builtin_convertvector(f32x2{low, high}, bf16x2));
}

DEVICE u32 pack_fp16(float low, float high) {
    return bits_as<u32>(__builtin_convertvector(f32x2{low, high}, f16x2));
}

/* These are within one place of the true result, and flush subnormals. */
DEVICE float exp2(float x) {
    return __builtin_amdgcn_exp2f(x);
}

DEVICE float reciprocal(float x) {
    return __builtin_amdgcn_rcpf(x);
}

DEVICE float reciprocal_root(float x) {
    return __builtin_amdgcn_rsqf(x);
}

#endif
