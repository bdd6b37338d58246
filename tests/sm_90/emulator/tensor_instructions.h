/* Takes the place of kernels/sm_90/tensor_instructions.h, by claiming its guard. */
#ifndef SM_90_TENSOR_INSTRUCTIONS_H
#define SM_90_TENSOR_INSTRUCTIONS_H

#include "instructions.h"

constexpr unsigned MAP_BYTES = 128, BOX_WIDTH = 128, MOST_BOX_ROWS = 256;

struct tensor_map {
    unsigned char *matrix;
    unsigned rows, row_bytes, stride, box_rows;
    bool acquired;
};

DEVICE void create_map(void *map, unsigned draft, const void *matrix, unsigned rows, unsigned row_bytes,
                       unsigned stride, unsigned box_rows) {
    if (draft % MAP_BYTES || ((unsigned long)matrix | stride | row_bytes) % 16 || box_rows > MOST_BOX_ROWS)
        emulator::fault("a tensor map is illegal");
    __builtin_memset(emulator::shared_memory(draft, MAP_BYTES), 0xFF, MAP_BYTES);
    emulator::global_memory(map, MAP_BYTES, MAP_BYTES);
    *(tensor_map *)map = {(unsigned char *)matrix, rows, row_bytes, stride, box_rows, false};
    sync_warp();
}

DEVICE void acquire_map(const void *map) {
    ((tensor_map *)map)->acquired = true;
}

/* Calls copy(address, offset in the swizzled box) for each chunk of 16 bytes that lies in the matrix. */
template <typename Copy>
DEVICE void for_each_chunk(const tensor_map &map, unsigned row, unsigned byte, unsigned box, Copy copy) {
    if (!map.acquired)
        emulator::fault("a tensor map was used before it was acquired");
    if (box % 1024 || byte % 16)
        emulator::fault("a box is misaligned");
    for (unsigned i = 0; i < map.box_rows && row + i < map.rows; i++) {
        for (unsigned j = 0; j < BOX_WIDTH && byte + j < map.row_bytes; j += 16) {
            unsigned char *chunk = map.matrix + (unsigned long)(row + i) * map.stride + byte + j;
            emulator::global_memory(chunk, 16, 16);
            copy(chunk, i * BOX_WIDTH + (j ^ i % 8 * 16));
        }
    }
}

template <unsigned RECEIVERS>
DEVICE void load_box(unsigned to, const void *map, unsigned row, unsigned byte, unsigned barrier) {
    const auto &from = *(const tensor_map *)map;
    static unsigned char box[MOST_BOX_ROWS * BOX_WIDTH];
    __builtin_memset(box, 0, sizeof box);
    for_each_chunk(from, row, byte, to,
                   [](unsigned char *chunk, unsigned offset) { __builtin_memcpy(box + offset, chunk, 16); });
    for (unsigned i = 0; i < RECEIVERS; i++) {
        unsigned rank = RECEIVERS == 1 ? to >> 24 : i;
        emulator::copy_later(in_workgroup(to, rank), box, from.box_rows * BOX_WIDTH,
                             in_workgroup(barrier, rank));
    }
}

/* A store reads its box only when its thread waits for it. */
struct box_stores {
    struct {
        const tensor_map *map;
        unsigned row, byte, from;
    } started[4];
    unsigned count, committed;
};

DEVICE box_stores &own_box_stores() {
    static box_stores of_threads[8][1024];
    return of_threads[shared_base() >> 24][thread_index()];
}

DEVICE void store_box(const void *map, unsigned row, unsigned byte, unsigned from) {
    box_stores &own = own_box_stores();
    if (own.count == sizeof own.started / sizeof *own.started)
        emulator::fault("a thread has more stores under way than are modelled");
    own.started[own.count++] = {(const tensor_map *)map, row, byte, from};
}

DEVICE void commit_box_stores() {
    own_box_stores().committed = own_box_stores().count;
}

DEVICE void wait_for_box_stores() {
    box_stores &own = own_box_stores();
    for (unsigned i = 0; i < own.committed; i++) {
        auto store = own.started[i];
        for_each_chunk(*store.map, store.row, store.byte, store.from,
                       [&](unsigned char *chunk, unsigned offset) {
                           __builtin_memcpy(chunk, emulator::shared_memory(store.from + offset, 16), 16);
                       });
    }
    own = {};
}

DEVICE void store_matrices(unsigned row, const unsigned *from) {
    const emulator::words *rows = emulator::exchange(&row, 1);
    unsigned lane = thread_index() % 32;
    for (unsigned i = 0; i < 4; i++)
        ((unsigned *)emulator::shared_memory(rows[8 * i + lane / 4][0], 16))[lane % 4] = from[i];
}

DEVICE void barrier_arrive_in_cluster(unsigned barrier) {
    barrier_arrive(barrier);
}

using emulator::barrier_test;

DEVICE void prefetch_line(const void *from) {
    emulator::check_allocated(from, 1, 1);
}

#endif
