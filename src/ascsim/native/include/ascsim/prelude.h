// What the vendor's compiler gives every Ascend C file without an #include.
#pragma once

#include "ascsim/core/launch.h"
#include "ascsim/core/numbers.h"
#include "ascsim/core/sync.h"

// One address space: a pointer's value says which memory it is in.
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
#define __ssbuf__
#define __local_mem__

#define __aicore__
#define __host__
#define __callee__
#define __forceinline__ inline
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __schedmode__(...)
#define __kfc_workspace__

// These survive preprocessing, for the rewriter (toolchain/rewrite).
#define __global__ __global__
#define __vector__ __vector__
#define __cube__ __cube__

#define GM_ADDR __gm__ uint8_t*

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_FIX, PIPE_ALL };
static_assert(PIPE_ALL == static_cast<int>(ascsim::Pipe::kALL));

enum event_t {
    EVENT_ID0,
    EVENT_ID1,
    EVENT_ID2,
    EVENT_ID3,
    EVENT_ID4,
    EVENT_ID5,
    EVENT_ID6,
    EVENT_ID7
};

// Variables, not macros: programs declare their own with these names.
[[maybe_unused]] static const int64_t& block_idx = ascsim::running.block;
[[maybe_unused]] static const int64_t& block_num = ascsim::running.blocks;

namespace ascsim {
[[maybe_unused]] static const bool kArchitectureDeclared = DeclareArchitecture(__NPU_ARCH__);
}
