// Matrices in UB: copying them in and out, and transposing them.
#pragma once

#include "tiles.h"

// A pitch of an odd number of units spreads 16 rows evenly over the bank groups.
__aicore__ inline uint32_t OddPitch(uint32_t size, uint32_t unit) {
    return (CountOf(size, unit) | 1) * unit;
}

// The gap between rows counts bytes in GM, and blocks in UB.
template <typename T>
__aicore__ inline void LoadRows(const LocalTensor<T>& dst, uint32_t dstPitch,
                                const GlobalTensor<T>& src, uint32_t srcPitch, uint32_t rows,
                                uint32_t columns) {
    const DataCopyExtParams copy(rows, columns * sizeof(T), (srcPitch - columns) * sizeof(T),
                                 (dstPitch - columns) / kC0<T>, 0);
    DataCopyPad(dst, src, copy, DataCopyPadExtParams<T>());
}

template <typename T>
__aicore__ inline void StoreRows(const GlobalTensor<T>& dst, uint32_t dstPitch,
                                 const LocalTensor<T>& src, uint32_t srcPitch, uint32_t rows,
                                 uint32_t columns) {
    const DataCopyExtParams copy(rows, columns * sizeof(T), (srcPitch - columns) / kC0<T>,
                                 (dstPitch - columns) * sizeof(T), 0);
    DataCopyPad(dst, src, copy);
}

// Element (r, c) of src goes to dst[c * dstPitch + r / C0 * blockPitch + r % C0]. That is a plain
// transpose if blockPitch is C0, and NCHW to NC1HWC0 if dstPitch is.
// Both buffers need room for whole squares of 16 rows by C0 columns.
template <typename T>
__aicore__ inline void TransposeTile(const LocalTensor<T>& dst, uint32_t dstPitch,
                                     uint32_t blockPitch, const LocalTensor<T>& src,
                                     uint32_t srcPitch, uint32_t rows, uint32_t columns) {
    struct Direction {
        uint32_t squares, dstStep, srcStep;
    };
    constexpr uint32_t kParts = kFractalRows / kC0<T>;  // a column of 16 floats fills two blocks
    const Direction down{CountOf(rows, kFractalRows), kParts * blockPitch, kFractalRows * srcPitch};
    const Direction across{CountOf(columns, kC0<T>), kC0<T> * dstPitch, kC0<T>};
    const Direction& repeated = down.squares > across.squares ? down : across;
    const Direction& looped = down.squares > across.squares ? across : down;

    TransDataTo5HDParams params;
    params.repeatTimes = repeated.squares;
    if (repeated.squares > 1) {  // a single repeat would start one stride on
        params.dstRepStride = repeated.dstStep / kC0<T>;
        params.srcRepStride = repeated.srcStep / kC0<T>;
    }
    for (uint32_t square = 0; square < looped.squares; ++square) {
        uint64_t to[kFractalRows], from[kFractalRows];
        for (uint32_t i = 0; i < kFractalRows; ++i) {
            const uint32_t place = i / kParts * dstPitch + i % kParts * blockPitch;
            to[i] = (uint64_t)dst[square * looped.dstStep + place].GetPhyAddr();
            from[i] = (uint64_t)src[square * looped.srcStep + i * srcPitch].GetPhyAddr();
        }
        TransDataTo5HD<T>(to, from, params);
    }
}

// Two buffers on the way in, and two on the way out. On Atlas A2 a bank lies within one 64 KB third
// of UB and cannot be read and written at once. With the spacer, no buffer shares a third with the
// one that it is transposed into.
struct UbQueues {
    static constexpr uint32_t kBufferBytes = 40 * 1024;

    __aicore__ explicit UbQueues(TPipe& pipe) {
        pipe.InitBuffer(in, 2, kBufferBytes);
        pipe.InitBuffer(spacer, 128 * 1024 - 3 * kBufferBytes);
        pipe.InitBuffer(out, 2, kBufferBytes);
    }

    TQue<TPosition::VECIN, 1> in;
    TBuf<TPosition::VECCALC> spacer;
    TQue<TPosition::VECOUT, 1> out;
};
