// Element-wise APIs whose overloads fit no form of the table in isa/families/elementwise.py.
#pragma once

#include "ascsim/api/elementwise.h"
#include "ascsim/core/vector.h"

namespace AscendC {

template <typename T>
void Abs(const LocalTensor<T>& dst, const LocalTensor<ascsim::Complex<T>>& src, int64_t count,
         ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::Map(ascsim::op::Abs, ascsim::Counted<true>(count), ascsim::element::AbsOf<T>(), dst,
                src);
}

template <typename T, typename U>
void ShiftLeft(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1,
               int64_t count, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::Map(ascsim::op::ShiftLeftByTensor, ascsim::Counted<true>(count),
                ascsim::element::ShiftLeftOf<T>(), dst, src0, src1);
}

template <typename T, typename U>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1,
                int64_t count, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::Map(ascsim::op::ShiftRightByTensor, ascsim::Counted<true>(count),
                ascsim::element::ShiftRightOf<T>(), dst, src0, src1);
}

template <typename T, bool isSetMask = true>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                ascsim::ElementOf<T> scalarValue, ascsim::MaskArgument mask, int64_t repeatTime,
                const UnaryRepeatParams& repeatParams, bool roundEn, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::CheckShift(scalarValue);
    const bool rounds = ascsim::Within(ascsim::limit::ShiftRoundEn, roundEn) && roundEn &&
                        std::is_signed_v<ascsim::ElementOf<T>> && scalarValue > 0;
    const auto shift = [rounds](auto a, auto b) {
        using ascsim::element::ShiftedRight;
        return ShiftedRight(a, b) + (ShiftedRight(a, b - 1) & rounds);
    };
    ascsim::Map(ascsim::op::ShiftRight, ascsim::Repeated<isSetMask>(mask, repeatTime, repeatParams),
                shift, dst, src, scalarValue);
}

// The low and the high half of each product.
template <typename T>
void Mull(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
          const LocalTensor<T>& src1, int64_t count, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::MultiplyLong(ascsim::OperandOf(dst0), ascsim::OperandOf(dst1), ascsim::OperandOf(src0),
                         ascsim::OperandOf(src1), count);
}

template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, ascsim::ElementOf<T> firstValue, int64_t count,
                    ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::FillIndices(ascsim::Counted<true>(count), ascsim::OperandOf(dst),
                        ascsim::OperandOf(firstValue));
}

template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, ascsim::ElementOf<T> firstValue,
                    ascsim::MaskArgument mask, int64_t repeatTime, int32_t dstBlkStride,
                    int32_t dstRepStride, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    const UnaryRepeatParams params(dstBlkStride, 0, dstRepStride, 0);
    ascsim::FillIndices(ascsim::Repeated<true>(mask, repeatTime, params), ascsim::OperandOf(dst),
                        ascsim::OperandOf(firstValue));
}

}  // namespace AscendC
