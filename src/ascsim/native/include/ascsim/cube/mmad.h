// The matrix product.
#pragma once

#include "ascsim/cube/operand.h"

namespace AscendC {

struct MmadParams {
    MmadParams() {}
    MmadParams(int64_t mIn, int64_t nIn, int64_t kIn, uint8_t flag, bool fromBias, bool fromZero)
        : m(mIn),
          n(nIn),
          k(kIn),
          unitFlag(flag),
          cmatrixSource(fromBias),
          cmatrixInitVal(fromZero) {}
    MmadParams(int64_t mIn, int64_t nIn, int64_t kIn, bool accumulate, int32_t offset, bool sparse,
               bool winogradA, bool winogradB)
        : m(mIn),
          n(nIn),
          k(kIn),
          isBias(accumulate),
          fmOffset(offset),
          enSsparse(sparse),
          enWinogradA(winogradA),
          enWinogradB(winogradB) {}

    int64_t m = 0, n = 0, k = 0;  // wide, so that a value that would not fit is reported
    uint8_t unitFlag = 0;
    bool cmatrixSource = false, cmatrixInitVal = true, isBias = false;
    bool kDirectionAlign = false, disableGemv = false;
    // For older chips only.
    int32_t fmOffset = 0;
    bool enSsparse = false, enWinogradA = false, enWinogradB = false;
};

}  // namespace AscendC

namespace ascsim::cube {

enum class Product { kDense, kSparse, kScaled };

// With no `bias`, cmatrixSource reads the start of the bias table.
ASCSIM_API void Multiply(Product kind, const Operand& c, const Operand& a, const Operand& b,
                         const Operand* bias, const AscendC::MmadParams& params);
ASCSIM_API void SetHf32(bool enabled);
ASCSIM_API void SetHf32Ties(bool toEven);

}  // namespace ascsim::cube
