/* The warpgroup's matrix instruction; a part of instructions.h. */
#ifndef SM_90_WGMMA_H
#define SM_90_WGMMA_H

/* Before a batch of wgmma whose registers other instructions have written. */
DEVICE void wgmma_fence() {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}
DEVICE void wgmma_commit() {
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/* Until at most PENDING committed batches still read their operands and write their sums. */
template <int PENDING> DEVICE void wgmma_wait() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}

/* Keeps the compiler from moving a register's reads and writes across a fence or a wait. */
DEVICE void pin(float &value) {
    asm volatile("" : "+f"(value)::"memory");
}
DEVICE void pin(unsigned &value) {
    asm volatile("" : "+r"(value)::"memory");
}
DEVICE void pin(const unsigned char *&address) {
    asm volatile("" : "+l"(address)::"memory");
}

/* Describes rows of 128 bytes, whose 16-byte chunk c lies at c ^ (row % 8). The first row is 1024-byte
 * aligned; adding to the address, or a 16th as much to the descriptor, moves along k. */
DEVICE unsigned long long swizzled_rows(unsigned address) {
    return (address & 0x3FFFF) >> 4 | 1ULL << 16 | (1024ULL >> 4) << 32 | 1ULL << 62;
}

/* For N columns: the N / 2 sums in an instruction's text, and as its first operands. */
#define WGMMA_TEXT_8 "%0,%1,%2,%3"
#define WGMMA_TEXT_16 WGMMA_TEXT_8 ",%4,%5,%6,%7"
#define WGMMA_TEXT_32 WGMMA_TEXT_16 ",%8,%9,%10,%11,%12,%13,%14,%15"
#define WGMMA_TEXT_48 WGMMA_TEXT_32 ",%16,%17,%18,%19,%20,%21,%22,%23"
#define WGMMA_TEXT_64 WGMMA_TEXT_48 ",%24,%25,%26,%27,%28,%29,%30,%31"
#define WGMMA_TEXT_96 WGMMA_TEXT_64 ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47"
#define WGMMA_TEXT_128 WGMMA_TEXT_96 ",%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define WGMMA_TEXT_160 WGMMA_TEXT_128 ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79"
#define WGMMA_TEXT_192 WGMMA_TEXT_160 ",%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95"
#define WGMMA_TEXT_256                                                                                       \
    WGMMA_TEXT_192 ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111"            \
                   ",%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
#define WGMMA_SUMS_8(d) "+f"((d)[0]), "+f"((d)[1]), "+f"((d)[2]), "+f"((d)[3])
#define WGMMA_SUMS_16(d) WGMMA_SUMS_8(d), WGMMA_SUMS_8((d) + 4)
#define WGMMA_SUMS_32(d) WGMMA_SUMS_16(d), WGMMA_SUMS_16((d) + 8)
#define WGMMA_SUMS_48(d) WGMMA_SUMS_32(d), WGMMA_SUMS_16((d) + 16)
#define WGMMA_SUMS_64(d) WGMMA_SUMS_32(d), WGMMA_SUMS_32((d) + 16)
#define WGMMA_SUMS_96(d) WGMMA_SUMS_64(d), WGMMA_SUMS_32((d) + 32)
#define WGMMA_SUMS_128(d) WGMMA_SUMS_64(d), WGMMA_SUMS_64((d) + 32)
#define WGMMA_SUMS_160(d) WGMMA_SUMS_128(d), WGMMA_SUMS_32((d) + 64)
#define WGMMA_SUMS_192(d) WGMMA_SUMS_128(d), WGMMA_SUMS_64((d) + 64)
#define WGMMA_SUMS_256(d) WGMMA_SUMS_128(d), WGMMA_SUMS_128((d) + 64)

/* d (64 x N) += a (64 x 16, in registers) x b (N x 16, in shared memory). Each warp has 16 rows, and holds
 * a, and each 8 columns of d, as for mma_bf16. */
template <int N> DEVICE void wgmma_bf16(float *d, const unsigned *a, unsigned long long b) {
#define WGMMA_CASE(n, operands)                                                                              \
    if constexpr (N == (n))                                                                                  \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #n "k16.f32.bf16.bf16 {" WGMMA_TEXT_##n "}, " operands  \
                                                                                             ", 1, 1, 1, 0;" \
                 : WGMMA_SUMS_##n(d)                                                                         \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b))
    WGMMA_CASE(8, "{%4,%5,%6,%7}, %8");
    WGMMA_CASE(16, "{%8,%9,%10,%11}, %12");
    WGMMA_CASE(32, "{%16,%17,%18,%19}, %20");
    WGMMA_CASE(48, "{%24,%25,%26,%27}, %28");
    WGMMA_CASE(64, "{%32,%33,%34,%35}, %36");
    WGMMA_CASE(96, "{%48,%49,%50,%51}, %52");
    WGMMA_CASE(128, "{%64,%65,%66,%67}, %68");
    WGMMA_CASE(160, "{%80,%81,%82,%83}, %84");
    WGMMA_CASE(192, "{%96,%97,%98,%99}, %100");
    WGMMA_CASE(256, "{%128,%129,%130,%131}, %132");
#undef WGMMA_CASE
}

#endif
