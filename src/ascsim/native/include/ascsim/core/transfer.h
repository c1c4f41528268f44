// The copies that the runtime executes.
#pragma once

#include "ascsim/core/instruction.h"
#include "ascsim/core/state.h"

namespace ascsim {

// What copies to GM do with the data that is already there.
struct AtomicMode {
    static constexpr Lifetime kLifetime = Lifetime::kRegister;
    void (*combine)(uint8_t* dst, const uint8_t* src, int64_t bytes) = nullptr;
};

// Copies `src` to `dst`, which has the same shape, as one instruction. To GM it may be atomic.
ASCSIM_API void Transfer(const Opcode& op, View dst, const View& src, DType dtype);
// The instruction that copies from one memory to another.
ASCSIM_API const Opcode& PathOf(Memory dst, Memory src);

struct Rows {
    int64_t count, bytes, srcGap, dstGap;
};
struct Padding {
    bool isPad;
    int64_t left, right;  // elements
    uint64_t value;       // the element's bits
};

ASCSIM_API void CopyCount(const View& dst, const View& src, DType dtype, int64_t bytes);
ASCSIM_API void CopyBlocks(const View& dst, const View& src, DType dtype, const Rows& blocks);
ASCSIM_API void CopyInPadded(const View& dst, const View& src, DType dtype, const Rows&,
                             const Padding&);
ASCSIM_API void CopyOutExactly(const View& dst, const View& src, DType dtype, const Rows& rows);

}  // namespace ascsim
