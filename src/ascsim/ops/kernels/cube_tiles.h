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

// L0A and L0B are double-buffered by flags: queues would cost the scalar unit most of a product's
// time.
template <typename T>
class CubeBlock {
public:
    __aicore__ CubeBlock(TPipe& pipe, const CubeBlocking& b) {
        pipe.InitBuffer(sumQueue, b.sumBuffers, b.baseM * b.baseN * sizeof(float));
        for (Operands& each : operands) {
            pipe.InitBuffer(each.left, b.baseM * b.baseK * sizeof(T));
            pipe.InitBuffer(each.right, b.baseK * b.baseN * sizeof(T));
            each.loaded = pipe.AllocEventID<HardEvent::MTE1_M>();
            each.free = pipe.AllocEventID<HardEvent::M_MTE1>();
            SetFlag<HardEvent::M_MTE1>(each.free);
        }
    }

    __aicore__ ~CubeBlock() {
        for (const Operands& each : operands) WaitFlag<HardEvent::M_MTE1>(each.free);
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

    // Waits for room in L0A and L0B. Fill Left() and Right(), then call Add.
    __aicore__ void NextOperands() {
        turn ^= 1;
        WaitFlag<HardEvent::M_MTE1>(operands[turn].free);
    }
    __aicore__ LocalTensor<T> Left() { return operands[turn].left.template Get<T>(); }
    __aicore__ LocalTensor<T> Right() { return operands[turn].right.template Get<T>(); }

    __aicore__ void Add(uint32_t k) {
        SetFlag<HardEvent::MTE1_M>(operands[turn].loaded);
        WaitFlag<HardEvent::MTE1_M>(operands[turn].loaded);
        product.k = k;
        if (bias) {
            Mmad(sums, Left(), Right(), *bias, product);
        } else {
            Mmad(sums, Left(), Right(), product);
        }
        SetFlag<HardEvent::M_MTE1>(operands[turn].free);
        // The next product could overtake one of fewer than ten fractals.
        if ((product.m / kFractalRows) * (product.n / kFractalRows) < 10) PipeBarrier<PIPE_M>();
        bias = nullptr;
        product.cmatrixInitVal = false;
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
    struct Operands {
        TBuf<TPosition::A2> left;
        TBuf<TPosition::B2> right;
        TEventID loaded, free;
    };

    Operands operands[2];
    uint32_t turn = 0;
    TQue<TPosition::CO1, 1> sumQueue;
    LocalTensor<float> sums;
    const LocalTensor<float>* bias = nullptr;
    MmadParams product;
    uint32_t rows = 0;
};
