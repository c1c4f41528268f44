// The vector instructions that the runtime executes, beside the element-wise ones.
#pragma once

#include "ascsim/core/lanes.h"

namespace ascsim {

struct DeqScale {
    static constexpr Lifetime kLifetime = Lifetime::kRegister;
    enum class Form : uint8_t { kUnset, kHalf, kScalar, kTable } form = Form::kUnset;
    uint64_t bits = 0;
    View table = {};
};
ASCSIM_API uint64_t DeqParameters(float scale, int64_t offset, bool isSigned);

ASCSIM_API void CastElements(const Shape& shape, Operand dst, Operand src, int mode,
                             bool truncates = false);
ASCSIM_API void CastDequantised(const Shape& shape, Operand dst, Operand src, bool perLane,
                                bool highHalf);
ASCSIM_API void AddAndDequantise(const Shape& shape, Operand dst, Operand src0, Operand src1);
ASCSIM_API void FillIndices(const Shape& shape, Operand dst, Operand firstValue);
ASCSIM_API void MultiplyLong(Operand low, Operand high, Operand src0, Operand src1, int64_t count);

}  // namespace ascsim
