// Cast, and the other vector APIs that convert.
#pragma once

#include "ascsim/api/vector_map.h"
#include "ascsim/core/vector.h"

namespace AscendC {

enum class RoundMode : uint8_t {
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD,
    CAST_HYBRID,
    UNKNOWN = 0xff  // in a CastTrait, for a conversion that is exact
};

template <typename T, typename U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode roundMode, int64_t count,
          ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::CastElements(ascsim::Counted<true>(count), ascsim::OperandOf(dst),
                         ascsim::OperandOf(src), static_cast<int>(roundMode));
}

template <typename T, typename U, bool isSetMask = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode roundMode,
          ascsim::MaskArgument mask, int64_t repeatTime, const UnaryRepeatParams& repeatParams,
          ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::CastElements(ascsim::Repeated<isSetMask>(mask, repeatTime, repeatParams),
                         ascsim::OperandOf(dst), ascsim::OperandOf(src),
                         static_cast<int>(roundMode));
}

template <typename T, RoundMode roundMode>
void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t count,
              ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::CastElements(ascsim::Counted<true>(count), ascsim::OperandOf(dst),
                         ascsim::OperandOf(src), static_cast<int>(roundMode), true);
}

constexpr uint32_t VDEQ_TENSOR_SIZE = 16;

struct VdeqInfo {
    VdeqInfo() {}
    VdeqInfo(const float* scales, const int16_t* offsets, const bool* signModes) {
        for (uint32_t i = 0; i < VDEQ_TENSOR_SIZE; ++i)
            vdeqScale[i] = scales[i], vdeqOffset[i] = offsets[i], vdeqSignMode[i] = signModes[i];
    }
    float vdeqScale[VDEQ_TENSOR_SIZE] = {};
    int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
    bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

inline void SetDeqScale(half scale, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::State<ascsim::DeqScale>() = {ascsim::DeqScale::Form::kHalf,
                                         ascsim::BitCast<uint16_t>(scale)};
}

inline void SetDeqScale(float scale, int64_t offset, bool signMode, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::State<ascsim::DeqScale>() = {ascsim::DeqScale::Form::kScalar,
                                         ascsim::DeqParameters(scale, offset, signMode)};
}

template <typename T>
void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& info, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    for (uint32_t i = 0; i < VDEQ_TENSOR_SIZE; ++i) {
        vdeq.SetValue(
            i, ascsim::DeqParameters(info.vdeqScale[i], info.vdeqOffset[i], info.vdeqSignMode[i]));
    }
    ascsim::State<ascsim::DeqScale>() = {ascsim::DeqScale::Form::kTable, 0, vdeq.View()};
}

// CastDeq is the former name.
#define ASCSIM_CAST_DEQUANT(Name)                                                              \
    template <typename T, typename U, bool isVecDeq = true, bool halfBlock = true>             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, int64_t count,             \
              ascsim::Site site = {}) {                                                        \
        const ascsim::Call call(site);                                                         \
        ascsim::CastDequantised(ascsim::Counted<true>(count), ascsim::OperandOf(dst),          \
                                ascsim::OperandOf(src), isVecDeq, halfBlock);                  \
    }                                                                                          \
    template <typename T, typename U, bool isSetMask = true, bool isVecDeq = true,             \
              bool halfBlock = true>                                                           \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascsim::MaskArgument mask, \
              int64_t repeatTime, const UnaryRepeatParams& params, ascsim::Site site = {}) {   \
        const ascsim::Call call(site);                                                         \
        ascsim::CastDequantised(ascsim::Repeated<isSetMask>(mask, repeatTime, params),         \
                                ascsim::OperandOf(dst), ascsim::OperandOf(src), isVecDeq,      \
                                halfBlock);                                                    \
    }
ASCSIM_CAST_DEQUANT(CastDequant)
ASCSIM_CAST_DEQUANT(CastDeq)
#undef ASCSIM_CAST_DEQUANT

template <typename T, typename U>
void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,
                int64_t count, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::AddAndDequantise(ascsim::Counted<true>(count), ascsim::Typed<half>(dst),
                             ascsim::Typed<int32_t>(src0), ascsim::Typed<int32_t>(src1));
}

template <bool isSetMask = true, typename T, typename U>
void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,
                ascsim::MaskArgument mask, int64_t repeatTime, const BinaryRepeatParams& params,
                ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::AddAndDequantise(ascsim::Repeated<isSetMask>(mask, repeatTime, params),
                             ascsim::Typed<half>(dst), ascsim::Typed<int32_t>(src0),
                             ascsim::Typed<int32_t>(src1));
}

template <typename T, typename U, bool isSetMask = true>
void AddDeqRelu(const LocalTensor<ascsim::Exactly<T>>& dst, const LocalTensor<U>& src0,
                const LocalTensor<U>& src1, ascsim::MaskArgument mask, int64_t repeatTime,
                const BinaryRepeatParams& params, ascsim::Site site = {}) {
    AddDeqRelu<isSetMask>(dst, src0, src1, mask, repeatTime, params, site);
}

// FusedMulsCast is the former name.
#define ASCSIM_MULS_CAST(Name)                                                                 \
    template <typename = BinaryDefaultType, typename = BinaryDefaultType,                      \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename T>                  \
    void Name(const LocalTensor<T>& dst, ascsim::Typed<float> src0, ascsim::Typed<float> src1, \
              int64_t count, ascsim::Site site = {}) {                                         \
        const ascsim::Call call(site);                                                         \
        ascsim::ChooseScalar(src0, src1, config.scalarTensorIndex);                            \
        ascsim::MapAs<float, ascsim::Rounding::kNearestAway>(                                  \
            ascsim::op::MulsCast, ascsim::Counted<true>(count),                                \
            [](float a, float b) { return a * b; }, dst, src0, src1);                          \
    }
ASCSIM_MULS_CAST(MulsCast)
ASCSIM_MULS_CAST(FusedMulsCast)
#undef ASCSIM_MULS_CAST

}  // namespace AscendC
