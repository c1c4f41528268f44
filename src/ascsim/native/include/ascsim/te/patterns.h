// The Tensor API's standard layouts. Each pattern gives the shape and stride of one matrix or map.
#pragma once

#include "ascsim/te/layout.h"

namespace AscendC::Te {

constexpr size_t C0_SIZE = 32;
template <typename T>
inline constexpr size_t C0_ELEMENT = 8 * C0_SIZE / ascsim::kBits<T>;

template <typename T, typename C0>
struct LayoutTrait {
    static constexpr C0 C0_ELEMENT{};
};
template <typename T = uint16_t>
using LayoutTraitDefault =
    LayoutTrait<Std::ignore_t, Std::Int<std::is_same_v<T, fp8_e8m0_t> ? 2 : C0_ELEMENT<T>>>;

}  // namespace AscendC::Te

namespace ascsim::te {

using AscendC::Te::_0, AscendC::Te::_1, AscendC::Te::_16, AscendC::Te::_2;

// A constant, a trait or a data type, as a trait.
template <typename T, typename = void>
struct TraitOf {
    using type = std::conditional_t<kIsConstant<T>, AscendC::Te::LayoutTrait<Std::ignore_t, T>,
                                    AscendC::Te::LayoutTraitDefault<T>>;
};
template <typename T>
struct TraitOf<T, std::void_t<decltype(T::C0_ELEMENT)>> {
    using type = T;
};

// `high` by `wide` tiles, as ((rows within, tiles down), (columns within, tiles across)).
template <typename High, typename Wide, typename RowStrides, typename ColumnStrides>
constexpr auto Tiled(int64_t rows, int64_t columns, High high, Wide wide, RowStrides down,
                     ColumnStrides across) {
    using AscendC::MakeShape;
    return AscendC::Te::MakeLayout(MakeShape(MakeShape(high, CeilDivide(rows, high)),
                                             MakeShape(wide, CeilDivide(columns, wide))),
                                   AscendC::MakeStride(down, across));
}

template <typename Pattern>
struct Transposing {
    template <typename C0>
    static constexpr auto Of(C0 c0, int64_t rows, int64_t columns) {
        return AscendC::Te::Select<1, 0>(Pattern::Of(c0, columns, rows));
    }
};

template <size_t rank>
struct FeatureMap {
    template <typename C0, typename... Sizes>
    static constexpr auto Of(C0, Sizes... sizes) {
        static_assert(sizeof...(Sizes) == rank, "give the size of each dimension of the pattern");
        return AscendC::Te::MakeLayout(AscendC::MakeShape(sizes...));
    }
};

}  // namespace ascsim::te

namespace AscendC::Te {

#define ASCSIM_PATTERN(Name, ...)                                                         \
    struct Name {                                                                         \
        template <typename C0>                                                            \
        static constexpr auto Of([[maybe_unused]] C0 c0, int64_t rows, int64_t columns) { \
            using ascsim::RoundUpTo, ascsim::te::Tiled;                                   \
            return __VA_ARGS__;                                                           \
        }                                                                                 \
    };
ASCSIM_PATTERN(NDLayoutPtn, Te::MakeLayout(MakeShape(rows, columns)))
ASCSIM_PATTERN(NDExtLayoutPtn,
               Tiled(rows, columns, _1{}, _1{}, MakeStride(_0{}, columns), MakeStride(_0{}, _1{})))
ASCSIM_PATTERN(NZLayoutPtn,
               Tiled(rows, columns, _16{}, c0, MakeStride(c0, Std::Int<16 * C0::value>{}),
                     MakeStride(_1{}, RoundUpTo(rows, 16) * int64_t{c0})))
ASCSIM_PATTERN(ZZLayoutPtn,
               Tiled(rows, columns, _16{}, c0, MakeStride(c0, 16 * RoundUpTo(columns, c0)),
                     MakeStride(_1{}, Std::Int<16 * C0::value>{})))
ASCSIM_PATTERN(ScaleADNLayoutPtn,
               Tiled(rows, columns, _1{}, _2{}, MakeStride(_0{}, _2{}), MakeStride(_1{}, 2 * rows)))
#undef ASCSIM_PATTERN

struct ScaleANDLayoutPtn : NDExtLayoutPtn {};
struct DNLayoutPtn : ascsim::te::Transposing<NDLayoutPtn> {};
struct DNExtLayoutPtn : ascsim::te::Transposing<NDExtLayoutPtn> {};
struct ZNLayoutPtn : ascsim::te::Transposing<NZLayoutPtn> {};
struct NNLayoutPtn : ascsim::te::Transposing<ZZLayoutPtn> {};
struct ScaleBDNLayoutPtn : ascsim::te::Transposing<ScaleANDLayoutPtn> {};
struct ScaleBNDLayoutPtn : ascsim::te::Transposing<ScaleADNLayoutPtn> {};
struct NCHWLayoutPtn : ascsim::te::FeatureMap<4> {};
struct NHWCLayoutPtn : ascsim::te::FeatureMap<4> {};
struct NC1HWC0LayoutPtn : ascsim::te::FeatureMap<5> {};

// Three sizes are a batch of matrices.
template <typename Pattern,
          typename TraitType = std::conditional_t<std::is_same_v<Pattern, NNLayoutPtn>, _2, _16>,
          typename First, typename... Rest>
constexpr auto MakeFrameLayout(const First& first, const Rest&... rest) {
    using Trait = typename ascsim::te::TraitOf<TraitType>::type;
    constexpr Std::Int<Trait::C0_ELEMENT> c0;
    if constexpr (sizeof...(Rest) == 2) {
        const auto one = Pattern::Of(c0, rest...);
        return MakePatternLayout<Pattern, Trait>(MakeShape(first, one.Shape()),
                                                 MakeStride(one.Capacity(), one.Stride()));
    } else {
        const auto one = Pattern::Of(c0, first, rest...);
        return MakePatternLayout<Pattern, Trait>(one.Shape(), one.Stride());
    }
}
template <typename Pattern, size_t c0, typename... Args>
constexpr auto MakeFrameLayout(const Args&... args) {
    return MakeFrameLayout<Pattern, Std::Int<c0>>(args...);
}

template <typename T>
struct GetPattern {
    using type = Std::ignore_t;
};
template <typename T, typename U, typename Pattern, typename Trait>
struct GetPattern<Layout<T, U, Std::tuple<Pattern, Trait>>> {
    using type = Pattern;
};
template <typename T, typename Down, typename Across>
struct GetPattern<Layout<T, Stride<Down, Across>>> {
    using type = std::conditional_t<
        std::is_same_v<Across, _1>, NDLayoutPtn,
        std::conditional_t<std::is_same_v<Down, _1>, DNLayoutPtn, Std::ignore_t>>;
};
template <typename T>
using GetLayoutPattern = typename GetPattern<Std::remove_cvref_t<T>>::type;

}  // namespace AscendC::Te
