// Mmad, its sparse and MX forms, and its modes.
#pragma once

#include "ascsim/api/tensor.h"
#include "ascsim/cube/mmad.h"

namespace AscendC {

#define ASCSIM_MMAD(Name, kind)                                                                   \
    template <typename T, typename U, typename S>                                                 \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,  \
              const MmadParams& mmadParams, ascsim::Site site = {}) {                             \
        namespace cube = ascsim::cube;                                                            \
        const ascsim::Call call(site);                                                            \
        cube::Multiply(cube::Product::kind, cube::Out(dst), cube::In(fm), cube::In(filter),       \
                       nullptr, mmadParams);                                                      \
    }                                                                                             \
    template <typename T, typename U, typename S, typename V>                                     \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,  \
              const LocalTensor<V>& bias, const MmadParams& mmadParams, ascsim::Site site = {}) { \
        namespace cube = ascsim::cube;                                                            \
        const ascsim::Call call(site);                                                            \
        const cube::Operand initial = cube::In(bias);                                             \
        cube::Multiply(cube::Product::kind, cube::Out(dst), cube::In(fm), cube::In(filter),       \
                       &initial, mmadParams);                                                     \
    }
ASCSIM_MMAD(Mmad, kDense)
ASCSIM_MMAD(MmadMx, kScaled)
ASCSIM_MMAD(MmadWithSparse, kSparse)
#undef ASCSIM_MMAD

enum class HF32Mode : uint8_t { DISABLE, ENABLE };
enum class HF32TransMode : uint8_t { NEAREST_EVEN, NEAREST_ZERO };

inline void SetHF32Mode(bool enabled, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::cube::SetHf32(enabled);
}
inline void SetHF32Mode(HF32Mode mode, ascsim::Site site = {}) {
    SetHF32Mode(mode == HF32Mode::ENABLE, site);
}

inline void SetHF32TransMode(bool tiesToZero, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::cube::SetHf32Ties(!tiesToZero);
}
inline void SetHF32TransMode(HF32TransMode mode, ascsim::Site site = {}) {
    SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO, site);
}

// These choose the order in which fractals of the result are finished, which changes no value.
inline void SetMMLayoutTransform(bool, ascsim::Site site = {}) { const ascsim::Call call(site); }
inline void SetMMRowMajor(ascsim::Site site = {}) { const ascsim::Call call(site); }
inline void SetMMColumnMajor(ascsim::Site site = {}) { const ascsim::Call call(site); }

}  // namespace AscendC
