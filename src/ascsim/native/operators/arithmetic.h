// The helpers of the vendor's operator repositories that hosts and kernels both have.
#pragma once

#include <cstdint>

namespace Ops::Base {

template <typename T>
constexpr T FloorDiv(T x, T y) {
    return y == 0 ? x : x / y;
}
template <typename T>
constexpr T CeilDiv(T x, T y) {
    return y == 0 ? x : x / y + (x % y != 0 && (x < 0) == (y < 0));
}
template <typename T>
constexpr T FloorAlign(T x, T unit) {
    return unit == 0 ? 0 : x / unit * unit;
}
template <typename T>
constexpr T CeilAlign(T x, T unit) {
    return CeilDiv(x, unit) * unit;
}

constexpr uint32_t GetUbBlockSize(const void* = nullptr) { return 32; }
constexpr uint32_t GetVRegSize(const void* = nullptr) { return 256; }

}  // namespace Ops::Base
