// The element types, formats and status codes of host code.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ge {

using graphStatus = uint32_t;
using Status = uint32_t;
using char_t = char;
using float32_t = float;
using float64_t = double;

constexpr graphStatus GRAPH_SUCCESS = 0, GRAPH_FAILED = 0xFFFFFFFF, GRAPH_PARAM_INVALID = 50331649;
constexpr Status SUCCESS = 0, FAILED = 0xFFFFFFFF;
constexpr int64_t UNKNOWN_DIM = -1, UNKNOWN_DIM_NUM = -2;
constexpr int kDataTypeSizeBitOffset = 1000;

// Name, value, bits.
// clang-format off
#define ASCSIM_DATA_TYPES(F)                                                                    \
    F(FLOAT, 0, 32) F(FLOAT16, 1, 16) F(INT8, 2, 8) F(INT32, 3, 32) F(UINT8, 4, 8)              \
    F(INT16, 6, 16) F(UINT16, 7, 16) F(UINT32, 8, 32) F(INT64, 9, 64) F(UINT64, 10, 64)         \
    F(DOUBLE, 11, 64) F(BOOL, 12, 8) F(STRING, 13, 0) F(COMPLEX64, 16, 64)                      \
    F(COMPLEX128, 17, 128) F(QINT8, 18, 8) F(QINT16, 19, 16) F(QINT32, 20, 32) F(QUINT8, 21, 8) \
    F(QUINT16, 22, 16) F(BF16, 27, 16) F(UNDEFINED, 28, 0) F(INT4, 29, 4) F(UINT1, 30, 1)       \
    F(INT2, 31, 2) F(UINT2, 32, 2) F(COMPLEX32, 33, 32) F(HIFLOAT8, 34, 8)                      \
    F(FLOAT8_E5M2, 35, 8) F(FLOAT8_E4M3FN, 36, 8) F(FLOAT8_E8M0, 37, 8) F(FLOAT4_E2M1, 40, 4)   \
    F(FLOAT4_E1M2, 41, 4) F(DUAL_SUB_INT8, 14, 8) F(DUAL_SUB_UINT8, 15, 8) F(RESOURCE, 23, 0)   \
    F(STRING_REF, 24, 0) F(DUAL, 25, 0) F(VARIANT, 26, 0) F(MAX, 43, 0)
#define ASCSIM_FORMATS(F)                                                                       \
    F(NCHW, 0) F(NHWC, 1) F(ND, 2) F(NC1HWC0, 3) F(FRACTAL_Z, 4) F(NC1HWC0_C04, 12)             \
    F(FRACTAL_Z_C04, 13) F(CHWN, 14) F(HWCN, 16) F(C1HWNCoC0, 25) F(NDHWC, 27)                  \
    F(FRACTAL_ZZ, 28) F(FRACTAL_NZ, 29) F(NCDHW, 30) F(DHWCN, 31) F(NDC1HWC0, 32)               \
    F(FRACTAL_Z_3D, 33) F(CN, 34) F(NC, 35) F(RESERVED, 40) F(ALL, 41) F(NULL, 42) F(NCL, 47)
// clang-format on

#define ASCSIM_ROW(name, value, bits) DT_##name = value,
enum DataType { ASCSIM_DATA_TYPES(ASCSIM_ROW) };
#undef ASCSIM_ROW

#define ASCSIM_ROW(name, value) FORMAT_##name = value,
enum Format { ASCSIM_FORMATS(ASCSIM_ROW) };
#undef ASCSIM_ROW

// Bytes; for a type of less than a byte, kDataTypeSizeBitOffset plus its bits; or else -1.
constexpr int GetSizeByDataType(DataType type) {
#define ASCSIM_ROW(name, value, bits) \
    if (type == value && bits > 0) return bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
    ASCSIM_DATA_TYPES(ASCSIM_ROW)
#undef ASCSIM_ROW
    return -1;
}

constexpr int64_t GetSizeInBytes(int64_t count, DataType type) {
    const int size = GetSizeByDataType(type);
    if (size < 0 || count < 0) return -1;
    return size < kDataTypeSizeBitOffset ? count * size
                                         : (count * (size - kDataTypeSizeBitOffset) + 7) / 8;
}

constexpr int32_t GetPrimaryFormat(int32_t format) { return format & 0xFF; }

}  // namespace ge
