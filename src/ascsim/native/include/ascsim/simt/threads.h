// Barriers, warp operations, atomics and memory hints.
#pragma once

#include "ascsim/core/view.h"
#include "ascsim/simt/builtins.h"
#include "ascsim/simt/vectors.h"

inline void asc_syncthreads(ascsim::Site site = {}) { ascsim::simt::SyncThreads(site); }
inline void asc_threadfence() { ascsim::simt::Fence(); }
inline void asc_threadfence_block() { ascsim::simt::Fence(); }

inline int32_t laneid() { return ascsim::simt::Lane(); }
inline int32_t lanemask_eq() { return 1u << laneid(); }
inline int32_t lanemask_lt() { return (1u << laneid()) - 1; }
inline int32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
inline int32_t lanemask_gt() { return ~lanemask_le(); }
inline int32_t lanemask_ge() { return ~lanemask_lt(); }

inline uint32_t asc_ballot(int32_t predicate, ascsim::Site site = {}) {
    return ascsim::simt::Ballot(predicate, site);
}
inline uint32_t asc_activemask(ascsim::Site site = {}) { return asc_ballot(1, site); }
inline int32_t asc_any(int32_t predicate, ascsim::Site site = {}) {
    return asc_ballot(predicate, site) != 0;
}
inline int32_t asc_all(int32_t predicate, ascsim::Site site = {}) {
    return asc_ballot(!predicate, site) == 0;
}

// `from` is the lane to read, given the thread's `own`, the `first` of its group and the operand.
#define ASCSIM_SHUFFLE(name, Operand, from)                                       \
    template <typename T>                                                         \
    T name(T var, Operand by, int32_t width = warpSize, ascsim::Site site = {}) { \
        if (width != warpSize) ascsim::simt::CheckWidth(width, site);             \
        const int64_t own = laneid(), first = own & -int64_t{width};              \
        return ascsim::simt::Shuffle(var, from, site);                            \
    }
ASCSIM_SHUFFLE(asc_shfl, int32_t, first + (by & (width - 1)))
ASCSIM_SHUFFLE(asc_shfl_up, uint32_t, own - by >= first ? own - by : own)
ASCSIM_SHUFFLE(asc_shfl_down, uint32_t, own + by < first + width ? own + by : own)
ASCSIM_SHUFFLE(asc_shfl_xor, int32_t, (own ^ by) < first + width ? own ^ by : own)
#undef ASCSIM_SHUFFLE

#define ASCSIM_REDUCE(name, Fold)                                         \
    template <typename T>                                                 \
    T name(T val, ascsim::Site site = {}) {                               \
        return ascsim::simt::Reduce<T, ascsim::simt::Fold<T>>(val, site); \
    }
ASCSIM_REDUCE(asc_reduce_add, Sum)
ASCSIM_REDUCE(asc_reduce_max, Larger)
ASCSIM_REDUCE(asc_reduce_min, Smaller)
#undef ASCSIM_REDUCE

#define ASCSIM_ATOMIC(name, result)                                                               \
    template <typename T>                                                                         \
    T name(volatile T* address, ascsim::Exactly<T> val, ascsim::Site site = {}) {                 \
        static_assert(sizeof(T) >= (std::is_integral_v<T> ? 4 : 2), "no atomic takes this type"); \
        return ascsim::simt::Atomic(address, [=](T old) -> T { return result; }, site);           \
    }
ASCSIM_ATOMIC(asc_atomic_add, old + val)
ASCSIM_ATOMIC(asc_atomic_sub, old - val)
ASCSIM_ATOMIC(asc_atomic_max, ascsim::simt::Larger(old, val))
ASCSIM_ATOMIC(asc_atomic_min, ascsim::simt::Smaller(old, val))
ASCSIM_ATOMIC(asc_atomic_and, (old & val))
ASCSIM_ATOMIC(asc_atomic_or, old | val)
ASCSIM_ATOMIC(asc_atomic_xor, old ^ val)
ASCSIM_ATOMIC(asc_atomic_inc, old >= val ? 0 : old + 1)
ASCSIM_ATOMIC(asc_atomic_dec, old == 0 || old > val ? val : old - 1)
#undef ASCSIM_ATOMIC

// Locks are made of these two, so they count as fences.
template <typename T>
T asc_atomic_exch(volatile T* address, ascsim::Exactly<T> val, ascsim::Site site = {}) {
    ascsim::simt::Fence();
    return ascsim::simt::Atomic(address, [=](T) { return val; }, site);
}
template <typename T>
T asc_atomic_cas(volatile T* address, ascsim::Exactly<T> compare, ascsim::Exactly<T> val,
                 ascsim::Site site = {}) {
    using ascsim::simt::ToBits;
    ascsim::simt::Fence();
    const auto swap = [=](T old) { return ToBits(old) == ToBits(compare) ? val : old; };
    return ascsim::simt::Atomic(address, swap, site);
}

// The threads' data cache is not modelled, so its hints change nothing.
template <typename T>
[[gnu::always_inline]] inline T asc_ldca(const T* address) {
    return *address;
}
template <typename T>
[[gnu::always_inline]] inline T asc_ldcg(const T* address) {
    __asm__ volatile("" ::: "memory");  // a loop may wait on it
    return *address;
}
template <typename T>
[[gnu::always_inline]] inline void asc_stcg(T* address, ascsim::Exactly<T> val) {
    *address = val;
}
template <typename T>
[[gnu::always_inline]] inline void asc_stwt(T* address, ascsim::Exactly<T> val) {
    *address = val;
}
inline void asc_nop() { __asm__ volatile("" ::: "memory"); }

#define ASCSIM_SPACE(Name, name)                                                                   \
    inline unsigned __is##Name(const void* ptr) {                                                  \
        return ascsim::simt::SpaceOf(ptr) == ascsim::simt::Space::k##Name;                         \
    }                                                                                              \
    inline size_t __cvta_generic_to_##name(const void* ptr) {                                      \
        return reinterpret_cast<size_t>(ptr) - ascsim::simt::BaseOf(ascsim::simt::Space::k##Name); \
    }                                                                                              \
    inline void* __cvta_##name##_to_generic(size_t rawbits) {                                      \
        return reinterpret_cast<void*>(rawbits +                                                   \
                                       ascsim::simt::BaseOf(ascsim::simt::Space::k##Name));        \
    }
namespace ascsim::simt {
inline size_t BaseOf(Space space) {
    return space == Space::kUbuf ? reinterpret_cast<size_t>(BufferBase(Memory::kUB)) : 0;
}
}  // namespace ascsim::simt
ASCSIM_SPACE(Global, global)
ASCSIM_SPACE(Ubuf, ubuf)
ASCSIM_SPACE(Local, local)
#undef ASCSIM_SPACE
