// What the tiled operators share. Sizes and pitches count elements.
#pragma once

#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t kBlockBytes = 32, kFractalRows = 16;

// The elements in a block, which are also the columns of a fractal.
template <typename T>
constexpr uint32_t kC0 = kBlockBytes / sizeof(T);

__aicore__ inline uint32_t CountOf(uint32_t size, uint32_t unit) {
    return (size + unit - 1) / unit;
}

__aicore__ inline uint32_t Padded(uint32_t size, uint32_t unit) {
    return CountOf(size, unit) * unit;
}

// The length of the piece that begins at `start`: the last one may be short.
__aicore__ inline uint32_t PieceAt(uint32_t start, uint32_t step, uint32_t size) {
    return size - start < step ? size - start : step;
}

template <typename T>
__aicore__ inline GlobalTensor<T> TensorAt(__gm__ T* address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(address);
    return tensor;
}
