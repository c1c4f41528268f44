// The bounds-checked copies that the toolkit ships.
#pragma once

#include <errno.h>
#include <string.h>

using errno_t = int;
#ifndef EOK
#define EOK 0
#endif

inline errno_t memmove_s(void* dest, size_t destMax, const void* src, size_t count) {
    if (!dest || !src) return EINVAL;
    if (destMax == 0 || count > destMax) return ERANGE;
    memmove(dest, src, count);
    return EOK;
}

inline errno_t memcpy_s(void* dest, size_t destMax, const void* src, size_t count) {
    return memmove_s(dest, destMax, src, count);
}

inline errno_t memset_s(void* dest, size_t destMax, int c, size_t count) {
    if (!dest) return EINVAL;
    memset(dest, c, count < destMax ? count : destMax);
    return destMax == 0 || count > destMax ? ERANGE : EOK;
}
