// The nested tuples that the Tensor API's shapes, strides and coordinates are made of.
#pragma once

#include "ascsim/api/layout.h"

namespace AscendC::Te {

using AscendC::Coord, AscendC::MakeCoord, AscendC::MakeShape, AscendC::MakeStride, AscendC::Shape,
    AscendC::Stride;

using _0 = Std::Int<0>;
using _1 = Std::Int<1>;
using _2 = Std::Int<2>;
using _4 = Std::Int<4>;
using _8 = Std::Int<8>;
using _16 = Std::Int<16>;
using _32 = Std::Int<32>;
using _64 = Std::Int<64>;
using _128 = Std::Int<128>;
using _256 = Std::Int<256>;

struct Underscore {};
inline constexpr Underscore _;

// Each index goes one level deeper.
template <size_t first, size_t... rest, typename... Types>
constexpr auto Get(const Std::tuple<Types...>& t) {
    if constexpr (sizeof...(rest) == 0) {
        return Std::get<first>(t);
    } else {
        return Get<rest...>(Std::get<first>(t));
    }
}

}  // namespace AscendC::Te

namespace ascsim::te {

namespace Std = AscendC::Std;

template <typename T>
inline constexpr size_t kRank = 1;
template <typename... Types>
inline constexpr size_t kRank<Std::tuple<Types...>> = sizeof...(Types);

template <typename T>
inline constexpr size_t kDepth = 0;
template <typename Head, typename... Tail>
inline constexpr size_t kDepth<Std::tuple<Head, Tail...>> =
    Std::max(kDepth<Head> + 1, kDepth<Std::tuple<Tail...>>);

template <typename T>
inline constexpr bool kIsConstant = false;
template <typename T, T value>
inline constexpr bool kIsConstant<std::integral_constant<T, value>> = true;

// The whole tuple, one of its elements, or a tuple of several.
template <size_t... indices, typename Tuple>
constexpr auto Pick(const Tuple& t) {
    if constexpr (sizeof...(indices) == 0) {
        return t;
    } else if constexpr (sizeof...(indices) == 1) {
        return Std::get<indices...>(t);
    } else {
        return Std::make_tuple(Std::get<indices>(t)...);
    }
}

template <typename Head, typename... Tail>
constexpr Std::tuple<Head, Tail...> Prepend(const Head& head, const Std::tuple<Tail...>& tail) {
    Std::tuple<Head, Tail...> joined;
    joined.head = head, joined.tail = tail;
    return joined;
}

// The most that any one dimension spans.
template <typename Shape, typename Stride>
constexpr int64_t CapacityOf(const Shape& shape, const Stride& stride) {
    if constexpr (!Std::is_tuple_v<Shape>) {
        return static_cast<int64_t>(shape) * static_cast<int64_t>(stride);
    } else if constexpr (kRank<Shape> == 0) {
        return 0;
    } else {
        return Std::max(CapacityOf(shape.head, stride.head), CapacityOf(shape.tail, stride.tail));
    }
}

// The strides of a flat shape whose last dimension is the fastest.
template <typename Head, typename... Tail>
constexpr auto RowMajor(const Std::tuple<Head, Tail...>& shape) {
    static_assert(!Std::is_tuple_v<Head>, "a nested shape needs its strides");
    if constexpr (sizeof...(Tail) == 0) {
        return Std::make_tuple(Std::Int<1>{});
    } else {
        return Prepend(ProductOf(shape.tail), RowMajor(shape.tail));
    }
}

// What lies from `coord` on, up to `wanted`. A number for a dimension of fractals keeps them whole.
template <typename Shape, typename Coord, typename Wanted>
constexpr auto Remaining(const Shape& shape, const Coord& coord, const Wanted& wanted) {
    if constexpr (!Std::is_tuple_v<Shape>) {
        return Std::min(ProductOf(wanted),
                        static_cast<int64_t>(shape) - static_cast<int64_t>(coord));
    } else if constexpr (!Std::is_tuple_v<Coord>) {
        static_assert(kRank<Shape> == 2, "the coordinate must have the structure of the shape");
        const int64_t inner = shape.head;
        return Std::make_tuple(shape.head, Remaining(shape.tail.head, coord / inner,
                                                     CeilDivide(ProductOf(wanted), inner)));
    } else if constexpr (kRank<Shape> == 0) {
        return shape;
    } else {
        return Prepend(Remaining(shape.head, coord.head, wanted.head),
                       Remaining(shape.tail, coord.tail, wanted.tail));
    }
}

template <typename Tuple>
constexpr auto Unwrapped(const Tuple& t) {
    if constexpr (kRank<Tuple> == 1 && kDepth<Tuple> > 1) {
        return t.head;
    } else {
        return t;
    }
}

// `values` without the dimensions that `pattern` marks with _1, unless `shape` is known to be
// larger.
template <typename Values, typename Shape, typename Pattern>
constexpr auto Without(const Values& values, const Shape& shape, const Pattern& pattern) {
    if constexpr (kRank<Shape> == 0) {
        return values;
    } else {
        using Size = decltype(shape.head);
        using Mark = decltype(pattern.head);
        const auto rest = Without(values.tail, shape.tail, pattern.tail);
        if constexpr (Std::is_tuple_v<Mark>) {
            return Prepend(Unwrapped(Without(values.head, shape.head, pattern.head)), rest);
        } else if constexpr (kIsConstant<Mark> &&
                             (std::is_integral_v<Size> || std::is_same_v<Size, Mark>)) {
            return rest;
        } else {
            return Prepend(values.head, rest);
        }
    }
}

}  // namespace ascsim::te
