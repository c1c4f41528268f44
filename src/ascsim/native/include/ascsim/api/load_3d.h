// LoadData that expands a feature map, image to column, and the registers that it reads.
#pragma once

#include "ascsim/api/tensor.h"
#include "ascsim/cube/load.h"

namespace AscendC {

constexpr int32_t PAD_SIZE = 4;

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct IsResetLoad3dConfig {
    constexpr IsResetLoad3dConfig(bool fMatrix = true, bool padding = true)
        : isSetFMatrix(fMatrix), isSetPadding(padding) {}
    bool isSetFMatrix, isSetPadding;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG;

template <typename T>
struct LoadData3DParamsV2 : ascsim::cube::Window {
    LoadData3DParamsV2() {}
    LoadData3DParamsV2(const uint8_t pads[PAD_SIZE], int64_t height, int64_t width,
                       int64_t channels, int64_t k, int64_t m, int64_t kStart, int64_t mStart,
                       int64_t stepW, int64_t stepH, int64_t sizeW, int64_t sizeH,
                       int64_t dilationW, int64_t dilationH, bool transpose, bool smallK, T value,
                       bool largeW = false, bool largeH = false, bool right = false)
        : Window{channels, k,         m,         kStart,    mStart, stepW,  stepH,  sizeW,
                 sizeH,    dilationW, dilationH, transpose, smallK, largeW, largeH, right},
          padList{pads[0], pads[1], pads[2], pads[3]},
          l1H(height),
          l1W(width),
          padValue(value) {}
    uint8_t padList[PAD_SIZE] = {};
    int64_t l1H = 0, l1W = 0;
    T padValue{};
};

// The feature map and the padding come from the registers.
struct LoadData3DParamsV2Pro {
    LoadData3DParamsV2Pro() {}
    LoadData3DParamsV2Pro(int64_t channels, bool transpose, bool smallK, bool largeW, bool largeH,
                          bool right, uint64_t extents, uint64_t filter)
        : channelSize(channels),
          enTranspose(transpose),
          enSmallK(smallK),
          filterSizeW(largeW),
          filterSizeH(largeH),
          fMatrixCtrl(right),
          extConfig(extents),
          filterConfig(filter) {}
    int64_t channelSize = 0;
    bool enTranspose = false, enSmallK = false;
    bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
    uint64_t extConfig = 0, filterConfig = 0x10101010101;
};

inline void SetFmatrix(int64_t l1H, int64_t l1W, const uint8_t padList[PAD_SIZE],
                       const FmatrixMode& fmatrixMode, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::cube::SetFeatureMap(l1H, l1W, padList, fmatrixMode == FmatrixMode::FMATRIX_RIGHT);
}

template <typename T>
void SetLoadDataPaddingValue(const T padValue, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::cube::SetMapPadding(ascsim::cube::Pattern(padValue));
}

inline void SetLoadDataRepeat(const LoadDataRepeatParam& repeatParams, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::cube::SetMapRepeat(repeatParams);
}

inline void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& repeatParams,
                                        ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::cube::SetMapRepeat(repeatParams);
}

inline void SetLoadDataBoundary(uint32_t boundaryValue, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::cube::SetMapBoundary(boundaryValue);
}

#define ASCSIM_LOAD_3D(Name, needsStride)                                                     \
    template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, \
              typename U = typename LocalTensor<T>::PrimType>                                 \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                           \
              const LoadData3DParamsV2<U>& params, ascsim::Site site = {}) {                  \
        const ascsim::Call call(site);                                                        \
        if (config.isSetFMatrix)                                                              \
            ascsim::cube::SetFeatureMap(params.l1H, params.l1W, params.padList, false);       \
        if (config.isSetPadding) SetLoadDataPaddingValue(params.padValue);                    \
        ascsim::cube::LoadColumns(ascsim::cube::Out(dst), ascsim::cube::In(src), params,      \
                                  needsStride);                                               \
    }
ASCSIM_LOAD_3D(LoadData, false)
ASCSIM_LOAD_3D(LoadDataWithStride, true)
#undef ASCSIM_LOAD_3D

// A template parameter, so that a braced list of eight means LoadData2DParamsV2.
template <typename T, typename Params,
          std::enable_if_t<std::is_same_v<Params, LoadData3DParamsV2Pro>, bool> = true>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& params,
              ascsim::Site site = {}) {
    const ascsim::Call call(site);
    const auto extent = [&](int i) -> int64_t { return params.extConfig >> 16 * i & 0xffff; };
    const auto filter = [&](int i) -> int64_t { return params.filterConfig >> 8 * i & 0xff; };
    ascsim::cube::LoadColumns(
        ascsim::cube::Out(dst), ascsim::cube::In(src),
        {params.channelSize, extent(0), extent(1), extent(2), extent(3), filter(0), filter(1),
         filter(2), filter(3), filter(4), filter(5), params.enTranspose, params.enSmallK,
         params.filterSizeW, params.filterSizeH, params.fMatrixCtrl});
}

}  // namespace AscendC
