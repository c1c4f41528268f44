// A queue of buffers in L1, which a kernel fills from GM or UB and gives to Matmul.
#pragma once

#include "ascsim/api/queue.h"

namespace AscendC {

template <TPosition pos, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<pos == TPosition::GM ? pos : TPosition::VECOUT, TPosition::TSCM, depth, mask>;

}  // namespace AscendC
