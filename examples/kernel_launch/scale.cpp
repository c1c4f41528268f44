#include "kernel_operator.h"
#include "scale_tiling.h"

using namespace AscendC;

// Multiplies x by `factor`, in place. It also leaves a copy of the result in the workspace.
extern "C" __global__ __aicore__ void scale(GM_ADDR x, float factor, GM_ADDR workspace,
                                            ScaleTiling tiling) {
    const uint32_t count = tiling.perBlock, start = GetBlockIdx() * count;
    GlobalTensor<float> xGm, copyGm;
    xGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x) + start, count);
    copyGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(workspace) + start, count);

    const LocalTensor<float> local(TPosition::VECCALC, 0, count);
    DataCopy(local, xGm, count);
    SetFlag<HardEvent::MTE2_V>(EVENT_ID0);
    WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);
    Muls(local, local, factor, count);
    SetFlag<HardEvent::V_MTE3>(EVENT_ID0);
    WaitFlag<HardEvent::V_MTE3>(EVENT_ID0);
    DataCopy(xGm, local, count);
    DataCopy(copyGm, local, count);
}
