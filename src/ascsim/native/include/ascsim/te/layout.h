// The Tensor API's layouts: a shape and its strides, in elements.
#pragma once

#include "ascsim/te/tuples.h"

namespace AscendC::Te {

template <typename T, typename U, typename Info = Std::ignore_t>
class Layout {
public:
    static constexpr auto depth = ascsim::te::kDepth<T>;
    static constexpr auto rank = ascsim::te::kRank<T>;

    constexpr Layout(const T& shape = {}, const U& stride = {}) : shape_(shape), stride_(stride) {}
    constexpr const Layout& layout() const { return *this; }

    template <size_t... I>
    constexpr auto Shape() const {
        return ascsim::te::Pick<I...>(shape_);
    }
    template <size_t... I>
    constexpr auto Stride() const {
        return ascsim::te::Pick<I...>(stride_);
    }
    template <size_t... I>
    constexpr auto Get() const {
        return Te::Get<I...>(Std::make_tuple(shape_, stride_));
    }
    template <size_t... I>
    constexpr size_t Rank() const {
        return ascsim::te::kRank<decltype(Shape<I...>())>;
    }
    template <size_t... I>
    constexpr int64_t Size() const {
        return ascsim::ProductOf(Shape<I...>());
    }
    template <size_t... I>
    constexpr int64_t Capacity() const {
        return ascsim::te::CapacityOf(Shape<I...>(), Stride<I...>());
    }
    template <typename S>
    constexpr int64_t operator()(const S& coord) const {
        return Crd2Idx(coord, shape_, stride_);
    }

private:
    T shape_;
    U stride_;
};

template <typename T, typename U>
constexpr Layout<T, U> MakeLayout(const T& shape, const U& stride) {
    return {shape, stride};
}
template <typename T>
constexpr auto MakeLayout(const T& shape) {
    return Te::MakeLayout(shape, ascsim::te::RowMajor(shape));
}
template <typename Pattern, typename Trait, typename T, typename U>
constexpr Layout<T, U, Std::tuple<Pattern, Trait>> MakePatternLayout(const T& shape,
                                                                     const U& stride) {
    return {shape, stride};
}

#define ASCSIM_QUERY(Name, ...)                                    \
    template <size_t... Is, typename T, typename U, typename Info> \
    constexpr auto Name(const Layout<T, U, Info>& layout) {        \
        return __VA_ARGS__;                                        \
    }
ASCSIM_QUERY(GetShape, layout.template Shape<Is...>())
ASCSIM_QUERY(GetStride, layout.template Stride<Is...>())
ASCSIM_QUERY(Rank, layout.template Rank<Is...>())
ASCSIM_QUERY(Size, layout.template Size<Is...>())
ASCSIM_QUERY(Capacity, layout.template Capacity<Is...>())
ASCSIM_QUERY(Select, Te::MakeLayout(GetShape<Is...>(layout), GetStride<Is...>(layout)))
ASCSIM_QUERY(Get, Te::MakeLayout(Get<Is...>(layout.Shape()), Get<Is...>(layout.Stride())))
ASCSIM_QUERY(Coshape, Select<Is...>(layout)(Size<Is...>(layout) - 1) + 1)
ASCSIM_QUERY(Cosize, Coshape<Is...>(layout))
#undef ASCSIM_QUERY

}  // namespace AscendC::Te

namespace ascsim::te {

// Another shape and stride, in the same pattern.
template <typename T, typename U, typename Info, typename Shape, typename Stride>
constexpr AscendC::Te::Layout<Shape, Stride, Info> Reshaped(const AscendC::Te::Layout<T, U, Info>&,
                                                            const Shape& shape,
                                                            const Stride& stride) {
    return {shape, stride};
}

template <size_t index, size_t... marked>
using Mark =
    std::conditional_t<((index == marked) || ...), AscendC::Te::_1, AscendC::Te::Underscore>;

template <size_t... marked, size_t... all>
constexpr auto Marks(std::index_sequence<all...>) {
    return Std::tuple<Mark<all, marked...>...>();
}

}  // namespace ascsim::te

namespace AscendC::Te {

template <typename Pattern, typename T, typename U, typename Info>
constexpr auto Squeeze(const Layout<T, U, Info>& x, const Pattern& pattern) {
    using namespace ascsim::te;
    return Reshaped(x, Unwrapped(Without(x.Shape(), x.Shape(), pattern)),
                    Unwrapped(Without(x.Stride(), x.Shape(), pattern)));
}

// Of a layout or a tensor.
template <size_t... dims, typename T>
constexpr auto Squeeze(const T& x) {
    return Squeeze(x, ascsim::te::Marks<dims...>(std::make_index_sequence<T::rank>()));
}

}  // namespace AscendC::Te
