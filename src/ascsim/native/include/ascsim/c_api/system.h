// What a core knows about itself, its atomic modes, its cache and the scalar unit's bit operations.
#pragma once

#include "ascsim/api/intrinsics.h"
#include "ascsim/api/scalar.h"
#include "ascsim/api/system.h"
#include "ascsim/c_api/operands.h"

#define ASC_IS_AIC (ascsim::running.isCube)
#define ASC_IS_AIV (!ascsim::running.isCube)

inline void asc_init() { ascsim::ResetRegisters(); }

inline uint64_t asc_get_phy_buf_addr(uint64_t offset) {
    return reinterpret_cast<uintptr_t>(ascsim::BufferBase(ascsim::Memory::kUB)) + offset;
}

inline int64_t asc_get_block_idx() { return get_block_idx(); }
inline int64_t asc_get_block_num() { return get_block_num(); }
inline int64_t asc_get_sub_block_id() { return get_subblockid(); }
inline int64_t asc_get_sub_block_num() { return get_subblockdim(); }
inline void asc_get_arch_ver(uint32_t& core_version) { AscendC::GetArchVersion(core_version); }
inline int64_t asc_get_system_cycle(ascsim::Site site = {}) {
    const ascsim::Call call(site);
    return AscendC::GetSystemCycle();
}
inline void asc_set_ffts_base_addr(uint64_t config) { set_ffts_base_addr(config); }

#define ASCSIM_ACTION(name, ...)               \
    inline void name(ascsim::Site site = {}) { \
        const ascsim::Call call(site);         \
        __VA_ARGS__;                           \
    }
#define ASCSIM_ATOMICS(suffix, T)                                          \
    ASCSIM_ACTION(asc_set_atomic_add_##suffix, AscendC::SetAtomicAdd<T>()) \
    ASCSIM_ACTION(asc_set_atomic_max_##suffix, AscendC::SetAtomicMax<T>()) \
    ASCSIM_ACTION(asc_set_atomic_min_##suffix, AscendC::SetAtomicMin<T>())
ASCSIM_ATOMICS(int8, int8_t)
ASCSIM_ATOMICS(int16, int16_t)
ASCSIM_ATOMICS(int, int32_t)
ASCSIM_ATOMICS(bfloat, bfloat16_t)
ASCSIM_ATOMICS(float16, half)
ASCSIM_ATOMICS(float, float)
ASCSIM_ACTION(asc_set_atomic_none, AscendC::DisableDmaAtomic())
ASCSIM_ACTION(asc_dcci_entire_all, ascsim::CleanWholeCache())
ASCSIM_ACTION(asc_dcci_entire_out, ascsim::CleanWholeCache())
#undef ASCSIM_ATOMICS
#undef ASCSIM_ACTION

ASCSIM_C_CALL((inline), asc_dcci_single, (const volatile void* dst), dcci(dst, SINGLE_CACHE_LINE))
ASCSIM_C_CALL((template <typename T>), asc_store_dev, (T * addr, ascsim::Exactly<T> value),
              AscendC::WriteGmByPassDCache(addr, value))

inline int64_t asc_clz(uint64_t value) { return AscendC::CountLeadingZero(value); }
inline int64_t asc_ffs(uint64_t value) { return AscendC::GetSFFValue<1>(value); }
inline int64_t asc_ffz(uint64_t value) { return AscendC::GetSFFValue<0>(value); }
inline int64_t asc_popc(uint64_t value) { return AscendC::GetBitCount<1>(value); }
inline int64_t asc_zero_bits_cnt(uint64_t value) { return AscendC::GetBitCount<0>(value); }
inline int64_t asc_sflbits(int64_t value) { return AscendC::CountBitsCntSameAsSignBit(value); }
