/* Packed weights, from memory straight into MFMA operands: a fragment's step is 1 KiB in lane order. */
#ifndef GFX950_WEIGHTS_H
#define GFX950_WEIGHTS_H

#include "fragment.h"

constexpr int WEIGHT_POLICY = STREAM_WEIGHTS ? STREAMING : CACHED;

/* An MFMA's scale: one byte of a word. */
template <int INDEX, class Word> struct ScaleByte {
    static constexpr int BYTE = INDEX;
    Word word;
};

template <int BYTE, class Word> DEVICE auto scale_in_byte(Word word) {
    if constexpr (BYTE_SELECTS_WORK)
        return ScaleByte<BYTE, Word>{word};
    else
        return ScaleByte<0, Word>{Word(word >> 8 * BYTE)};
}

/* One step of a wave's FRAGMENTS fragments. */
template <int FRAGMENTS> struct Weights {
    /* The scales of rows 16 apart are neighbours, so two small fragments share a load. */
    static constexpr int SHARING = MFMA == 16 && FRAGMENTS % 2 == 0 ? 2 : 1;
    static constexpr int SCALE_LOADS = FRAGMENTS / SHARING, LOADS = SCALE_LOADS + FRAGMENTS;

    u32x4 codes[FRAGMENTS];
    /* Kept as narrow as they are loaded: widening them there would wait for the load. */
    typedef conditional<SHARING == 2, u16, u8> Scales;
    Scales scales[SCALE_LOADS];

    template <int FRAGMENT> METHOD auto scale() const {
        return scale_in_byte<FRAGMENT % SHARING>(scales[FRAGMENT / SHARING]);
    }

    /* The eight weights that meet one piece of a block of bf16. */
    METHOD u32x4 as_bf16(int fragment, int piece) const {
        float scale = bits_as<float>((scales[fragment / SHARING] >> fragment % SHARING * 8 & 0xFF) << 23);
        u32 word = codes[fragment][piece];
        return {unpack_fp4<0>(word, scale), unpack_fp4<1>(word, scale), unpack_fp4<2>(word, scale),
                unpack_fp4<3>(word, scale)};
    }
};

/* Loads steps in ascending order of K. */
template <int FRAGMENTS> struct WeightReader {
    typedef Weights<FRAGMENTS> Step;

    buffer codes[FRAGMENTS], scales[Step::SCALE_LOADS];
    u32 code_offsets[FRAGMENTS], scale_offsets[Step::SCALE_LOADS];

    WeightReader() = default;

    /* The wave's first fragment is `wave_column` columns into the tile. request_in_chunk() reads the step
     * that is `skip` blocks into a chunk. */
    template <class B> METHOD WeightReader(const B &b, u32 wave_column, u32 skip = 0) {
        UNROLL for (int i = 0; i < FRAGMENTS; i++) {
            const PackedWeights &source = b.holding(i * MFMA);
            u32 row = b.row_of(wave_column + i * MFMA + lane_row());
            codes[i] = source.codes;
            code_offsets[i] = row / PANEL_ROWS * (source.blocks * PANEL_BLOCK_BYTES) +
                              (skip + lane_block()) * PANEL_BLOCK_BYTES + row % PANEL_ROWS * PIECE_BYTES;
            if (i % Step::SHARING == 0) {
                scales[i / Step::SHARING] = source.scales;
                scale_offsets[i / Step::SHARING] =
                    packed_row_offset(source.first_in_chunk + row, source.blocks) +
                    packed_block_offset(skip) + packed_block_offset(lane_block());
            }
        }
    }

    /* Must precede the loads of a step that may reach `end_block`. */
    METHOD void clip(u32 block, u32 end_block) {
        mask_unless(block + lane_block() < end_block, code_offsets);
        mask_unless(block + lane_block() < end_block, scale_offsets);
    }

    /* Issues one of the Step::LOADS loads of the step at `block`. */
    METHOD void request(Step &step, int index, u32 block) const {
        request(step, index, block * PANEL_BLOCK_BYTES, packed_block_offset(block));
    }

    /* The same in the chunk that starts at `chunk_block`, whose steps share their scalar arithmetic. */
    METHOD void request_in_chunk(Step &step, int index, u32 chunk_block) const {
        request(step, index, chunk_block * PANEL_BLOCK_BYTES, chunk_block * CHUNK_ROWS);
    }

  private:
    METHOD void request(Step &step, int index, u32 code_base, u32 scale_base) const {
        int fragment = index - Step::SCALE_LOADS;
        if (fragment >= 0)
            step.codes[fragment] =
                load<u32x4, WEIGHT_POLICY>(codes[fragment], code_offsets[fragment], code_base);
        else
            step.scales[index] = load<typename Step::Scales>(scales[index], scale_offsets[index], scale_base);
    }
};

#endif
