// What every kernel in the C API needs: a start, UB addresses, a barrier and a way out to GM.
#pragma once

#include "ascsim/core/sync.h"
#include "ascsim/core/transfer.h"

inline void asc_init() { ascsim::ResetRegisters(); }

inline uint64_t asc_get_phy_buf_addr(uint64_t offset) {
    return reinterpret_cast<uintptr_t>(ascsim::BufferBase(ascsim::Memory::kUB)) + offset;
}

inline void asc_sync(ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::Barrier(ascsim::Pipe::kALL);
}

inline void asc_copy_ub2gm(void* dst, const void* src, uint32_t size, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::CopyCount(ascsim::ViewOf(dst), ascsim::ViewOf(src, ascsim::Memory::kUB),
                      ascsim::DType::kUint8_t, size);
}
