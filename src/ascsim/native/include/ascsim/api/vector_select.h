// Compare, Select and GatherMask.
#pragma once

#include "ascsim/api/vector_map.h"
#include "ascsim/core/vector.h"
#include "ascsim/generated/selection.h"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

}  // namespace AscendC

namespace ascsim {

// The element type of whichever of two sources is a tensor.
template <typename T, typename Other>
ElementOf<T> CommonElement(const AscendC::LocalTensor<T>&, const Other&, int);
template <typename Other, typename T>
ElementOf<T> CommonElement(const Other&, const AscendC::LocalTensor<T>&, long);

template <typename Left, typename Right>
void CompareWithScalar(const Shape& shape, const View& dst, const Left& src0, const Right& src1,
                       AscendC::CMPMODE mode, int scalarIndex) {
    Typed<decltype(CommonElement(src0, src1, 0))> left = src0, right = src1;
    ChooseScalar(left, right, scalarIndex);
    CompareElements(shape, &dst, left, right, static_cast<int>(mode));
}

inline void SelectBy(const Shape& shape, const Operand& dst, const View& bits, Operand src0,
                     Operand src1, AscendC::SELMODE mode, int scalarIndex) {
    if (mode == AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE || src0.role == Operand::Role::kScalar)
        ChooseScalar(src0, src1, scalarIndex);
    SelectElements(shape, dst, &bits, src0, &src1, static_cast<int>(mode));
}

}  // namespace ascsim

namespace AscendC {

template <typename T, typename U>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
             CMPMODE cmpMode, int64_t count, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    const ascsim::View bits = dst.View();
    ascsim::CompareElements(ascsim::Counted<true>(count), &bits, ascsim::OperandOf(src0),
                            ascsim::OperandOf(src1), static_cast<int>(cmpMode));
}

template <typename T, typename U, bool isSetMask = true>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
             CMPMODE cmpMode, ascsim::MaskArgument mask, int64_t repeatTime,
             const BinaryRepeatParams& repeatParams, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    const ascsim::View bits = dst.View();
    ascsim::CompareElements(ascsim::Repeated<isSetMask>(mask, repeatTime, repeatParams), &bits,
                            ascsim::OperandOf(src0), ascsim::OperandOf(src1),
                            static_cast<int>(cmpMode));
}

template <typename T, bool isSetMask = true>
void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode,
             ascsim::MaskArgument mask, const BinaryRepeatParams& repeatParams,
             ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::CompareElements(ascsim::Repeated<isSetMask>(mask, 1, repeatParams), nullptr,
                            ascsim::OperandOf(src0), ascsim::OperandOf(src1),
                            static_cast<int>(cmpMode));
}

// CompareScalar is the former name.
#define ASCSIM_COMPARES(Name)                                                                    \
    template <typename = BinaryDefaultType, typename = BinaryDefaultType, bool isSetMask = true, \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename U, typename Left,     \
              typename Right>                                                                    \
    void Name(const LocalTensor<U>& dst, const Left& src0, const Right& src1, CMPMODE cmpMode,   \
              int64_t count, ascsim::Site site = {}) {                                           \
        const ascsim::Call call(site);                                                           \
        ascsim::CompareWithScalar(ascsim::Counted<true>(count), dst.View(), src0, src1, cmpMode, \
                                  config.scalarTensorIndex);                                     \
    }                                                                                            \
    template <typename = BinaryDefaultType, typename = BinaryDefaultType, bool isSetMask = true, \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename U, typename Left,     \
              typename Right>                                                                    \
    void Name(const LocalTensor<U>& dst, const Left& src0, const Right& src1, CMPMODE cmpMode,   \
              ascsim::MaskArgument mask, int64_t repeatTime, const UnaryRepeatParams& params,    \
              ascsim::Site site = {}) {                                                          \
        const ascsim::Call call(site);                                                           \
        ascsim::CompareWithScalar(ascsim::Repeated<isSetMask>(mask, repeatTime, params),         \
                                  dst.View(), src0, src1, cmpMode, config.scalarTensorIndex);    \
    }
ASCSIM_COMPARES(Compares)
ASCSIM_COMPARES(CompareScalar)
#undef ASCSIM_COMPARES

template <typename T>
void GetCmpMask(const LocalTensor<T>& dst, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::MoveCmpMask(ascsim::OperandOf(dst), false);
}

template <typename T>
void SetCmpMask(const LocalTensor<T>& src, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::MoveCmpMask(ascsim::OperandOf(src), true);
}

template <typename = BinaryDefaultType, typename = BinaryDefaultType,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask,
            ascsim::TensorOrScalar<T> src0, ascsim::TensorOrScalar<T> src1, SELMODE selMode,
            int64_t count, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::SelectBy(ascsim::Counted<true>(count), ascsim::OperandOf(dst), selMask.View(), src0,
                     src1, selMode, config.scalarTensorIndex);
}

template <typename = BinaryDefaultType, typename = BinaryDefaultType, bool isSetMask = true,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask,
            ascsim::TensorOrScalar<T> src0, ascsim::TensorOrScalar<T> src1, SELMODE selMode,
            ascsim::MaskArgument mask, int64_t repeatTime, const BinaryRepeatParams& repeatParams,
            ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::SelectBy(ascsim::Repeated<isSetMask>(mask, repeatTime, repeatParams),
                     ascsim::OperandOf(dst), selMask.View(), src0, src1, selMode,
                     config.scalarTensorIndex);
}

// The scalar is what SetCmpMask loaded.
template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
            int64_t repeatTime, const BinaryRepeatParams& repeatParams, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    const ascsim::View bits = selMask.View();
    ascsim::SelectElements(ascsim::Repeated<false>(0, repeatTime, repeatParams),
                           ascsim::OperandOf(dst), &bits, ascsim::OperandOf(src0), nullptr,
                           static_cast<int>(SELMODE::VSEL_TENSOR_SCALAR_MODE));
}

// The register holds the bits, or in mode 2 their address.
template <typename T, SELMODE selMode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            int64_t repeatTime, const BinaryRepeatParams& repeatParams, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    const ascsim::Operand other = ascsim::OperandOf(src1);
    ascsim::SelectElements(ascsim::Repeated<false>(0, repeatTime, repeatParams),
                           ascsim::OperandOf(dst), nullptr, ascsim::OperandOf(src0), &other,
                           static_cast<int>(selMode));
}

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;

struct GatherMaskParams {
    constexpr GatherMaskParams() {}
    constexpr GatherMaskParams(int32_t src0Block, int32_t repeats, int32_t src0Repeat,
                               int32_t src1Repeat)
        : src0BlockStride(src0Block),
          repeatTimes(repeats),
          src0RepeatStride(src0Repeat),
          src1RepeatStride(src1Repeat) {}
    int32_t src0BlockStride = 1, repeatTimes = 0, src0RepeatStride = 8, src1RepeatStride = 8;

    ascsim::Compaction Shape(bool counts, uint32_t mask) const {
        using namespace ascsim;
        return {counts ? int64_t{mask} : -1,
                Fitted(limit::GatherMaskRepeatTimes, repeatTimes),
                {Fitted(limit::GatherMaskBlockStride, src0BlockStride),
                 Fitted(limit::GatherMaskSrc0Stride, src0RepeatStride)},
                Fitted(limit::GatherMaskSrc1Stride, src1RepeatStride)};
    }
};

template <typename T, typename U, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                const LocalTensor<U>& src1Pattern, bool reduceMode, uint32_t mask,
                const GatherMaskParams& params, uint64_t& rsvdCnt, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    const ascsim::View bits = src1Pattern.View();
    rsvdCnt = ascsim::Compact(ascsim::OperandOf(dst), ascsim::OperandOf(src0), &bits, 0,
                              params.Shape(reduceMode, mask));
}

template <typename T, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, int64_t src1Pattern,
                bool reduceMode, uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt,
                ascsim::Site site = {}) {
    const ascsim::Call call(site);
    rsvdCnt = ascsim::Compact(ascsim::OperandOf(dst), ascsim::OperandOf(src0), nullptr, src1Pattern,
                              params.Shape(reduceMode, mask));
}

}  // namespace AscendC
