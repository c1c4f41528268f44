// The C API's loads that expand a feature map, image to column, and the registers that they read.
#pragma once

#include "ascsim/c_api/operands.h"
#include "ascsim/cube/load.h"

constexpr uint64_t ASC_DEFAULT_L13D_FMATRIX_CONFIG_VALUE = 0;
union asc_l13d_fmatrix_config {
    uint64_t config = ASC_DEFAULT_L13D_FMATRIX_CONFIG_VALUE;
    struct {
        uint16_t l1_height, l1_width;
        uint8_t padding_left_size, padding_right_size, padding_top_size, padding_bottom_size;
    };
};

constexpr uint64_t ASC_DEFAULT_LOAD3D_V2_CONFIG_VALUE = 0x10000;
union asc_load3d_v2_config {
    uint64_t config = ASC_DEFAULT_LOAD3D_V2_CONFIG_VALUE;
    struct {
        uint64_t rpt_stride : 16, rpt_time : 8, rpt_mode : 1, reserved2 : 39;
    };
};

#define ASCSIM_FEATURE_MAP(name, right)                                          \
    ASCSIM_C_CALL((inline), name, (const asc_l13d_fmatrix_config& config),       \
                  ascsim::cube::SetFeatureMap(config.l1_height, config.l1_width, \
                                              &config.padding_left_size, right))
ASCSIM_FEATURE_MAP(asc_set_l13d_fmatrix, false)
ASCSIM_FEATURE_MAP(asc_set_l13d_fmatrix_b, true)
#undef ASCSIM_FEATURE_MAP

ASCSIM_C_CALL((template <typename T>), asc_set_l13d_padding, (T config),
              ascsim::cube::SetMapPadding(ascsim::cube::Pattern(config)))
ASCSIM_C_CALL((inline), asc_set_l13d_rpt, (const asc_load3d_v2_config& config),
              ascsim::cube::SetMapRepeat(AscendC::LoadDataRepeatParam(config.rpt_stride,
                                                                      config.rpt_time,
                                                                      config.rpt_mode)))
ASCSIM_C_CALL((inline), asc_set_l13d_size, (int64_t value), ascsim::cube::SetMapBoundary(value))

#define ASCSIM_LOAD_3D(name, memory)                                                              \
    ASCSIM_C_TWINS((template <typename T>), name,                                                 \
                   (T * dst, const T* src, int64_t k_extension, int64_t m_extension,              \
                    int64_t k_start_pt, int64_t m_start_pt, int64_t stride_w, int64_t stride_h,   \
                    int64_t filter_w, int64_t filter_h, int64_t dilation_filter_w,                \
                    int64_t dilation_filter_h, bool filter_size_w, bool filter_size_h,            \
                    bool transpose, bool f_matrix_ctrl, int64_t channel_size),                    \
                   ascsim::cube::LoadColumns(                                                     \
                       ascsim::c::At(dst, ascsim::Memory::memory), ascsim::c::L1(src),            \
                       {channel_size, k_extension, m_extension, k_start_pt, m_start_pt, stride_w, \
                        stride_h, filter_w, filter_h, dilation_filter_w, dilation_filter_h,       \
                        transpose, false, filter_size_w, filter_size_h, f_matrix_ctrl}))
ASCSIM_LOAD_3D(asc_copy_l12l0a, kL0A)
ASCSIM_LOAD_3D(asc_copy_l12l0b, kL0B)
#undef ASCSIM_LOAD_3D
