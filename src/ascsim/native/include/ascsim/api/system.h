// What a core knows about itself and its launch.
#pragma once

#include "ascsim/core/call.h"
#include "ascsim/core/state.h"

#define ASCEND_IS_AIC (ascsim::running.isCube)
#define ASCEND_IS_AIV (!ascsim::running.isCube)
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC

namespace AscendC {

inline int64_t GetBlockNum() { return ascsim::running.blocks; }
inline int64_t GetSubBlockIdx() { return ascsim::running.subBlock; }
inline int64_t GetSubBlockNum() { return ascsim::running.subBlocks; }
inline int64_t GetTaskRatio() { return GetSubBlockNum(); }
inline int64_t GetTaskRation() { return GetSubBlockNum(); }
inline int64_t GetBlockIdx() { return ascsim::running.block * GetSubBlockNum() + GetSubBlockIdx(); }

inline void InitSocState() { ascsim::ResetRegisters(); }

}  // namespace AscendC
