// The one loop behind all element-wise vector operations.
#pragma once

#include "ascsim/api/tensor.h"
#include "ascsim/core/lanes.h"
#include "ascsim/generated/elementwise.h"

namespace AscendC {

constexpr uint64_t MASK_PLACEHOLDER = 0;

// Strides are in blocks of 32 bytes.
struct UnaryRepeatParams {
    UnaryRepeatParams() {}
    UnaryRepeatParams(uint16_t dstBlk, uint16_t srcBlk, uint8_t dstRep, uint8_t srcRep)
        : dstBlkStride(dstBlk), srcBlkStride(srcBlk), dstRepStride(dstRep), srcRepStride(srcRep) {}
    uint16_t dstBlkStride = 1, srcBlkStride = 1;
    uint8_t dstRepStride = 8, srcRepStride = 8;
};

struct BinaryRepeatParams {
    BinaryRepeatParams() {}
    BinaryRepeatParams(uint8_t dstBlk, uint8_t src0Blk, uint8_t src1Blk, uint8_t dstRep,
                       uint8_t src0Rep, uint8_t src1Rep)
        : dstBlkStride(dstBlk),
          src0BlkStride(src0Blk),
          src1BlkStride(src1Blk),
          dstRepStride(dstRep),
          src0RepStride(src0Rep),
          src1RepStride(src1Rep) {}
    uint8_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1;
    uint8_t dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;
};

}  // namespace AscendC

namespace ascsim {

template <bool isSetMask>
Shape Counted(int64_t count) {
    return {isSetMask, true, count, 1};
}
template <bool isSetMask>
Shape Repeated(MaskArgument mask, int64_t repeats, const AscendC::UnaryRepeatParams& p) {
    return {isSetMask,
            false,
            mask,
            repeats,
            {{p.dstBlkStride, p.dstRepStride}, {p.srcBlkStride, p.srcRepStride}}};
}
template <bool isSetMask>
Shape Repeated(MaskArgument mask, int64_t repeats, const AscendC::BinaryRepeatParams& p) {
    return {isSetMask,
            false,
            mask,
            repeats,
            {{p.dstBlkStride, p.dstRepStride},
             {p.src0BlkStride, p.src0RepStride},
             {p.src1BlkStride, p.src1RepStride}}};
}

// Half and bfloat16 compute in float, a chunk at a time, so that the loops vectorise.
constexpr int64_t kChunk = 512;
template <typename T>
constexpr bool kWidens = std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>;
template <typename T>
using Computed = std::conditional_t<kWidens<T>, float, T>;

// A scalar operand.
template <typename T>
struct Source {
    static constexpr int kViews = 0;
    using Element = T;
    Source(const T& scalar, uint8_t* const*&, int64_t, int64_t) : value(scalar) {}
    Computed<T> operator[](int64_t) const { return value; }
    Computed<T> value;
};

template <typename T>
struct Source<AscendC::LocalTensor<T>> {
    static constexpr int kViews = 1;
    using Element = T;
    Source(const AscendC::LocalTensor<T>&, uint8_t* const*& next, int64_t start, int64_t count) {
        const T* elements = reinterpret_cast<const T*>(*next++) + start;
        if constexpr (kWidens<T>) {
            Widen(wide, elements, count);
            values = wide;
        } else {
            values = elements;
            (void)count;
        }
    }
    Computed<T> operator[](int64_t i) const { return values[i]; }
    const Computed<T>* values;
    float wide[kWidens<T> ? kChunk : 1];
};

template <typename T, typename Function, typename... Sources>
struct Chunk {
    Chunk(const Function& function, T* dst, int64_t count, const Sources&... sources) {
        Computed<T> results[kChunk];  // the destination may be a source
        for (int64_t i = 0; i < count; ++i) results[i] = function(sources[i]...);
        if constexpr (kWidens<T>) {
            Narrow(dst, results, count);
        } else {
            __builtin_memcpy(dst, results, count * sizeof(T));
        }
    }
};

// dst[i] = function(operands[i]...), where each operand is a LocalTensor or a scalar.
template <typename Function, typename T, typename First, typename... Rest>
void Map(const Opcode& op, const Shape& shape, const Function& function,
         const AscendC::LocalTensor<T>& dst, const First& first, const Rest&... rest) {
    View views[2 + sizeof...(Rest)] = {dst.View()};
    size_t count = 1;
    const auto add = [&](const auto& operand) {
        if constexpr (Source<std::decay_t<decltype(operand)>>::kViews)
            views[count++] = operand.View();
    };
    add(first), (add(rest), ...);

    const auto span = [&](uint8_t* const* operands, int64_t total) {
        for (int64_t start = 0; start < total; start += kChunk) {
            const int64_t size = total - start < kChunk ? total - start : kChunk;
            uint8_t* const* next = operands + 1;
            // Braces evaluate from left to right, which hands out the operands in order.
            Chunk<T, Function, Source<First>, Source<Rest>...>{
                function, reinterpret_cast<T*>(operands[0]) + start, size,
                Source<First>(first, next, start, size), Source<Rest>(rest, next, start, size)...};
        }
    };
    const auto call = [](const void* context, uint8_t* const* operands, int64_t total) {
        (*static_cast<decltype(&span)>(context))(operands, total);
    };
    MapSpans(op, shape, {views, count}, {kDType<typename Source<First>::Element>, kDType<T>}, call,
             &span);
}

}  // namespace ascsim
