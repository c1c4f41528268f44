// Reduces any tensor of the Tensor API to the few numbers that the cube's instructions take.
#pragma once

#include "ascsim/c_api/operands.h"
#include "ascsim/te/tensor.h"

namespace ascsim::te {

// `size` elements, in groups of `group` that are `step` apart within and `pitch` apart between.
struct Axis {
    int64_t size = 1, group = 1, step = 0, pitch = 0;

    // Whether memory runs along it, at least within a group.
    bool Runs() const { return (group > 1 ? step : pitch) == 1; }
};

// Equal matrices. ND and NZ run along their columns axis; DN and ZN are those, transposed.
struct Matrices {
    cube::Operand data;
    Axis batch, rows, columns;

    int64_t Bytes(int64_t elements) const { return elements * data.bits / 8; }
    bool IsPlain() const { return rows.group == 1 && columns.group == 1; }
    bool ByRows() const { return columns.Runs(); }
    cube::Operand At(int64_t index) const {
        return data.On(data.Shifted(Bytes(index * batch.pitch)));
    }
    Matrices Transposed() const { return {data, batch, columns, rows}; }
};

template <typename Shape, typename Stride>
Axis AxisOf(const Shape& shape, const Stride& stride) {
    if constexpr (Std::is_tuple_v<Shape>) {
        return {ProductOf(shape), int64_t(shape.head), int64_t(stride.head),
                int64_t(stride.tail.head)};
    } else {
        return {int64_t(shape), 1, 0, int64_t(stride)};
    }
}

template <typename Tensor>
cube::Operand DataOf(const Tensor& tensor) {
    using Place = typename Tensor::iterator::location;
    const auto address = reinterpret_cast<uintptr_t>(tensor.Data().Get());
    cube::Operand data =
        c::Numbered<typename Tensor::valueType>(address, Place::kUnit, Place::kMemory);
    if (tensor.GetCacheMode() == AscendC::CacheMode::CACHE_MODE_DISABLE) data.hint = Hint::kBYPASS;
    return data;
}

// A feature map is a matrix with a row for each pixel and a column for each channel. With
// `byLines`, each line of pixels is a matrix of the batch.
template <size_t h, typename Tensor>
Matrices PixelsOf(const Tensor& tensor, const Axis& channels, bool byLines) {
    const auto& layout = tensor.Layout();
    const Axis lines = AxisOf(layout.template Shape<h>(), layout.template Stride<h>());
    Axis pixels = AxisOf(layout.template Shape<h + 1>(), layout.template Stride<h + 1>());
    const Axis maps = AxisOf(layout.template Shape<0>(), layout.template Stride<0>());
    if (byLines && maps.size > 1)
        Unsupported("a copy of several feature maps that are sliced along W");
    if (byLines) return {DataOf(tensor), lines, pixels, channels};
    pixels.size *= lines.size;
    return {DataOf(tensor), maps, pixels, channels};
}

template <typename Tensor>
inline constexpr bool kIsMap = Tensor::rank > 2;
// The dimension of a feature map that is H.
template <typename Tensor>
inline constexpr size_t kHeight =
    std::is_same_v<AscendC::Te::GetLayoutPattern<typename Tensor::layoutType>,
                   AscendC::Te::NHWCLayoutPtn>
        ? 1
        : 2;

// Whether it is a feature map whose lines have gaps between them.
template <typename Tensor>
bool HasGaps(const Tensor& tensor) {
    if constexpr (kIsMap<Tensor>) {
        constexpr size_t h = kHeight<Tensor>;
        return tensor.Layout().template Capacity<h + 1>() !=
               int64_t(tensor.Layout().template Stride<h>());
    } else {
        return false;
    }
}

template <typename Tensor>
Matrices MatricesOf(const Tensor& tensor, bool byLines = false) {
    const auto shape = tensor.Shape();
    const auto stride = tensor.Stride();
    static_assert(Tensor::rank == 2 || Tensor::rank == 4 || Tensor::rank == 5,
                  "a tensor must be a matrix, a batch of them or a feature map");
    if constexpr (Tensor::rank == 5) {
        return PixelsOf<2>(tensor, AxisOf(Pick<4, 1>(shape), Pick<4, 1>(stride)), byLines);
    } else if constexpr (Tensor::rank == 4) {
        constexpr size_t h = kHeight<Tensor>, channel = h == 1 ? 3 : 1;
        return PixelsOf<h>(tensor, AxisOf(Pick<channel>(shape), Pick<channel>(stride)), byLines);
    } else if constexpr (!Std::is_tuple_v<decltype(shape.head)> &&
                         Std::is_tuple_v<decltype(shape.tail.head)>) {
        using AscendC::Te::Get;
        return {DataOf(tensor), AxisOf(shape.head, stride.head),
                AxisOf(Get<1, 0>(shape), Get<1, 0>(stride)),
                AxisOf(Get<1, 1>(shape), Get<1, 1>(stride))};
    } else {
        return {DataOf(tensor),
                {},
                AxisOf(shape.head, stride.head),
                AxisOf(shape.tail.head, stride.tail.head)};
    }
}

}  // namespace ascsim::te
