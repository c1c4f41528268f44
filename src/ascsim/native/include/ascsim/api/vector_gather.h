// Vector APIs that move elements by offsets or in a fixed pattern.
#pragma once

#include "ascsim/api/vector_map.h"
#include "ascsim/core/vector.h"
#include "ascsim/generated/rearrangement.h"

namespace AscendC {

struct BrcbRepeatParams {
    constexpr BrcbRepeatParams() {}
    constexpr BrcbRepeatParams(int32_t dstBlk, int32_t dstRep)
        : dstBlkStride(dstBlk), dstRepStride(dstRep) {}
    int32_t dstBlkStride = 1, dstRepStride = 8;
    // The device ignores the rest.
    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint8_t src0BlkStride = 1, src1BlkStride = 1, src0RepStride = 8, src1RepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false;

    ascsim::Shape::Strides Strides() const {
        return {ascsim::Fitted(ascsim::limit::UnaryDstBlkStride, dstBlkStride),
                ascsim::Fitted(ascsim::limit::WideDstRepStride, dstRepStride)};
    }
};

struct GatherRepeatParams : BrcbRepeatParams {
    using BrcbRepeatParams::BrcbRepeatParams;
};

template <typename T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTime,
          const BrcbRepeatParams& repeatParams, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::BroadcastToBlocks(ascsim::OperandOf(dst), src.View(),
                              ascsim::Fitted(ascsim::limit::RepeatTime, repeatTime),
                              repeatParams.Strides());
}

template <typename T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src,
             const LocalTensor<uint32_t>& offset, int64_t repeatTime,
             const GatherRepeatParams& repeatParams, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::GatherBlocks(ascsim::OperandOf(dst), src.View(), offset.View(),
                         ascsim::Fitted(ascsim::limit::RepeatTime, repeatTime),
                         repeatParams.Strides());
}

template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
            const LocalTensor<uint32_t>& srcOffset, uint32_t srcBaseAddr, int64_t count,
            ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::MoveByOffsets(ascsim::Counted<true>(count), ascsim::OperandOf(dst), src.View(),
                          srcOffset.View(), srcBaseAddr, false);
}

template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
            const LocalTensor<uint32_t>& srcOffset, uint32_t srcBaseAddr, ascsim::MaskArgument mask,
            int64_t repeatTime, int64_t dstRepStride, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    const int64_t stride = ascsim::Fitted(ascsim::limit::WideDstRepStride, dstRepStride);
    ascsim::MoveByOffsets({true, false, mask, repeatTime, {{1, stride}}}, ascsim::OperandOf(dst),
                          src.View(), srcOffset.View(), srcBaseAddr, false);
}

template <typename T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src,
             const LocalTensor<uint32_t>& dstOffset, uint32_t dstBaseAddr, int64_t count,
             ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::MoveByOffsets(ascsim::Counted<true>(count), ascsim::OperandOf(src), dst.View(),
                          dstOffset.View(), dstBaseAddr, true);
}

template <typename T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src,
             const LocalTensor<uint32_t>& dstOffset, uint32_t dstBaseAddr,
             ascsim::MaskArgument mask, int64_t repeatTime, int64_t srcRepStride,
             ascsim::Site site = {}) {
    const ascsim::Call call(site);
    const int64_t stride = ascsim::Fitted(ascsim::limit::UnarySrcRepStride, srcRepStride);
    ascsim::MoveByOffsets({true, false, mask, repeatTime, {{1, stride}}}, ascsim::OperandOf(src),
                          dst.View(), dstOffset.View(), dstBaseAddr, true);
}

template <typename T>
void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                           const LocalTensor<uint32_t>& src0Offset, const LocalTensor<T>& src1,
                           ascsim::MaskArgument mask, int64_t hRepeat, bool repeatMode,
                           uint16_t dstBlkStride, int64_t vROffset, int64_t vRepeat,
                           const LocalTensor<uint8_t>& /* sharedTmpBuffer */,
                           ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::Interpolate(mask, ascsim::Typed<half>(dst), src0.View(), src0Offset.View(), src1.View(),
                        {hRepeat, vRepeat, dstBlkStride, vROffset, repeatMode});
}

template <typename T>
void Interleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                const LocalTensor<T>& src1, int64_t count, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    const ascsim::View second = src1.View();
    ascsim::Zip(ascsim::OperandOf(dst0), dst1.View(), src0.View(), &second, count, false);
}

template <typename T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1,
                  const LocalTensor<T>& src0, const LocalTensor<T>& src1, int64_t count,
                  ascsim::Site site = {}) {
    const ascsim::Call call(site);
    const ascsim::View second = src1.View();
    ascsim::Zip(ascsim::OperandOf(dst0), dst1.View(), src0.View(), &second, count, true);
}

template <typename T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src,
                  int64_t srcCount, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::Zip(ascsim::OperandOf(dst0), dst1.View(), src.View(), nullptr, srcCount, true);
}

}  // namespace AscendC
