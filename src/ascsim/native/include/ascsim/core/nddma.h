// The NDDMA engine, which both the C++ and the C API drive.
#pragma once

#include "ascsim/core/instruction.h"

namespace ascsim {

constexpr int kNdLoops = 5;

// In elements.
struct NdLoop {
    int64_t size = 1, srcStride = 0, dstStride = 0, left = 0, right = 0;
    int64_t Extent() const { return left + size + right; }
};

struct NdCopy {
    NdLoop loops[kNdLoops];  // innermost first
    DType dtype = DType::kNone;
    bool nearest = false;
    uint64_t value = 0;  // the bits of the constant padding
};

ASCSIM_API void CopyNd(const View& dst, const View& src, const NdCopy& copy);
ASCSIM_API void InvalidateNdCache();

// The C API keeps the strides, the padding of loops 1 to 4 and the constant in registers.
ASCSIM_API void SetNdStride(int loop, int64_t dstStride, int64_t srcStride);
ASCSIM_API void SetNdPadCounts(uint64_t counts);
ASCSIM_API void SetNdPadValue(DType dtype, uint64_t bits);
ASCSIM_API void CopyNdWithRegisters(const View& dst, View src, NdCopy copy, int64_t l2Mode);

}  // namespace ascsim
