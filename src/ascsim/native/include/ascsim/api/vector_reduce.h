// Reductions of pairs, blocks, repeats and whole tensors, by their present and former names.
#pragma once

#include "ascsim/api/vector_map.h"
#include "ascsim/core/vector.h"
#include "ascsim/generated/selection.h"

namespace AscendC {

enum class ReduceType { SUM, MAX, MIN };
enum class ReduceOrder { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

}  // namespace AscendC

namespace ascsim {

inline Shape Reducing(bool setsMask, MaskArgument mask, int64_t repeats, int64_t dstRepStride,
                      int64_t srcBlkStride, int64_t srcRepStride) {
    return {setsMask,
            false,
            mask,
            repeats,
            {{1, Fitted(limit::ReduceDstRepStride, dstRepStride)},
             {Fitted(limit::ReduceSrcBlkStride, srcBlkStride),
              Fitted(limit::ReduceSrcRepStride, srcRepStride)}}};
}

constexpr Reduction ReductionOf(AscendC::ReduceType type, Reduction::Group group,
                                AscendC::ReduceOrder order) {
    return {static_cast<Reduction::Kind>(type), group, static_cast<Reduction::Order>(order)};
}

}  // namespace ascsim

namespace AscendC {

// The parameters after the tensors come in either order, and end with the strides.
#define ASCSIM_MASK_FIRST ascsim::MaskArgument mask, int64_t repeatTime
#define ASCSIM_MASK_LAST int64_t repeatTime, ascsim::MaskArgument mask
#define ASCSIM_REDUCE(Name, type, group, U, ...)                                                 \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, __VA_ARGS__,                 \
              int64_t dstRepStride, int64_t srcBlkStride, int64_t srcRepStride,                  \
              ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, ascsim::Site site = {}) {      \
        const ascsim::Call call(site);                                                           \
        ascsim::ReduceGroups(ascsim::Reducing(isSetMask, mask, repeatTime, dstRepStride,         \
                                              srcBlkStride, srcRepStride),                       \
                             ascsim::OperandOf(dst), ascsim::OperandOf(src),                     \
                             ascsim::ReductionOf(type, ascsim::Reduction::Group::group, order)); \
    }
#define ASCSIM_REDUCE_ANY(Name, group)                                              \
    template <ReduceType reduceType, typename T, typename U, bool isSetMask = true> \
    ASCSIM_REDUCE(Name, reduceType, group, U, ASCSIM_MASK_FIRST)
#define ASCSIM_REDUCE_ONE(Name, type, group, parameters)     \
    template <typename T, bool isSetMask = true, typename U> \
    ASCSIM_REDUCE(Name, ReduceType::type, group, U, parameters)

ASCSIM_REDUCE_ANY(ReduceRepeat, kRepeat)
ASCSIM_REDUCE_ANY(ReduceDataBlock, kBlock)
ASCSIM_REDUCE_ANY(ReducePairElem, kPair)
ASCSIM_REDUCE_ONE(WholeReduceSum, SUM, kRepeat, ASCSIM_MASK_FIRST)
ASCSIM_REDUCE_ONE(WholeReduceMax, MAX, kRepeat, ASCSIM_MASK_FIRST)
ASCSIM_REDUCE_ONE(WholeReduceMin, MIN, kRepeat, ASCSIM_MASK_FIRST)
ASCSIM_REDUCE_ONE(BlockReduceSum, SUM, kBlock, ASCSIM_MASK_LAST)
ASCSIM_REDUCE_ONE(BlockReduceMax, MAX, kBlock, ASCSIM_MASK_LAST)
ASCSIM_REDUCE_ONE(BlockReduceMin, MIN, kBlock, ASCSIM_MASK_LAST)
ASCSIM_REDUCE_ONE(PairReduceSum, SUM, kPair, ASCSIM_MASK_LAST)

#undef ASCSIM_REDUCE_ONE
#undef ASCSIM_REDUCE_ANY
#undef ASCSIM_REDUCE
#undef ASCSIM_MASK_LAST
#undef ASCSIM_MASK_FIRST

template <typename T, bool isSetMask = true, typename U>
void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<U>& src, int64_t repeatTime,
                     int64_t mask, int64_t /* dstBlkStride */, int64_t srcBlkStride,
                     int64_t dstRepStride, int64_t srcRepStride, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    WholeReduceSum<T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, srcBlkStride,
                                 srcRepStride);
}

template <typename T, bool isSetMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
               const LocalTensor<T>& sharedTmpBuffer, int64_t count, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::ReduceWhole(ascsim::Counted<isSetMask>(count), ascsim::OperandOf(dst),
                        ascsim::OperandOf(src), sharedTmpBuffer.View(),
                        {ascsim::Reduction::Kind::kSum});
}

template <typename T>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
               const LocalTensor<T>& sharedTmpBuffer, ascsim::MaskArgument mask, int64_t repeatTime,
               int64_t srcRepStride, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::ReduceWhole(ascsim::Reducing(true, mask, repeatTime, 1, 1, srcRepStride),
                        ascsim::OperandOf(dst), ascsim::OperandOf(src), sharedTmpBuffer.View(),
                        {ascsim::Reduction::Kind::kSum});
}

#define ASCSIM_EXTREME(Name, type, shape, ...)                                                \
    template <typename T>                                                                     \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                           \
              const LocalTensor<T>& sharedTmpBuffer, __VA_ARGS__, bool calIndex = false,      \
              ascsim::Site site = {}) {                                                       \
        const ascsim::Call call(site);                                                        \
        const auto order =                                                                    \
            calIndex ? ReduceOrder::ORDER_VALUE_INDEX : ReduceOrder::ORDER_ONLY_VALUE;        \
        ascsim::ReduceWhole(                                                                  \
            shape, ascsim::OperandOf(dst), ascsim::OperandOf(src), sharedTmpBuffer.View(),    \
            ascsim::ReductionOf(ReduceType::type, ascsim::Reduction::Group::kRepeat, order)); \
    }
#define ASCSIM_EXTREMES(Name, type)                                                          \
    ASCSIM_EXTREME(Name, type, ascsim::Counted<true>(count), int64_t count)                  \
    ASCSIM_EXTREME(Name, type, ascsim::Reducing(true, mask, repeatTime, 1, 1, srcRepStride), \
                   ascsim::MaskArgument mask, int64_t repeatTime, int64_t srcRepStride)
ASCSIM_EXTREMES(ReduceMax, MAX)
ASCSIM_EXTREMES(ReduceMin, MIN)
#undef ASCSIM_EXTREMES
#undef ASCSIM_EXTREME

template <typename T>
T GetReduceRepeatSumSpr(ascsim::Site site = {}) {
    const ascsim::Call call(site);
    return ascsim::BitCast<T>(static_cast<ascsim::UnsignedLike<T>>(ascsim::ReadReduction(false)));
}

template <typename T>
T GetAccVal(ascsim::Site site = {}) {
    const ascsim::Call call(site);
    return GetReduceRepeatSumSpr<T>();
}

// The index is an integer in the bits of a T.
template <typename T>
void GetReduceRepeatMaxMinSpr(T& maxMinValue, T& maxMinIndex, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    const uint64_t bits = ascsim::ReadReduction(true);
    maxMinValue = ascsim::BitCast<T>(static_cast<ascsim::UnsignedLike<T>>(bits));
    maxMinIndex = ascsim::BitCast<T>(static_cast<ascsim::UnsignedLike<T>>(bits >> 32));
}

template <typename T>
void GetReduceMaxMinCount(T& maxMinValue, T& maxMinIndex, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    GetReduceRepeatMaxMinSpr(maxMinValue, maxMinIndex);
}

}  // namespace AscendC
