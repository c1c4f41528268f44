// The scalar unit's caches, and its accesses that go round them.
#pragma once

#include "ascsim/api/tensor.h"
#include "ascsim/core/scalar_unit.h"

namespace AscendC {

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum class MemDsbT { ALL, DDR, UB, SEQ };

template <typename T, CacheLine entireType, DcciDst dcciDst = DcciDst::CACHELINE_OUT,
          template <typename> class Tensor>
void DataCacheCleanAndInvalid(const Tensor<T>& dst, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    entireType == CacheLine::ENTIRE_DATA_CACHE ? ascsim::CleanWholeCache()
                                               : ascsim::CleanCacheLine(dst.View());
}

template <typename T>
void DataCachePreload(const GlobalTensor<uint64_t>&, T, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::Issue(ascsim::op::PreloadDataCache, {}, {});
}

inline void ICachePreLoad(int64_t preFetchLen, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::Issue(ascsim::op::PreloadInstructions, {}, {},
                  {{}, {}, 0, {static_cast<int32_t>(preFetchLen)}});
}
inline int64_t GetICachePreloadStatus() { return 0; }  // done, as every instruction is at once

template <typename T>
T ReadGmByPassDCache(const T* addr, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    return ascsim::Uncached(ascsim::op::BypassLoad, addr, ascsim::Mode::kREAD);
}

template <typename T>
void WriteGmByPassDCache(T* addr, ascsim::Exactly<T> value, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::Uncached(ascsim::op::BypassStore, addr, ascsim::Mode::kWRITE) = value;
}

template <MemDsbT arg0>
void DataSyncBarrier(ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::Issue(ascsim::op::DataSyncBarrier, {}, {});
}

}  // namespace AscendC
