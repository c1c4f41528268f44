// The build supplies DTYPE_X, the tiling key, and the structs that op_host defines.
#include "kernel_operator.h"

using namespace AscendC;

template <typename T>
class ScaledAdd {
public:
    __aicore__ inline ScaledAdd(GM_ADDR x, GM_ADDR y, GM_ADDR z, const ScaledAddTilingData& tiling)
        : tiling_(tiling) {
        x_.SetGlobalBuffer((__gm__ T*)x);
        y_.SetGlobalBuffer((__gm__ T*)y);
        z_.SetGlobalBuffer((__gm__ T*)z);
        pipe_.InitBuffer(in_, 2, tiling.split.tile * sizeof(T));
        pipe_.InitBuffer(out_, 2, tiling.split.tile * sizeof(T));
    }

    __aicore__ inline void Process(bool addsY) {
        const uint32_t total = tiling_.split.total, tile = tiling_.split.tile;
        for (uint32_t at = GetBlockIdx() * tile; at < total; at += GetBlockNum() * tile) {
            const uint32_t count = total - at < tile ? total - at : tile;
            LocalTensor<T> z = out_.AllocTensor<T>(), x = Load(x_[at], count);
            Muls(z, x, static_cast<T>(tiling_.alpha), count);
            in_.FreeTensor(x);
            if (addsY) {
                LocalTensor<T> y = Load(y_[at], count);
                PipeBarrier<PIPE_V>();
                Add(z, z, y, count);
                in_.FreeTensor(y);
            }
            out_.EnQue(z);
            z = out_.DeQue<T>();
            DataCopyPad(z_[at], z, DataCopyExtParams(1, count * sizeof(T), 0, 0, 0));
            out_.FreeTensor(z);
        }
    }

private:
    __aicore__ inline LocalTensor<T> Load(const GlobalTensor<T>& from, uint32_t count) {
        LocalTensor<T> tensor = in_.AllocTensor<T>();
        DataCopyPad(tensor, from, DataCopyExtParams(1, count * sizeof(T), 0, 0, 0), {});
        in_.EnQue(tensor);
        return in_.DeQue<T>();
    }

    const ScaledAddTilingData& tiling_;
    TPipe pipe_;
    TQue<TPosition::VECIN, 1> in_;
    TQue<TPosition::VECOUT, 1> out_;
    GlobalTensor<T> x_, y_, z_;
};

extern "C" __global__ __aicore__ void scaled_add(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace,
                                                 GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    ScaledAdd<DTYPE_X> op(x, y, z, tilingData);
    if (TILING_KEY_IS(1)) {
        op.Process(false);
    } else if (TILING_KEY_IS(2)) {
        op.Process(true);
    }
}
