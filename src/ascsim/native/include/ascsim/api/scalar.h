// Scalar conversions, bit counts and limits.
#pragma once

#include <stdlib.h>

#include "ascsim/api/std.h"
#include "ascsim/api/tensor.h"

// The compiler's built-ins. The packs make each a worse match than the standard library's
// function, or the program's own, of the same name.
template <typename T, typename... U, typename = std::enable_if_t<ascsim::kIsNumber<T>>>
constexpr auto max(T a, U... b) -> decltype(AscendC::Std::max(a, b...)) {
    return AscendC::Std::max(a, b...);
}
template <typename T, typename... U, typename = std::enable_if_t<ascsim::kIsNumber<T>>>
constexpr auto min(T a, U... b) -> decltype(AscendC::Std::min(a, b...)) {
    return AscendC::Std::min(a, b...);
}
template <typename T, typename... None, typename = std::enable_if_t<ascsim::kIsNumber<T>>>
auto sqrt(T value, None...) {
    return static_cast<std::conditional_t<std::is_integral_v<T>, double, T>>(__builtin_sqrt(value));
}

namespace AscendC {

inline bfloat16_t ToBfloat16(float fVal) { return fVal; }
template <typename T>
constexpr float ToFloat(const T& bVal) {
    if constexpr (ascsim::kBits<T> == 4) {
        return ascsim::Decode(ascsim::kDType<T>, bVal.bits & 15);
    } else {
        return static_cast<float>(bVal);
    }
}

inline bfloat16_t Cast(float fVal) { return fVal; }
template <typename T, typename U = float,
          typename = std::enable_if_t<std::is_class_v<T> && ascsim::kDType<T> != ascsim::DType{}>>
constexpr U Cast(T bVal) {
    return ToFloat(bVal);
}

template <typename T, typename U, auto roundMode>
U ScalarCast(T valueIn) {
    static_assert(std::is_same_v<T, float> && Std::is_one_of_v<U, half, int32_t>,
                  "a scalar Cast is from float, to half or int32_t");
    using Mode = decltype(roundMode);
    using ascsim::Rounding;
    constexpr Rounding rounding = roundMode == Mode::CAST_FLOOR   ? Rounding::kFloor
                                  : roundMode == Mode::CAST_CEIL  ? Rounding::kCeil
                                  : roundMode == Mode::CAST_ROUND ? Rounding::kNearestAway
                                  : roundMode == Mode::CAST_TRUNC ? Rounding::kTruncate
                                  : roundMode == Mode::CAST_ODD   ? Rounding::kOdd
                                                                  : Rounding::kNearestEven;
    if constexpr (std::is_same_v<U, half>) {
        return ascsim::BitCast<half, uint16_t>(
            ascsim::Encode(ascsim::DType::kHalf, valueIn, rounding));
    } else {
        const double whole = ascsim::RoundToWhole(valueIn, rounding);
        return whole != whole ? 0 : Std::min(Std::max(whole, INT32_MIN), INT32_MAX);
    }
}
template <typename T, typename U, auto roundMode>
U Cast(T valueIn) {
    return ScalarCast<T, U, roundMode>(valueIn);
}

inline int64_t CountLeadingZero(uint64_t valueIn) {
    return valueIn ? __builtin_clzll(valueIn) : 64;
}
inline int64_t CountBitsCntSameAsSignBit(int64_t valueIn) {
    return valueIn == 0 || valueIn == -1 ? -1 : __builtin_clrsbll(valueIn);
}
template <int countValue>
int64_t GetBitCount(uint64_t valueIn) {
    return __builtin_popcountll(countValue ? valueIn : ~valueIn);
}
template <int countValue>
int64_t GetSFFValue(uint64_t valueIn) {
    return __builtin_ffsll(countValue ? valueIn : ~valueIn) - 1;
}

inline int64_t ScalarCountLeadingZero(uint64_t valueIn) { return CountLeadingZero(valueIn); }
template <int countValue>
int64_t ScalarGetCountOfValue(uint64_t valueIn) {
    return GetBitCount<countValue>(valueIn);
}
template <int countValue>
int64_t ScalarGetSFFValue(uint64_t valueIn) {
    return GetSFFValue<countValue>(valueIn);
}

template <typename T>
class NumericLimits {
    static constexpr bool kWhole = std::is_integral_v<T>;
    static constexpr uint64_t kTop = uint64_t{1} << (8 * sizeof(T) - 1);
    static constexpr uint64_t kUnit = 1 << (sizeof(T) == 4 ? 23 : std::is_same_v<T, half> ? 10 : 7);
    static constexpr uint64_t kInfinity = kTop - kUnit;  // every bit of the exponent
    static constexpr uint64_t kLowestWhole = std::is_signed_v<T> ? kTop : 0;

    static constexpr T Of(uint64_t bits) {
        using Word = std::conditional_t<sizeof(T) == 4, uint32_t, uint16_t>;
        if constexpr (kWhole) {
            return static_cast<T>(bits);
        } else {
            return ascsim::BitCast<T>(static_cast<Word>(bits));
        }
    }

public:
#define ASCSIM_LIMIT(Name, bits)                                                          \
    static constexpr T Name() { return Of(bits); }                                        \
    static void Name(const LocalTensor<T>& dst, uint32_t count, ascsim::Site site = {}) { \
        const ascsim::Call call(site);                                                    \
        Duplicate(dst, Name(), count);                                                    \
    }
    ASCSIM_LIMIT(Max, kWhole ? ~kLowestWhole : kInfinity - 1)
    ASCSIM_LIMIT(Lowest, kWhole ? kLowestWhole : kTop + kInfinity - 1)
    ASCSIM_LIMIT(Min, kWhole ? kLowestWhole : kUnit)
    ASCSIM_LIMIT(Infinity, kInfinity)
    ASCSIM_LIMIT(NegativeInfinity, kTop + kInfinity)
    ASCSIM_LIMIT(QuietNaN, kInfinity + kUnit / 2)
    ASCSIM_LIMIT(SignalingNaN, kInfinity + kUnit / 4)
    ASCSIM_LIMIT(DeNormMin, 1)
#undef ASCSIM_LIMIT
};

}  // namespace AscendC
