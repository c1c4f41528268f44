// Integer intrinsics, and reading a value's bits as another type.
#pragma once

#include "ascsim/core/numbers.h"

namespace ascsim::simt {
// What a bit-counting intrinsic takes a value as.
template <typename T>
using Word = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
}  // namespace ascsim::simt

template <typename T>
int __popc(T x) {
    return __builtin_popcountll(ascsim::simt::Word<T>(x));
}
template <typename T>
int __ffs(T x) {
    return __builtin_ffsll(ascsim::simt::Word<T>(x));
}
template <typename T>
int __clz(T x) {
    const ascsim::simt::Word<T> word = x;
    return (word ? __builtin_clzll(word) : 64) - (64 - 8 * sizeof word);
}
template <typename T>
ascsim::simt::Word<T> __brev(T x) {
    ascsim::simt::Word<T> word = x, reversed = 0;
    for (size_t bit = 0; bit < 8 * sizeof word; ++bit) reversed = reversed << 1 | (word >> bit & 1);
    return reversed;
}
inline unsigned __byte_perm(unsigned x, unsigned y, unsigned s) {
    const uint64_t bytes = uint64_t{y} << 32 | x;
    unsigned result = 0;
    for (int i = 0; i < 4; ++i) result |= (bytes >> 8 * (s >> 4 * i & 7) & 0xFF) << 8 * i;
    return result;
}

inline int __mulhi(int x, int y) { return int64_t{x} * y >> 32; }
inline unsigned __umulhi(unsigned x, unsigned y) { return uint64_t{x} * y >> 32; }
inline long long __mul64hi(long long x, long long y) { return __int128_t{x} * y >> 64; }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
    return __uint128_t{x} * y >> 64;
}
inline long long __mul_i32toi64(int x, int y) { return int64_t{x} * y; }
inline unsigned long long __mul_i32toi64(unsigned x, unsigned y) { return uint64_t{x} * y; }
inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xFFFFFF) * (y & 0xFFFFFF); }
inline int __mul24(int x, int y) { return (x * 256 >> 8) * (y * 256 >> 8); }

inline int __hadd(int x, int y) { return (int64_t{x} + y) >> 1; }
inline int __rhadd(int x, int y) { return (int64_t{x} + y + 1) >> 1; }
inline unsigned __uhadd(unsigned x, unsigned y) { return (uint64_t{x} + y) >> 1; }
inline unsigned __urhadd(unsigned x, unsigned y) { return (uint64_t{x} + y + 1) >> 1; }
inline unsigned __sad(int x, int y, unsigned z) { return (x > y ? x - y : y - x) + z; }
inline unsigned __usad(unsigned x, unsigned y, unsigned z) { return (x > y ? x - y : y - x) + z; }

inline int __float_as_int(float x) { return ascsim::BitCast<int>(x); }
inline unsigned __float_as_uint(float x) { return ascsim::BitCast<unsigned>(x); }
inline float __int_as_float(int x) { return ascsim::BitCast<float>(x); }
inline float __uint_as_float(unsigned x) { return ascsim::BitCast<float>(x); }
inline half __ushort_as_half(unsigned short x) { return ascsim::BitCast<half>(x); }
inline bfloat16_t __ushort_as_bfloat16(unsigned short x) { return ascsim::BitCast<bfloat16_t>(x); }
