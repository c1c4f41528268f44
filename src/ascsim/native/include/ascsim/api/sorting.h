// The high-level sort, which is built from Sort32, MrgSort and GatherMask.
#pragma once

#include "ascsim/api/vector_select.h"
#include "ascsim/api/vector_sort.h"
#include "ascsim/core/sync.h"

namespace AscendC {

// Both are in elements of T, of which an entry of 8 bytes has several.
template <typename T>
constexpr uint32_t GetSortLen(uint32_t elemCount) {
    return elemCount * (8 / sizeof(T));
}
template <typename T>
constexpr uint32_t GetSortOffset(uint32_t elemOffset) {
    return GetSortLen<T>(elemOffset);
}

// These architectures sort scores as they are.
template <typename T>
void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>& /* tmp */,
            int64_t /* repeatTime */, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    concat = src;
}

template <typename T, bool isExhaustedSuspension = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& sortList,
             const uint16_t elementCountList[4], uint32_t sortedNum[4], int32_t validBit,
             int32_t repeatTime, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    MrgSort(dst, sortList, {elementCountList, isExhaustedSuspension, validBit, repeatTime});
    if (!isExhaustedSuspension) return;
    const uint64_t counts = ascsim::ReadMergeCounts();
    for (int list = 0; list < MRG_SORT_ELEMENT_LEN; ++list)
        sortedNum[list] = counts >> 16 * list & 0xffff;
}

template <typename T, bool isFullSort>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& concat,
          const LocalTensor<uint32_t>& index, const LocalTensor<T>& tmp, int64_t repeatTime,
          ascsim::Site site = {}) {
    const ascsim::Call call(site);
    const int32_t total = 32 * ascsim::Fitted(ascsim::limit::RepeatTime, repeatTime);
    // Each level of merging changes buffer, and the last must end in `dst`.
    int levels = 0;
    while (isFullSort && 32 << 2 * levels < total) ++levels;
    const LocalTensor<T> buffers[] = {dst, tmp};
    Sort32(buffers[levels % 2], concat, index, total / 32);
    for (int32_t run = 32; levels > 0; run *= 4) {
        const LocalTensor<T> from = buffers[levels % 2], to = buffers[--levels % 2];
        const int32_t groups = total / (4 * run), done = groups * 4 * run;
        const auto merge = [&](int32_t start, int32_t repeats) {
            const auto at = [&](int list) { return from[GetSortOffset<T>(start + list * run)]; };
            MrgSort4Info info;
            for (int32_t list = 0, left = total - start; list < 4 && left > 0; ++list, left -= run)
                info.elementLengths[list] = left < run ? left : run;
            info.validBit = 15, info.repeatTimes = repeats;
            MrgSort(to[GetSortOffset<T>(start)], {at(0), at(1), at(2), at(3)}, info);
        };
        ascsim::Barrier(ascsim::Pipe::kV);
        merge(0, groups), merge(done, 1);
    }
}

// A repeat is 32 entries.
template <typename T>
void Extract(const LocalTensor<T>& dstValue, const LocalTensor<uint32_t>& dstIndex,
             const LocalTensor<T>& sorted, int64_t repeatTime, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    constexpr int kEven = 1, kOdd = 2, kFirstOfFour = 3;
    const GatherMaskParams params(1, ascsim::Fitted(ascsim::limit::RepeatTime, repeatTime), 8, 0);
    uint64_t kept;
    GatherMask(dstValue, sorted, sizeof(T) == 2 ? kFirstOfFour : kEven, false, 0, params, kept);
    GatherMask(dstIndex, sorted.template ReinterpretCast<uint32_t>(), kOdd, false, 0, params, kept);
}

}  // namespace AscendC
