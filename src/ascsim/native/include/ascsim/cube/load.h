// Loads of whole fractals into L1, L0A and L0B.
// Fields are wider than the vendor's, so that a value that would not fit is reported.
#pragma once

#include "ascsim/cube/operand.h"

namespace AscendC {

// In fractals.
struct LoadData2DParams {
    LoadData2DParams() {}
    LoadData2DParams(int64_t start, int64_t repeat, int64_t stride, uint8_t sidIn, int64_t gap,
                     bool transpose, uint8_t mode)
        : startIndex(start),
          repeatTimes(repeat),
          srcStride(stride),
          dstGap(gap),
          sid(sidIn),
          addrMode(mode),
          ifTranspose(transpose) {}
    int64_t startIndex = 0, repeatTimes = 0, srcStride = 0, dstGap = 0;
    uint8_t sid = 0, addrMode = 0;
    bool ifTranspose = false;
};
using LoadData2dParams = LoadData2DParams;

// In fractals. The strides are between neighbours along K.
struct LoadData2DParamsV2 {
    LoadData2DParamsV2() {}
    LoadData2DParamsV2(int64_t mStart, int64_t kStart, int64_t m, int64_t k, int64_t src,
                       int64_t dst, bool transpose, uint8_t sidIn)
        : mStartPosition(mStart),
          kStartPosition(kStart),
          mStep(m),
          kStep(k),
          srcStride(src),
          dstStride(dst),
          ifTranspose(transpose),
          sid(sidIn) {}
    int64_t mStartPosition = 0, kStartPosition = 0, mStep = 0, kStep = 0;
    int64_t srcStride = 0, dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};

// In fractals of scales: 16 rows of two.
struct LoadData2DMxParams {
    LoadData2DMxParams() {}
    LoadData2DMxParams(int64_t xStart, int64_t yStart, int64_t x, int64_t y, int64_t src,
                       int64_t dst)
        : xStartPosition(xStart),
          yStartPosition(yStart),
          xStep(x),
          yStep(y),
          srcStride(src),
          dstStride(dst) {}
    int64_t xStartPosition = 0, yStartPosition = 0, xStep = 0, yStep = 0;
    int64_t srcStride = 0, dstStride = 0;
};

// startIndex and srcStride count the squares that are transposed, and the gaps fractals.
struct LoadData2dTransposeParams {
    LoadData2dTransposeParams() {}
    LoadData2dTransposeParams(int64_t start, int64_t repeat, int64_t stride, int64_t gap,
                              int64_t fracGap, uint8_t mode = 0)
        : startIndex(start),
          repeatTimes(repeat),
          srcStride(stride),
          dstGap(gap),
          dstFracGap(fracGap),
          addrMode(mode) {}
    int64_t startIndex = 0, repeatTimes = 0, srcStride = 0, dstGap = 0, dstFracGap = 0;
    uint8_t addrMode = 0;
};

// All in fractals.
struct LoadData2dTransposeParamsV2 {
    LoadData2dTransposeParamsV2() {}
    LoadData2dTransposeParamsV2(int64_t start, int64_t repeat, int64_t stride, int64_t gap,
                                int64_t dstFrac, int64_t srcFrac, uint8_t mode = 0)
        : startIndex(start),
          repeatTimes(repeat),
          srcStride(stride),
          dstGap(gap),
          dstFracGap(dstFrac),
          srcFracGap(srcFrac),
          addrMode(mode) {}
    int64_t startIndex = 0, repeatTimes = 0, srcStride = 0, dstGap = 0;
    int64_t dstFracGap = 0, srcFracGap = 0;
    uint8_t addrMode = 0;
};

struct LoadDataRepeatParam {
    LoadDataRepeatParam() {}
    LoadDataRepeatParam(int64_t stride, int64_t times, int64_t mode, int64_t dst = 0)
        : repeatStride(stride), repeatTime(times), repeatMode(mode), dstStride(dst) {}
    int64_t repeatStride = 0, repeatTime = 1, repeatMode = 0, dstStride = 0;
};
using LoadDataRepeatParamWithStride = LoadDataRepeatParam;

}  // namespace AscendC

namespace ascsim::cube {

ASCSIM_API void Load(const Operand& dst, const Operand& src, const AscendC::LoadData2DParams&);
ASCSIM_API void Load(const Operand& dst, const Operand& src, const AscendC::LoadData2DParamsV2&);
ASCSIM_API void LoadTransposed(const Operand& dst, const Operand& src,
                               const AscendC::LoadData2dTransposeParams&);
ASCSIM_API void LoadTransposed(const Operand& dst, const Operand& src,
                               const AscendC::LoadData2dTransposeParamsV2&);
// The MX scales of the matrix at `dst`, which have a buffer of their own.
ASCSIM_API void LoadScales(const Operand& dst, const View& scales,
                           const AscendC::LoadData2DMxParams&);
ASCSIM_API void LoadSparse(const Operand& dst, const Operand& src, const View& index,
                           const AscendC::LoadData2DParams&);
// Blocks are 32 bytes in L1, and fractals in L0A and L0B.
ASCSIM_API void FillBlocks(const Operand& dst, int64_t repeats, int64_t blocks, int64_t gap,
                           uint64_t value);

// Which part of the image-to-column matrix to load, and the filter that defines it.
struct Window {
    int64_t channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
    int64_t strideW = 1, strideH = 1, filterW = 1, filterH = 1;
    int64_t dilationFilterW = 1, dilationFilterH = 1;
    bool enTranspose = false, enSmallK = false;
    bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
};

// The registers that LoadColumns reads. `pads` are left, right, top and bottom.
ASCSIM_API void SetFeatureMap(int64_t height, int64_t width, const uint8_t pads[4], bool right);
ASCSIM_API void SetMapPadding(uint64_t value);
ASCSIM_API void SetMapRepeat(const AscendC::LoadDataRepeatParam& repeat);
ASCSIM_API void SetMapBoundary(int64_t bytes);
// Without `needsStride`, a dstStride of 0 packs the fractals.
ASCSIM_API void LoadColumns(const Operand& dst, const Operand& src, const Window& window,
                            bool needsStride = false);

}  // namespace ascsim::cube
