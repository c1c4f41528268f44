// Layouts, and tensors whose type carries one.
#pragma once

#include "ascsim/api/std.h"
#include "ascsim/api/tensor.h"

namespace ascsim {

// The number of elements in a shape, which may be nested.
template <typename Shape>
constexpr int64_t ProductOf(const Shape& shape) {
    if constexpr (!AscendC::Std::is_tuple_v<Shape>) {
        return shape;
    } else if constexpr (AscendC::Std::tuple_size_v<Shape> == 0) {
        return 1;
    } else {
        return ProductOf(shape.head) * ProductOf(shape.tail);
    }
}

}  // namespace ascsim

namespace AscendC {

#define ASCSIM_TUPLE(Name)                                        \
    template <typename... Types>                                  \
    using Name = Std::tuple<Types...>;                            \
    template <typename... Types>                                  \
    constexpr Name<Types...> Make##Name(const Types&... values) { \
        return {values...};                                       \
    }
ASCSIM_TUPLE(Shape)
ASCSIM_TUPLE(Stride)
ASCSIM_TUPLE(Coord)
#undef ASCSIM_TUPLE

// A number in place of a nested coordinate counts through it, first dimension fastest.
template <typename CoordType, typename ShapeType, typename StrideType>
constexpr int64_t Crd2Idx(const CoordType& coord, const ShapeType& shape,
                          const StrideType& stride) {
    if constexpr (!Std::is_tuple_v<ShapeType>) {
        return static_cast<int64_t>(coord) * static_cast<int64_t>(stride);
    } else if constexpr (Std::tuple_size_v<ShapeType> == 0) {
        return 0;
    } else if constexpr (Std::is_tuple_v<CoordType>) {
        return Crd2Idx(coord.head, shape.head, stride.head) +
               Crd2Idx(coord.tail, shape.tail, stride.tail);
    } else if constexpr (Std::tuple_size_v<ShapeType> == 1) {
        return Crd2Idx(coord, shape.head, stride.head);
    } else {
        const int64_t size = ascsim::ProductOf(shape.head);
        return Crd2Idx(coord % size, shape.head, stride.head) +
               Crd2Idx(coord / size, shape.tail, stride.tail);
    }
}

template <typename ShapeType, typename StrideType>
class Layout {
public:
    constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {})
        : shape_(shape), stride_(stride) {}
    constexpr const ShapeType& GetShape() const { return shape_; }
    constexpr const StrideType& GetStride() const { return stride_; }
    constexpr int64_t GetSize() const { return ascsim::ProductOf(shape_); }
    template <typename CoordType>
    constexpr int64_t operator()(const CoordType& coord) const {
        return Crd2Idx(coord, shape_, stride_);
    }

private:
    ShapeType shape_;
    StrideType stride_;
};

template <typename ShapeType, typename StrideType>
constexpr Layout<ShapeType, StrideType> MakeLayout(const ShapeType& shape,
                                                   const StrideType& stride) {
    return {shape, stride};
}

template <typename CoordType, typename ShapeType, typename StrideType>
constexpr int64_t Crd2Idx(const CoordType& coord, const Layout<ShapeType, StrideType>& layout) {
    return layout(coord);
}

template <typename T>
struct is_layout : Std::false_type {};
template <typename ShapeType, typename StrideType>
struct is_layout<Layout<ShapeType, StrideType>> : Std::true_type {};

}  // namespace AscendC

namespace ascsim {

template <typename T, AscendC::TPosition pos, typename LayoutType>
class Trait {
public:
    using LiteType = T;
    using LiteLayoutType = LayoutType;
    static constexpr AscendC::TPosition tPos = pos;

    constexpr Trait(const LayoutType& layout = {}) : layout_(layout) {}
    constexpr LayoutType& GetLayout() { return layout_; }
    constexpr const LayoutType& GetLayout() const { return layout_; }
    constexpr void SetLayout(const LayoutType& layout) { layout_ = layout; }
    constexpr auto GetShape() const { return layout_.GetShape(); }
    constexpr auto GetStride() const { return layout_.GetStride(); }

private:
    LayoutType layout_;
};

using NoLayout = AscendC::Layout<AscendC::Shape<>, AscendC::Stride<>>;

// Without a layout a trait says nothing that T does not, so it is T, and every API takes it.
template <typename T, AscendC::TPosition pos, typename LayoutType>
using TraitOrType =
    std::conditional_t<std::is_same_v<LayoutType, NoLayout>, T, Trait<T, pos, LayoutType>>;

}  // namespace ascsim

namespace AscendC {

template <typename T, TPosition pos = TPosition::GM, typename LayoutType = ascsim::NoLayout>
using TensorTrait = ascsim::TraitOrType<T, pos, LayoutType>;

template <typename T, TPosition pos, typename LayoutType>
constexpr ascsim::Trait<T, pos, LayoutType> MakeTensorTrait(const LayoutType& t) {
    return t;
}

template <typename T>
struct is_tensorTrait : Std::false_type {};
template <typename T, TPosition pos, typename LayoutType>
struct is_tensorTrait<ascsim::Trait<T, pos, LayoutType>> : Std::true_type {};

template <typename T>
using PrimT = typename LocalTensor<T>::PrimType;

template <typename T, TPosition pos, typename LayoutType>
class LocalTensor<ascsim::Trait<T, pos, LayoutType>> : public LocalTensor<T> {
public:
    LocalTensor() {}
    explicit LocalTensor(uint32_t addr, ascsim::Site site = {})
        : LocalTensor<T>(pos, addr, LayoutType().GetSize(), site) {}
};

}  // namespace AscendC
