// LoadData of fractals, with and without transposition, and Fill.
#pragma once

#include "ascsim/api/tensor.h"
#include "ascsim/cube/load.h"

namespace AscendC {

#define ASCSIM_LOAD(Name, Src, Params, Function)                                       \
    template <typename T>                                                              \
    void Name(const LocalTensor<T>& dst, const Src<T>& src, const Params& params,      \
              ascsim::Site site = {}) {                                                \
        const ascsim::Call call(site);                                                 \
        ascsim::cube::Function(ascsim::cube::Out(dst), ascsim::cube::In(src), params); \
    }
ASCSIM_LOAD(LoadData, LocalTensor, LoadData2DParams, Load)
ASCSIM_LOAD(LoadData, GlobalTensor, LoadData2DParams, Load)
ASCSIM_LOAD(LoadData, LocalTensor, LoadData2DParamsV2, Load)
ASCSIM_LOAD(LoadData, GlobalTensor, LoadData2DParamsV2, Load)
ASCSIM_LOAD(LoadDataWithTranspose, LocalTensor, LoadData2dTransposeParams, LoadTransposed)
#undef ASCSIM_LOAD

// A template parameter, so that a braced list means the first version.
template <typename T, typename Params,
          std::enable_if_t<std::is_same_v<Params, LoadData2dTransposeParamsV2>, bool> = true>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const Params& loadDataParams, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::cube::LoadTransposed(ascsim::cube::Out(dst), ascsim::cube::In(src), loadDataParams);
}

template <typename T, typename U>
void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src,
              const LocalTensor<fp8_e8m0_t>& srcMx, const LoadData2DParamsV2& loadDataParams,
              const LoadData2DMxParams& loadMxDataParams, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::cube::Load(ascsim::cube::Out(dst), ascsim::cube::In(src), loadDataParams);
    ascsim::cube::LoadScales(ascsim::cube::Out(dst), srcMx.View(), loadMxDataParams);
}

template <typename T = int8_t, typename U = uint8_t>
void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        const LocalTensor<U>& idx, const LoadData2DParams& loadDataParam,
                        ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::cube::LoadSparse(ascsim::cube::Out(dst), ascsim::cube::In(src), idx.View(),
                             loadDataParam);
}

template <typename T>
struct InitConstValueParams {
    InitConstValueParams() {}
    InitConstValueParams(int64_t repeat, int64_t blocks, int64_t gap, T value)
        : repeatTimes(repeat), blockNum(blocks), dstGap(gap), initValue(value) {}
    InitConstValueParams(int64_t repeat, T value) : repeatTimes(repeat), initValue(value) {}
    int64_t repeatTimes = 0, blockNum = 0, dstGap = 0;
    T initValue{};
};

#define ASCSIM_FILL(Name)                                                                     \
    template <typename T, typename U = typename LocalTensor<T>::PrimType>                     \
    void Name(const LocalTensor<T>& dst, const InitConstValueParams<U>& params,               \
              ascsim::Site site = {}) {                                                       \
        static_assert(std::is_same_v<U, typename LocalTensor<T>::PrimType>,                   \
                      "initValue must have the type of the tensor's elements");               \
        const ascsim::Call call(site);                                                        \
        ascsim::cube::FillBlocks(ascsim::cube::Out(dst), params.repeatTimes, params.blockNum, \
                                 params.dstGap, ascsim::cube::Pattern(params.initValue));     \
    }
ASCSIM_FILL(Fill)
ASCSIM_FILL(InitConstValue)
#undef ASCSIM_FILL

}  // namespace AscendC
