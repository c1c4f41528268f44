// The cube core from L1 onwards: one block of the result, summed in L0C over many steps along K.
#pragma once

#include "tiles.h"

struct CubeBlocking {
    uint32_t baseM, baseN, baseK;
    uint32_t sumBuffers;  // two where L0C has room, so that Fixpipe overlaps the next block
};

// Load3D's view of `channels` planes of pixels in L1. A matrix in NZ is an image of one row.
template <typename T>
__aicore__ inline LoadData3DParamsV2<T> ImageOf(uint32_t channels, uint32_t height,
                                                uint32_t width) {
    LoadData3DParamsV2<T> image;
    image.channelSize = channels;
    image.l1H = height;
    image.l1W = width;
    return image;
}

// Loads into L0A, or transposed into L0B. `lines` is the M or the N that arrives there.
template <typename T>
__aicore__ inline void LoadWindow(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                  const LoadData3DParamsV2<T>& window,
                                  [[maybe_unused]] uint32_t lines) {
#if __NPU_ARCH__ == 3510
    LoadDataRepeatParam repeat;
    repeat.dstStride = CountOf(lines, kFractalRows);
    SetLoadDataRepeat(repeat);
#endif
    LoadData(dst, src, window);
}

template <typename T>
class CubeBlock {
public:
    __aicore__ CubeBlock(TPipe& pipe, const CubeBlocking& b) {
        pipe.InitBuffer(leftQueue, 2, b.baseM * b.baseK * sizeof(T));
        pipe.InitBuffer(rightQueue, 2, b.baseK * b.baseN * sizeof(T));
        pipe.InitBuffer(sumQueue, b.sumBuffers, b.baseM * b.baseN * sizeof(float));
    }

    // The sums start from zero, or from a bias that is in the bias table.
    __aicore__ void Begin(uint32_t m, uint32_t n, const LocalTensor<float>* initial = nullptr) {
        sums = sumQueue.AllocTensor<float>();
        rows = m;
        bias = initial;
        product.m = m > 1 ? m : 2;  // 1 would select GEMV, which lays out its operand otherwise
        product.n = n;
        product.cmatrixInitVal = !bias;
    }

    // Fill both operands, then call Add.
    __aicore__ const LocalTensor<T>& Left() { return left = leftQueue.AllocTensor<T>(); }
    __aicore__ const LocalTensor<T>& Right() { return right = rightQueue.AllocTensor<T>(); }

    __aicore__ void Add(uint32_t k) {
        leftQueue.EnQue(left);
        rightQueue.EnQue(right);
        left = leftQueue.DeQue<T>();
        right = rightQueue.DeQue<T>();
        product.k = k;
        if (bias) {
            Mmad(sums, left, right, *bias, product);
        } else {
            Mmad(sums, left, right, product);
        }
        // The next product could overtake one of fewer than ten fractals.
        if ((product.m / kFractalRows) * (product.n / kFractalRows) < 10) PipeBarrier<PIPE_M>();
        bias = nullptr;
        product.cmatrixInitVal = false;
        leftQueue.FreeTensor(left);
        rightQueue.FreeTensor(right);
    }

    // Rounds the sums once, and writes them in rows.
    template <typename Out>
    __aicore__ void End(const GlobalTensor<Out>& dst, uint32_t pitch) {
        FixpipeParamsV220 params(product.n, rows, Padded(rows, kFractalRows), pitch, false);
        if (Std::is_same<Out, half>::value) params.quantPre = QuantMode_t::F322F16;
        if (Std::is_same<Out, bfloat16_t>::value) params.quantPre = QuantMode_t::F322BF16;
        sumQueue.EnQue(sums);
        sums = sumQueue.DeQue<float>();
        Fixpipe(dst, sums, params);
        sumQueue.FreeTensor(sums);
    }

private:
    TQue<TPosition::A2, 1> leftQueue;
    TQue<TPosition::B2, 1> rightQueue;
    TQue<TPosition::CO1, 1> sumQueue;
    LocalTensor<T> left, right;
    LocalTensor<float> sums;
    const LocalTensor<float>* bias = nullptr;
    MmadParams product;
    uint32_t rows = 0;
};
