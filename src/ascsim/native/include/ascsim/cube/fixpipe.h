// Results leaving L0C.
#pragma once

#include "ascsim/core/state.h"
#include "ascsim/cube/operand.h"

// A leading V takes one scale per column.
enum QuantMode_t {
    NoQuant,
    F322F16,
    F322BF16,
    DEQF16,
    VDEQF16,
    QF322B8_PRE,
    VQF322B8_PRE,
    REQ8,
    VREQ8,
    QF322FP8_PRE,
    VQF322FP8_PRE,
    QF322HIF8_PRE,
    VQF322HIF8_PRE,
    QF322HIF8_PRE_HYBRID,
    VQF322HIF8_PRE_HYBRID,
    QS322BF16_PRE,
    VQS322BF16_PRE,
    QF322F16_PRE,
    VQF322F16_PRE,
    QF322BF16_PRE,
    VQF322BF16_PRE,
    QF322F32_PRE,
    VQF322F32_PRE,
};

namespace AscendC {
using ::QuantMode_t;
enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };
}  // namespace AscendC

namespace ascsim::cube {

// Source strides count rows of a fractal (64 bytes), and destination strides elements.
struct Drain {
    AscendC::CO2Layout layout = AscendC::CO2Layout::ROW_MAJOR;
    int64_t n = 0, m = 0, srcStride = 0, dstStride = 0;
    int64_t matrices = 1, srcMatrixStride = 0, dstMatrixStride = 0, srcRowStride = 1;
    QuantMode_t mode = NoQuant;
    uint64_t scale = 0;
    bool relu = false, channelSplit = false;
    int unitFlag = 0;
    int dual = 0;  // to UB: 1 halves the rows between the vector cores, and 2 the columns
    int subBlock = 0;
};

// What the DataCopy form reads from registers.
struct DrainRegisters {
    static constexpr Lifetime kLifetime = Lifetime::kRegister;
    int64_t matrices = 1, srcMatrixStride = 0, dstMatrixStride = 0;
    uint64_t scale = 0;
    View scales;  // in the Fixpipe buffer
};

// `scales` has one word per column, in L1. If it is null, the registers name them.
ASCSIM_API void Fixpipe(const Operand& dst, const Operand& src, const View* scales,
                        const Drain& drain);
ASCSIM_API void ClearUnitFlags();

}  // namespace ascsim::cube
