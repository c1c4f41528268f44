// The forms of Mmad and LoadData whose parameters are packed into words, on dav-3510.
// They are kept unpacked here, behind the same setters and getters.
#pragma once

#include "ascsim/api/load_3d.h"
#include "ascsim/api/load_data.h"
#include "ascsim/api/mmad.h"

#define ASCSIM_FIELD(Name, field)                            \
    void Set##Name(decltype(field) value) { field = value; } \
    auto Get##Name() const { return field; }

namespace AscendC {

struct MmadBitModeParams : MmadParams {
    MmadBitModeParams(const MmadParams& params = {}) : MmadParams(params) {}
    ASCSIM_FIELD(M, m)
    ASCSIM_FIELD(K, k)
    ASCSIM_FIELD(N, n)
    ASCSIM_FIELD(UnitFlag, unitFlag)
    ASCSIM_FIELD(DisableGemv, disableGemv)
    ASCSIM_FIELD(CmatrixSource, cmatrixSource)
    ASCSIM_FIELD(CmatrixInitVal, cmatrixInitVal)
};

struct Load2DBitModeParam : LoadData2DParamsV2 {
    Load2DBitModeParam(const LoadData2DParamsV2& params = {}) : LoadData2DParamsV2(params) {}
    ASCSIM_FIELD(MStartPosition, mStartPosition)
    ASCSIM_FIELD(KStartPosition, kStartPosition)
    ASCSIM_FIELD(MStep, mStep)
    ASCSIM_FIELD(KStep, kStep)
    ASCSIM_FIELD(SrcStride, srcStride)
    ASCSIM_FIELD(DstStride, dstStride)
    ASCSIM_FIELD(IfTranspose, ifTranspose)
};

struct Load3DBitModeParam : ascsim::cube::Window {
    Load3DBitModeParam(const Window& params = {}) : Window(params) {}
    ASCSIM_FIELD(KExtension, kExtension)
    ASCSIM_FIELD(MExtension, mExtension)
    ASCSIM_FIELD(KStartPt, kStartPt)
    ASCSIM_FIELD(MStartPt, mStartPt)
    ASCSIM_FIELD(StrideW, strideW)
    ASCSIM_FIELD(StrideH, strideH)
    ASCSIM_FIELD(FilterW, filterW)
    ASCSIM_FIELD(FilterH, filterH)
    ASCSIM_FIELD(DilationFilterW, dilationFilterW)
    ASCSIM_FIELD(DilationFilterH, dilationFilterH)
    ASCSIM_FIELD(FilterSizeW, filterSizeW)
    ASCSIM_FIELD(FilterSizeH, filterSizeH)
    ASCSIM_FIELD(Transpose, enTranspose)
    ASCSIM_FIELD(FmatrixCtrl, fMatrixCtrl)
    ASCSIM_FIELD(ChannelSize, channelSize)
};

struct SetFMatrixBitModeParams {
    SetFMatrixBitModeParams() {}
    template <typename T>
    SetFMatrixBitModeParams(const LoadData3DParamsV2<T>& params)
        : l1H(params.l1H), l1W(params.l1W) {
        SetPadList(params.padList);
    }
    int64_t l1H = 0, l1W = 0;
    uint8_t padList[PAD_SIZE] = {};
    ASCSIM_FIELD(L1H, l1H)
    ASCSIM_FIELD(L1W, l1W)
    void SetPadList(const uint8_t pads[PAD_SIZE]) { __builtin_memcpy(padList, pads, PAD_SIZE); }
};

inline void SetFmatrix(const SetFMatrixBitModeParams& param, const FmatrixMode& fmatrixMode,
                       ascsim::Site site = {}) {
    SetFmatrix(param.l1H, param.l1W, param.padList, fmatrixMode, site);
}

template <TPosition Dst, TPosition Src, typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
              const Load2DBitModeParam& loadDataParams, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::cube::Load(ascsim::cube::Out(dst), ascsim::cube::In(src), loadDataParams);
}

template <TPosition Dst, TPosition Src, typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
              const Load3DBitModeParam& loadDataParams, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::cube::LoadColumns(ascsim::cube::Out(dst), ascsim::cube::In(src), loadDataParams);
}

}  // namespace AscendC

#undef ASCSIM_FIELD
