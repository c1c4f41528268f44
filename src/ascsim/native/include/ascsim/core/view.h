// The bytes that an instruction touches. A tensor or a pointer gives a View of its first byte;
// the instruction then gives it a shape.
#pragma once

#include "ascsim/core/export.h"
#include "ascsim/generated/records.h"

namespace ascsim {

constexpr int64_t kBlockBytes = 32;

struct Buffer;

struct View {
    struct Dimension {
        int64_t extent = 1, stride = 0;
    };

    uint8_t* data = nullptr;
    Memory memory = Memory::kGM;
    Hint hint = Hint::kNORMAL;
    uint8_t element = 1;  // bytes
    bool masked = false;
    bool atomic = false;
    uint8_t lease = 0;  // that `buffer` had when the tensor was made, if known
    // On chip, the tensor's own bytes, if known. In GM, `begin` is any address in the allocation.
    const uint8_t* begin = nullptr;
    const uint8_t* end = nullptr;
    const Buffer* buffer = nullptr;  // if the tensor belongs to a queue
    int64_t run = 0;
    Dimension dims[3];  // innermost first
    uint64_t mask[2] = {};

    // Runs of `bytes`, stepped through by up to three {extent, stride in bytes}.
    View Shaped(int64_t bytes, Dimension d0 = {1, 0}, Dimension d1 = {1, 0},
                Dimension d2 = {1, 0}) const {
        View view = *this;
        view.run = bytes;
        view.dims[0] = d0;
        view.dims[1] = d1;
        view.dims[2] = d2;
        return view;
    }
    View Shifted(int64_t bytes) const {
        View view = *this;
        view.data += bytes;
        return view;
    }
    // Keeps element i of dimension 0's runs, taken end to end, only where bit i is set.
    View Masked(const uint64_t bits[2]) const {
        View view = *this;
        view.masked = true;
        view.mask[0] = bits[0];
        view.mask[1] = bits[1];
        return view;
    }
    bool Selects(int64_t i) const { return i < 128 && (mask[i / 64] >> i % 64 & 1); }
    bool Empty() const {
        return run <= 0 || dims[0].extent <= 0 || dims[1].extent <= 0 || dims[2].extent <= 0 ||
               (masked && !(mask[0] | mask[1]));
    }
    template <typename T>
    T* As() const {
        return reinterpret_cast<T*>(data);
    }
};

// Calls visit(offset from view.data, bytes) for each stretch of the view, in order.
template <typename Visit>
void ForEachRun(const View& view, Visit visit) {
    const int64_t lanes = view.run / view.element;
    for (int64_t k = 0; k < view.dims[2].extent; ++k) {
        for (int64_t j = 0; j < view.dims[1].extent; ++j) {
            int64_t at = k * view.dims[2].stride + j * view.dims[1].stride;
            for (int64_t i = 0; i < view.dims[0].extent; ++i, at += view.dims[0].stride) {
                if (!view.masked) {
                    visit(at, view.run);
                    continue;
                }
                for (int64_t from = 0, to = 0; from < lanes; from = ++to) {
                    while (to < lanes && view.Selects(i * lanes + to)) ++to;
                    if (to > from) visit(at + from * view.element, (to - from) * view.element);
                }
            }
        }
    }
}

// The start of one of the running core's buffers. Each has room for kBufferWindow bytes, so that
// a kernel that exceeds the real capacity can go on.
constexpr int64_t kBufferWindow = 1 << 20;
ASCSIM_API uint8_t* BufferBase(Memory memory);

// The view of a raw pointer. An address below kBufferWindow is an offset into `ifOffset`.
ASCSIM_API View ViewOf(const volatile void* pointer, Memory ifOffset = Memory::kGM);
// The same place in the buffers of the block's cube core, or of one of its vector cores.
ASCSIM_API View OnCubeCore(View view);
ASCSIM_API View OnVectorCore(View view, int subBlock);

}  // namespace ascsim
