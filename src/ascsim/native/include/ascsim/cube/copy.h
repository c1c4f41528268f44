// Copies into L1 and the cube's small buffers, and copies that change between ND and NZ.
// Fields are wider than the vendor's, so that a value that would not fit is reported.
#pragma once

#include "ascsim/core/transfer.h"
#include "ascsim/cube/operand.h"

namespace AscendC {

// Strides are in elements, except dstNzC0Stride and dstNzNStride, which are in blocks of 32 bytes.
struct Nd2NzParams {
    Nd2NzParams() {}
    Nd2NzParams(int64_t count, int64_t n, int64_t d, int64_t srcMatrix, int64_t srcD, int64_t dstC0,
                int64_t dstN, int64_t dstMatrix)
        : ndNum(count),
          nValue(n),
          dValue(d),
          srcNdMatrixStride(srcMatrix),
          srcDValue(srcD),
          dstNzC0Stride(dstC0),
          dstNzNStride(dstN),
          dstNzMatrixStride(dstMatrix) {}
    int64_t ndNum = 0, nValue = 0, dValue = 0, srcNdMatrixStride = 0, srcDValue = 0;
    int64_t dstNzC0Stride = 0, dstNzNStride = 0, dstNzMatrixStride = 0;
};

// The source has dValue rows of nValue elements.
struct Dn2NzParams {
    int64_t dnNum = 0, nValue = 0, dValue = 0, srcDnMatrixStride = 0, srcDValue = 0;
    int64_t dstNzC0Stride = 0, dstNzNStride = 0, dstNzMatrixStride = 0;

    Dn2NzParams() {}
    Dn2NzParams(int64_t count, int64_t n, int64_t d, int64_t srcMatrix, int64_t srcD, int64_t dstC0,
                int64_t dstN, int64_t dstMatrix)
        : dnNum(count),
          nValue(n),
          dValue(d),
          srcDnMatrixStride(srcMatrix),
          srcDValue(srcD),
          dstNzC0Stride(dstC0),
          dstNzNStride(dstN),
          dstNzMatrixStride(dstMatrix) {}
};

// srcNdMatrixStride counts 256 elements, srcNStride 16, and the others one.
struct Nz2NdParamsFull {
    Nz2NdParamsFull() {}
    Nz2NdParamsFull(int64_t count, int64_t n, int64_t d, int64_t srcMatrix, int64_t srcN,
                    int64_t dstD, int64_t dstMatrix)
        : ndNum(count),
          nValue(n),
          dValue(d),
          srcNdMatrixStride(srcMatrix),
          srcNStride(srcN),
          dstDStride(dstD),
          dstNdMatrixStride(dstMatrix) {}
    int64_t ndNum = 1, nValue = 0, dValue = 0, srcNdMatrixStride = 1, srcNStride = 0;
    int64_t dstDStride = 0, dstNdMatrixStride = 1;
};

}  // namespace AscendC

namespace ascsim::cube {

// From GM to L1 or UB, or from UB to L1.
ASCSIM_API void Nd2Nz(const Operand& dst, const Operand& src, const AscendC::Nd2NzParams& params,
                      bool smallC0 = false);
ASCSIM_API void Dn2Nz(const Operand& dst, const Operand& src, const AscendC::Dn2NzParams& params,
                      bool smallC0 = false);
ASCSIM_API void Nz2Nd(const Operand& dst, const Operand& src,
                      const AscendC::Nz2NdParamsFull& params);
// From UB to L1: the rows are laid out in GM as DataCopyPad would, then read as `params` says.
ASCSIM_API void Nd2NzPadded(const Operand& dst, const Operand& src, const Rows& rows,
                            const AscendC::Nd2NzParams& params);

// Whether a plain copy between these places is one of the functions below.
ASCSIM_API bool OwnsPath(const View& dst, const View& src);
// The instruction of a DataCopyPad from GM to L1.
ASCSIM_API const Opcode& PaddedPathToL1();
// `dst` and `src` have their shapes already.
ASCSIM_API void CopyShaped(const View& dst, const View& src, DType dtype);
// The units of `blocks` depend on the path and on the architecture.
ASCSIM_API void CopyBursts(const View& dst, const View& src, DType dtype, const Rows& blocks);
// From L1 to the bias table, widening 16-bit floats.
ASCSIM_API void CopyBias(const Operand& dst, const Operand& src, const Rows& blocks);
ASCSIM_API void CopyL1ToUb(const View& dst, const View& src, DType dtype, const Rows& blocks,
                           int subBlock);

}  // namespace ascsim::cube
