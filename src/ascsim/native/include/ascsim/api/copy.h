// DataCopy and DataCopyPad, without a change of layout.
#pragma once

#include "ascsim/api/tensor.h"
#include "ascsim/core/transfer.h"

namespace AscendC {

// In blocks of 32 bytes for DataCopy. DataCopyPad reads it as it does DataCopyExtParams.
struct DataCopyParams {
    DataCopyParams() {}
    DataCopyParams(uint16_t count, uint16_t len, uint16_t srcGapIn, uint16_t dstGapIn)
        : blockCount(count), blockLen(len), srcGap(srcGapIn), dstGap(dstGapIn) {}
    uint16_t blockCount = 1, blockLen = 0;
    union {
        uint16_t srcGap = 0, srcStride;
    };
    union {
        uint16_t dstGap = 0, dstStride;
    };
};

// blockLen is in bytes. A stride is the gap between blocks: bytes in GM, 32-byte blocks in UB.
struct DataCopyExtParams {
    using Stride = std::conditional_t<__NPU_ARCH__ == 3510, int64_t, uint32_t>;
    DataCopyExtParams() {}
    DataCopyExtParams(uint16_t count, uint32_t len, Stride srcGap, Stride dstGap, uint32_t reserved)
        : blockCount(count), blockLen(len), srcStride(srcGap), dstStride(dstGap), rsv(reserved) {}
    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    Stride srcStride = 0, dstStride = 0;
    uint32_t rsv = 0;
};

template <typename T>
struct DataCopyPadExtParams {
    DataCopyPadExtParams() {}
    DataCopyPadExtParams(bool pad, uint8_t left, uint8_t right, T value)
        : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value) {}
    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;  // elements
    T paddingValue{};
};
using DataCopyPadParams = DataCopyPadExtParams<uint64_t>;

}  // namespace AscendC

namespace ascsim {

template <typename Params>
Rows RowsOf(const Params& params) {
    return {params.blockCount, params.blockLen, params.srcStride, params.dstStride};
}

template <typename T>
uint64_t BitsOf(const T& value) {
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return bits;
}

}  // namespace ascsim

namespace AscendC {

#define ASCSIM_DATA_COPY(Dst, Src)                                                                \
    template <typename T>                                                                         \
    void DataCopy(const Dst<T>& dst, const Src<T>& src, uint32_t count, ascsim::Site site = {}) { \
        const ascsim::Call call(site);                                                            \
        ascsim::CopyCount(dst.View(ascsim::Mode::kWRITE), src.View(), ascsim::kDType<T>,          \
                          ascsim::BytesOf<T>(count));                                             \
    }                                                                                             \
    template <typename T>                                                                         \
    void DataCopy(const Dst<T>& dst, const Src<T>& src, const DataCopyParams& repeatParams,       \
                  ascsim::Site site = {}) {                                                       \
        const ascsim::Call call(site);                                                            \
        ascsim::CopyBlocks(dst.View(ascsim::Mode::kWRITE), src.View(), ascsim::kDType<T>,         \
                           ascsim::RowsOf(repeatParams));                                         \
    }
ASCSIM_DATA_COPY(LocalTensor, GlobalTensor)
ASCSIM_DATA_COPY(GlobalTensor, LocalTensor)
ASCSIM_DATA_COPY(LocalTensor, LocalTensor)
#undef ASCSIM_DATA_COPY

template <typename T, typename Params = DataCopyExtParams, typename Value = T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                 const Params& dataCopyParams, const DataCopyPadExtParams<Value>& padParams,
                 ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::CopyInPadded(dst.View(), src.View(), ascsim::kDType<T>, ascsim::RowsOf(dataCopyParams),
                         {padParams.isPad, padParams.leftPadding, padParams.rightPadding,
                          ascsim::BitsOf(padParams.paddingValue)});
}

template <typename T, typename Params = DataCopyExtParams>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                 const Params& dataCopyParams, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::CopyOutExactly(dst.View(ascsim::Mode::kWRITE), src.View(), ascsim::kDType<T>,
                           ascsim::RowsOf(dataCopyParams));
}

}  // namespace AscendC
