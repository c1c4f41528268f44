// The short vector types.
#pragma once

#include "ascsim/simt/collective.h"

namespace ascsim::simt {

template <typename T>
struct alignas(2 * sizeof(T)) Pair {
    T x, y;
};
template <typename T>
struct alignas(4 * sizeof(T)) Quad {
    T x, y, z, w;
};

#define ASCSIM_OPERATOR(op)                                                  \
    template <typename T>                                                    \
    Pair<T> operator op(Pair<T> a, Pair<T> b) {                              \
        return {T(a.x op b.x), T(a.y op b.y)};                               \
    }                                                                        \
    template <typename T>                                                    \
    Quad<T> operator op(Quad<T> a, Quad<T> b) {                              \
        return {T(a.x op b.x), T(a.y op b.y), T(a.z op b.z), T(a.w op b.w)}; \
    }                                                                        \
    template <typename T>                                                    \
    Pair<T>& operator op## = (Pair<T> & a, Pair<T> b) {                      \
        return a = a op b;                                                   \
    }                                                                        \
    template <typename T>                                                    \
    Quad<T>& operator op## = (Quad<T> & a, Quad<T> b) {                      \
        return a = a op b;                                                   \
    }
ASCSIM_OPERATOR(+)
ASCSIM_OPERATOR(-)
ASCSIM_OPERATOR(*)
ASCSIM_OPERATOR(/)
#undef ASCSIM_OPERATOR

template <typename T>
Pair<T> operator-(Pair<T> a) {
    return {T(-a.x), T(-a.y)};
}
template <typename T>
Pair<T> Larger(Pair<T> a, Pair<T> b) {
    return {Larger(a.x, b.x), Larger(a.y, b.y)};
}
template <typename T>
Pair<T> Smaller(Pair<T> a, Pair<T> b) {
    return {Smaller(a.x, b.x), Smaller(a.y, b.y)};
}

}  // namespace ascsim::simt

#define ASCSIM_VECTORS(name, T)                                   \
    using name##2 = ascsim::simt::Pair<T>;                        \
    using name##4 = ascsim::simt::Quad<T>;                        \
    constexpr name##2 make_##name##2(T x, T y) { return {x, y}; } \
    constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
ASCSIM_VECTORS(char, signed char)
ASCSIM_VECTORS(uchar, unsigned char)
ASCSIM_VECTORS(short, short)
ASCSIM_VECTORS(ushort, unsigned short)
ASCSIM_VECTORS(int, int)
ASCSIM_VECTORS(uint, unsigned)
ASCSIM_VECTORS(long, long)
ASCSIM_VECTORS(ulong, unsigned long)
ASCSIM_VECTORS(longlong, long long)
ASCSIM_VECTORS(ulonglong, unsigned long long)
ASCSIM_VECTORS(float, float)
#undef ASCSIM_VECTORS

using half2 = ascsim::simt::Pair<half>;
using bfloat16x2_t = ascsim::simt::Pair<bfloat16_t>;
using hifloat8x2_t = ascsim::simt::Pair<hifloat8_t>;
using float8_e4m3x2_t = ascsim::simt::Pair<fp8_e4m3fn_t>;
using float8_e5m2x2_t = ascsim::simt::Pair<fp8_e5m2_t>;
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;

constexpr half2 make_half2(half x, half y) { return {x, y}; }
constexpr bfloat16x2_t make_bfloat162(bfloat16_t x, bfloat16_t y) { return {x, y}; }
