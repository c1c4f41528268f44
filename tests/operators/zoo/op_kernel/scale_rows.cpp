#include "scale_rows.h"

#include "kernel_operator.h"

template <typename T, int BIAS>
__global__ __aicore__ void scale_rows(GM_ADDR x, GM_ADDR kept, GM_ADDR y, GM_ADDR workspace,
                                      GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(ScaleRowsTiling);
    ASSERT(GetBlockNum() != 0);
    GET_TILING_DATA(data, tiling);
    if (AscendC::GetBlockIdx() > 0) return;
    AscendC::GlobalTensor<T> from, to, spare;
    from.SetGlobalBuffer((__gm__ T*)x);
    to.SetGlobalBuffer((__gm__ T*)y);
    spare.SetGlobalBuffer((__gm__ T*)AscendC::GetUserWorkspace(workspace));
    spare.SetValue(15, BIAS);
    for (int64_t at = 0; at < data.kept * data.columns; ++at)
        to.SetValue(at, from.GetValue(at) * data.factors[at / data.columns] + spare.GetValue(15));
}

void scale_rows_do(uint32_t blocks, GM_ADDR x) { scale_rows<<<blocks>>>(x, x, x, x, x); undeclared(); }
