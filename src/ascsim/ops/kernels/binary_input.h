// One input of a broadcasting operator, and the ways that it gets into a tile (docs/plan.md).
#pragma once

#include "tiles.h"

constexpr uint32_t kMostAxes = 8;

enum class Mode : uint32_t { kCopy, kScalar, kPad, kNdDma, kUb, kGather };

struct InputTiling {
    uint32_t mode;
    uint64_t strides[kMostAxes];  // 0 on a broadcast axis
};

// A piece of the output: some rows of the split axis, with all of the axes inside it.
struct Tile {
    uint32_t firstAxis, rank, count;
    uint32_t shape[kMostAxes];
    uint64_t start[kMostAxes];  // on each axis of the output, up to the split axis
};

template <typename T>
class Input {
public:
    __aicore__ Input(TPipe& pipe, __gm__ T* data, __gm__ uint32_t* table, const InputTiling& tiling,
                     uint32_t capacity)
        : gm(TensorAt(data)), mode(static_cast<Mode>(tiling.mode)), strides(tiling.strides) {
        // A buffer of its own: were it shared, the other input would overwrite it.
        if (mode == Mode::kScalar || IsCompact()) pipe.InitBuffer(expanded, capacity * sizeof(T));
        if (mode == Mode::kScalar) {
            Duplicate(expanded.Get<T>(), gm.GetValue(0), capacity);
            return;
        }
        pipe.InitBuffer(queue, 2, capacity * sizeof(T));
        if (mode == Mode::kGather) {
            pipe.InitBuffer(tableQueue, 1, capacity * sizeof(uint32_t));
            offsets = tableQueue.AllocTensor<uint32_t>();
            LoadFlat(offsets, TensorAt(table), capacity);
            tableQueue.EnQue(offsets);
            offsets = tableQueue.DeQue<uint32_t>();
        }
#if __NPU_ARCH__ == 3510
        if (mode == Mode::kNdDma) NdDmaDci();
#endif
    }

    __aicore__ void CopyIn(const Tile& tile) {
        if (mode == Mode::kScalar) return;
        uint64_t offset = 0;
        for (uint32_t i = 0; i <= tile.firstAxis; ++i) offset += tile.start[i] * strides[i];
        // Tiles along a broadcast axis need the same elements, which are there already.
        if (offset == heldOffset && tile.count <= heldCount) return;
        if (heldCount) queue.FreeTensor(source);
        heldOffset = offset, heldCount = tile.count, arriving = true;
        sourceCount = 1;
        for (uint32_t i = 0; i < tile.rank; ++i) {
            sourceShape[i] = strides[tile.firstAxis + i] ? tile.shape[i] : 1;
            sourceCount *= sourceShape[i];
        }
        source = queue.AllocTensor<T>();
        if (mode == Mode::kNdDma) {
            LoadRepeating(gm[offset], tile);
        } else {
            LoadFlat(source, gm[offset], sourceCount);
        }
        queue.EnQue(source);
    }

    // An element for each of the tile's. It lasts until the next CopyIn.
    __aicore__ LocalTensor<T> Acquire(const Tile& tile) {
        if (mode == Mode::kScalar) return expanded.Get<T>();
        // A tile of one row, such as the last may be, can leave nothing to expand.
        const bool expands = IsCompact() && sourceCount < heldCount;
        if (arriving) {
            source = queue.DeQue<T>();
            arriving = false;
            if (expands) PipeBarrier<PIPE_V>();
            if (expands && mode == Mode::kUb) Expand(expanded.Get<T>(), tile);
            if (expands && mode == Mode::kGather)
                Gather(expanded.Get<T>(), source, offsets, 0, tile.count);
        }
        return expands ? expanded.Get<T>() : source;
    }

    __aicore__ void Finish() {
        if (heldCount) queue.FreeTensor(source);
        if (mode == Mode::kGather) tableQueue.FreeTensor(offsets);
    }

private:
    __aicore__ bool IsCompact() const { return mode == Mode::kUb || mode == Mode::kGather; }

    template <typename U>
    __aicore__ static void LoadFlat(const LocalTensor<U>& dst, const GlobalTensor<U>& src,
                                    uint32_t count) {
        const DataCopyExtParams copy(1, count * sizeof(U), 0, 0, 0);
        DataCopyPad(dst, src, copy, DataCopyPadExtParams<U>());
    }

#if __NPU_ARCH__ == 3510
    __aicore__ void LoadRepeating(const GlobalTensor<T>& from, const Tile& tile) {
        constexpr uint8_t kLoops = 5;
        NdDmaParams<T, kLoops> params{};
        auto& loops = params.loopInfo;  // innermost first
        for (uint32_t loop = 0, step = 1; loop < kLoops; step *= loops.loopSize[loop++]) {
            const bool used = loop < tile.rank;
            loops.loopSize[loop] = used ? tile.shape[tile.rank - 1 - loop] : 1;
            loops.loopSrcStride[loop] = used ? strides[tile.firstAxis + tile.rank - 1 - loop] : 0;
            loops.loopDstStride[loop] = step;
        }
        DataCopy(source, from, params);
    }

    __aicore__ void Expand(const LocalTensor<T>& dst, const Tile& tile) {
        BroadcastTiling tiling;
        GetBroadcastTilingInfo<T>(tile.rank, tile.shape, sourceShape, false, tiling);
        Broadcast<T>(dst, source, tile.shape, sourceShape, &tiling);
    }
#else
    __aicore__ void LoadRepeating(const GlobalTensor<T>&, const Tile&) {}  // never planned here

    // The planner sends only tiles of [outer, 1, inner] that grow to [outer, repeats, inner].
    __aicore__ void Expand(const LocalTensor<T>& dst, const Tile& tile) {
        using Real = std::conditional_t<sizeof(T) == 2, half, float>;  // as Broadcast lists them
        const LocalTensor<Real> to = dst.template ReinterpretCast<Real>();
        const LocalTensor<Real> from = source.template ReinterpretCast<Real>();
        uint32_t outer = 1;
        for (uint32_t i = 0; sourceShape[i] == tile.shape[i]; ++i) outer *= tile.shape[i];
        const uint32_t repeats = tile.count / sourceCount, inner = sourceCount / outer;
        if (inner == 1) {
            const uint32_t dstShape[] = {outer, repeats}, srcShape[] = {outer, 1};
            return Broadcast<Real, 2, 1>(to, from, dstShape, srcShape);
        }
        const uint32_t dstShape[] = {repeats, inner}, srcShape[] = {1, inner};
        for (uint32_t i = 0; i < outer; ++i)
            Broadcast<Real, 2, 0>(to[i * repeats * inner], from[i * inner], dstShape, srcShape);
    }
#endif

    GlobalTensor<T> gm;
    Mode mode;
    const uint64_t* strides;
    TQue<TPosition::VECIN, 1> queue, tableQueue;
    TBuf<TPosition::VECCALC> expanded;
    LocalTensor<T> source;
    LocalTensor<uint32_t> offsets;
    uint32_t sourceShape[kMostAxes], sourceCount, heldCount = 0;
    uint64_t heldOffset = 0;
    bool arriving = false;
};
