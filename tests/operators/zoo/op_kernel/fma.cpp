// As on a chip with one core, every block does all of the work. The C library has this name too.
#include "kernel_operator_list_tensor_intf.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void fma(GM_ADDR xs, GM_ADDR y, GM_ADDR /*workspace*/,
                                               GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    ListTensorDesc list(xs);
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 1, 1024);
    LocalTensor<float> local = buffer.Get<float>();
    GlobalTensor<float> from, to;
    to.SetGlobalBuffer((__gm__ float*)y);
    Duplicate(local, 0.0f, 256);
    SetAtomicAdd<float>();
    for (int i = 0; i < data.tensors; ++i) {
        from.SetGlobalBuffer(list.GetDataPtr<float>(i));
        PipeBarrier<PIPE_ALL>();
        DataCopyPad(local, from, DataCopyExtParams(1, 4 * data.lengths[0], 0, 0, 0), {});
        PipeBarrier<PIPE_ALL>();
        DataCopy(to, local, data.lengths[1]);
    }
    SetAtomicNone();
}
