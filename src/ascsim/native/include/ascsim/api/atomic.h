// Atomic copies to GM, and the scalar unit's atomics.
#pragma once

#include <utility>

#include "ascsim/core/scalar_unit.h"

namespace ascsim {

// The atomic mode of scalar stores, which is separate from that of copies.
struct StoreAtomicConfig {
    static constexpr Lifetime kLifetime = Lifetime::kRegister;
    uint16_t type = 0, operation = 0;
};

}  // namespace ascsim

namespace AscendC {

template <typename T>
void SetAtomicType(ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::SetAtomicDType(ascsim::kDType<T>);
}

// The update is the result's new value, from `old` and `value`.
#define ASCSIM_ATOMIC(Name, update)                                                              \
    template <typename T>                                                                        \
    void SetAtomic##Name(ascsim::Site site = {}) {                                               \
        const ascsim::Call call(site);                                                           \
        ascsim::SetAtomicOperation(ascsim::AtomicOperation::k##Name);                            \
        SetAtomicType<T>();                                                                      \
    }                                                                                            \
    template <typename T>                                                                        \
    T Atomic##Name(T* address, ascsim::Exactly<T> value, ascsim::Site site = {}) {               \
        const ascsim::Call call(site);                                                           \
        T& element = ascsim::Uncached(ascsim::op::ScalarAtomic, address, ascsim::Mode::kATOMIC); \
        const T old = element;                                                                   \
        element = update;                                                                        \
        return old;                                                                              \
    }
ASCSIM_ATOMIC(Add, old + value)
ASCSIM_ATOMIC(Max, old < value ? value : old)
ASCSIM_ATOMIC(Min, value < old ? value : old)
#undef ASCSIM_ATOMIC

inline void DisableDmaAtomic(ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::SetAtomicDType(ascsim::DType::kNone);
}
inline void SetAtomicNone(ascsim::Site site = {}) { DisableDmaAtomic(site); }

template <typename T>
T AtomicCas(T* address, ascsim::Exactly<T> value1, ascsim::Exactly<T> value2,
            ascsim::Site site = {}) {
    const ascsim::Call call(site);
    T& element = ascsim::Uncached(ascsim::op::ScalarSwap, address, ascsim::Mode::kATOMIC);
    return std::exchange(element, element == value1 ? value2 : element);
}

template <typename T>
T AtomicExch(T* address, ascsim::Exactly<T> value, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    return std::exchange(ascsim::Uncached(ascsim::op::ScalarSwap, address, ascsim::Mode::kATOMIC),
                         value);
}

enum class AtomicDtype {
    ATOMIC_NONE,
    ATOMIC_F32,
    ATOMIC_F16,
    ATOMIC_S16,
    ATOMIC_S32,
    ATOMIC_S8,
    ATOMIC_BF16
};
enum class AtomicOp { ATOMIC_SUM };

template <AtomicDtype type, AtomicOp op>
void SetStoreAtomicConfig() {
    ascsim::State<ascsim::StoreAtomicConfig>() = {static_cast<uint16_t>(type),
                                                  static_cast<uint16_t>(op)};
}

inline void GetStoreAtomicConfig(uint16_t& atomicType, uint16_t& atomicOp) {
    atomicType = ascsim::State<ascsim::StoreAtomicConfig>().type;
    atomicOp = ascsim::State<ascsim::StoreAtomicConfig>().operation;
}

}  // namespace AscendC
