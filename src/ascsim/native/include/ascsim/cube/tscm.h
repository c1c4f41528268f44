// TSCM: buffers in the cube core's L1 that its vector cores fill.
#pragma once

#include "ascsim/core/instruction.h"

namespace ascsim::cube {

// Allocates for the running vector core, from the top of L1 down, clear of the cube core's own
// buffers. Unless they share the buffer, each vector core of the block gets a different one.
ASCSIM_API int64_t TakeTscm(int64_t bytes, bool shared);
ASCSIM_API void FreeTscm();
// Whether the running core is a vector core, and this is L1 that it took or that it gives Matmul.
ASCSIM_API bool IsTscm(const View& view);

}  // namespace ascsim::cube
