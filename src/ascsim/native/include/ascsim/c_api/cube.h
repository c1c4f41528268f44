// The cube in the C API: operands in, the product, and results out.
#pragma once

#include "ascsim/api/fixpipe.h"
#include "ascsim/c_api/operands.h"
#include "ascsim/cube/copy.h"
#include "ascsim/cube/load.h"
#include "ascsim/cube/mmad.h"

enum QuantMode_post { NoConv };

constexpr uint64_t ASC_FILL_VALUE_DEFAULT_VALUE = 0;
union asc_fill_value_config {
    uint64_t config = ASC_FILL_VALUE_DEFAULT_VALUE;
    struct {
        uint64_t repeat : 15, reserved1 : 1, blk_num : 15, reserved2 : 1;
        uint64_t dst_gap : 15, reserved3 : 17;
    };
};

namespace ascsim::c {

template <typename T>
cube::Operand L1(const T* pointer) {
    return At(pointer, Memory::kL1);
}

// Some parameters are addresses in a buffer, divided by `unit`.
template <typename T>
cube::Operand Numbered(uint64_t address, int unit, Memory memory) {
    return At(reinterpret_cast<const T*>(address * unit), memory);
}

// An integer is a pattern of 32 bits, and anything else one of 16.
template <typename T, typename Value>
void Fill(const T* dst, Memory memory, Value value, asc_fill_value_config config) {
    using Narrow = std::conditional_t<std::is_same_v<T, bfloat16_t>, T, half>;
    using Unit = std::conditional_t<std::is_integral_v<Value>, uint32_t, Narrow>;
    cube::FillBlocks(At(reinterpret_cast<const Unit*>(dst), memory), config.repeat, config.blk_num,
                     config.dst_gap, cube::Pattern(static_cast<Unit>(value)));
}

template <typename T>
void CopyBias(uint64_t dst, const T* src, bool converts, const Rows& bursts) {
    cube::Operand from = L1(src);
    const cube::Operand to = Numbered<float>(dst, 1, Memory::kBT);
    if (!converts) return CopyBlocks(to, from, from.dtype, bursts);
    if (std::is_void_v<T>) from = L1(reinterpret_cast<const half*>(src));
    cube::CopyBias(to, from, bursts);
}

// `option` is disable_gemv on dav-3510, and k_direction_align on dav-2201.
inline AscendC::MmadParams Product(int64_t m, int64_t k, int64_t n, uint8_t unitFlag, bool option,
                                   bool fromBias, bool fromZero) {
    AscendC::MmadParams params(m, n, k, unitFlag, fromBias, fromZero);
    (__NPU_ARCH__ == 3510 ? params.disableGemv : params.kDirectionAlign) = option;
    return params;
}

// The stride of NZ output counts elements on dav-3510, and blocks of 32 bytes on dav-2201.
inline void Drain(const cube::Operand& dst, const cube::Operand& src, int64_t n, int64_t m,
                  int64_t dstStride, int64_t srcStride, uint8_t unitFlag, uint64_t mode,
                  uint8_t relu, bool split, bool toNd) {
    if (!Within({"quant_pre", {0, VQF322F32_PRE}, {0, VQF322F32_PRE}}, mode)) return;
    if (relu > 1) Unsupported("a ReLU with a slope");
    AscendC::DataCopyCO12DstParams params(n, m, dstStride, srcStride, QuantMode_t(mode), relu,
                                          split, toNd);
    params.unitFlag = unitFlag;
    cube::Drain drain = params.Lowered(dst.element);
    if (__NPU_ARCH__ == 3510) drain.dstStride = dstStride;
    cube::Fixpipe(dst, src, nullptr, drain);
}

}  // namespace ascsim::c

#define ASCSIM_FILL(name, memory)                                               \
    ASCSIM_C_TWINS((template <typename T, typename Value>), name,               \
                   (T * dst, Value value, const asc_fill_value_config& config), \
                   ascsim::c::Fill(dst, ascsim::Memory::memory, value, config))
ASCSIM_FILL(asc_fill_l1, kL1)
ASCSIM_FILL(asc_fill_l0a, kL0A)
ASCSIM_FILL(asc_fill_l0b, kL0B)
#undef ASCSIM_FILL

ASCSIM_C_TWINS((inline), asc_copy_l12bt, (uint64_t dst, const void* src, uint32_t size),
               ascsim::CopyCount(ascsim::c::Numbered<void>(dst, 1, ascsim::Memory::kBT),
                                 ascsim::c::L1(src), ascsim::DType::kFloat, size))
ASCSIM_C_TWINS((template <typename T>), asc_copy_l12bt,
               (uint64_t dst, const T* src, bool conv_control, int64_t n_burst, int64_t len_burst,
                int64_t source_gap, int64_t dst_gap),
               ascsim::c::CopyBias(dst, src, conv_control,
                                   {n_burst, len_burst, source_gap, dst_gap}))

#define ASCSIM_MMAD(name, kind)                                                                    \
    ASCSIM_C_TWINS((template <typename C, typename A, typename B>), name,                          \
                   (C * c_matrix, const A* a_matrix, const B* b_matrix, int64_t left_height,       \
                    int64_t n_dim, int64_t right_width, uint8_t unit_flag, bool option,            \
                    bool c_matrix_source, bool c_matrix_init_val),                                 \
                   ascsim::cube::Multiply(                                                         \
                       ascsim::cube::Product::kind, ascsim::c::At(c_matrix, ascsim::Memory::kL0C), \
                       ascsim::c::At(a_matrix, ascsim::Memory::kL0A),                              \
                       ascsim::c::At(b_matrix, ascsim::Memory::kL0B), nullptr,                     \
                       ascsim::c::Product(left_height, n_dim, right_width, unit_flag, option,      \
                                          c_matrix_source, c_matrix_init_val)))
ASCSIM_MMAD(asc_mmad, kDense)
ASCSIM_MMAD(asc_mmad_mx, kScaled)
#undef ASCSIM_MMAD

ASCSIM_C_CALL((inline), asc_set_l0c2gm_nz2nd,
              (int64_t nd_num, int64_t src_nd_stride, int64_t dst_nd_stride),
              AscendC::SetFixpipeNz2ndFlag(nd_num, src_nd_stride, dst_nd_stride))
ASCSIM_C_CALL((inline), asc_set_l0c_copy_prequant, (uint64_t config),
              AscendC::SetFixpipePreQuantFlag(config))
// The first parameter is the address of ReLU slopes, which no supported mode reads.
ASCSIM_C_CALL((inline), asc_set_l0c2gm_config,
              (uint64_t, uint64_t quant_pre, bool enable_unit_flag),
              ascsim::State<ascsim::cube::DrainRegisters>().scales =
                  ascsim::c::Numbered<uint64_t>(quant_pre, 128, ascsim::Memory::kFB);
              if (enable_unit_flag) ascsim::cube::ClearUnitFlags())

// `params` makes the engine's struct from the parameters that follow it.
#define ASCSIM_LOAD(name, memory, Function, params, ...)                                \
    ASCSIM_C_TWINS((template <typename T>), name, (T * dst, const T* src, __VA_ARGS__), \
                   ascsim::cube::Function(ascsim::c::At(dst, ascsim::Memory::memory),   \
                                          ascsim::c::L1(src), AscendC::params))

#if __NPU_ARCH__ == 3510

namespace ascsim::c {

struct NzRegister {
    static constexpr Lifetime kLifetime = Lifetime::kRegister;
    uint64_t config = 0;
};

// The source's strides are in bytes, and the register's in blocks.
template <typename Params>
Params ToNz(int64_t element, int64_t rowBytes, int64_t n, int64_t d, int64_t matrixBytes) {
    const auto field = [config = State<NzRegister>().config](int index) {
        return static_cast<int64_t>(config >> 16 * index & 0xffff);
    };
    return {field(0),           n,        d,        matrixBytes / element,
            rowBytes / element, field(2), field(1), field(3) * kBlockBytes / element};
}

}  // namespace ascsim::c

ASCSIM_C_CALL((inline), asc_set_gm2l1_nz_para, (uint64_t config),
              ascsim::State<ascsim::c::NzRegister>().config = config)

#define ASCSIM_TO_NZ(name, Function)                                                              \
    ASCSIM_C_TWINS((template <typename T>), name,                                                 \
                   (T * dst, const T* src, int64_t loop1_src_stride, uint8_t l2_cache_ctl,        \
                    int64_t n_value, int64_t d_value, int64_t loop4_src_stride, bool smallc0_en), \
                   ascsim::cube::Function(                                                        \
                       ascsim::c::L1(dst), ascsim::c::Global(src, l2_cache_ctl),                  \
                       ascsim::c::ToNz<AscendC::Function##Params>(                                \
                           sizeof(T), loop1_src_stride, n_value, d_value, loop4_src_stride),      \
                       smallc0_en))
ASCSIM_TO_NZ(asc_copy_gm2l1_nd2nz, Nd2Nz)
ASCSIM_TO_NZ(asc_copy_gm2l1_dn2nz, Dn2Nz)
#undef ASCSIM_TO_NZ

// The reference gives no unit for the strides, so only one burst is supported.
ASCSIM_C_TWINS((inline), asc_copy_gm2l1,
               (void* dst, const void* src, int64_t n_burst, int64_t len_burst,
                uint8_t pad_func_mode, int64_t, int64_t),
               if (pad_func_mode || n_burst > 1)
                   ascsim::Unsupported("a copy to L1 with padding or with several bursts");
               ascsim::CopyBlocks(ascsim::c::L1(dst), ascsim::c::Global(src),
                                  ascsim::DType::kUint8_t, {n_burst, len_burst, 0, 0}))

#define ASCSIM_LOAD_2D(name, memory, transposes)                                                   \
    ASCSIM_LOAD(name, memory, Load,                                                                \
                LoadData2DParamsV2(m_start_position, k_start_position, m_step, k_step, src_stride, \
                                   dst_stride, transposes, 0),                                     \
                int64_t m_start_position, int64_t k_start_position, int64_t m_step,                \
                int64_t k_step, int64_t src_stride, int64_t dst_stride)
ASCSIM_LOAD(asc_copy_l12l0b_trans, kL0B, LoadTransposed,
            LoadData2dTransposeParamsV2(index_id, repeat, src_stride, dst_gap, dst_frac_gap,
                                        src_frac_gap),
            int64_t index_id, int64_t repeat, int64_t src_stride, int64_t dst_gap,
            int64_t dst_frac_gap, int64_t src_frac_gap)

// `dst` is a sixteenth of the matrix's address.
#define ASCSIM_LOAD_SCALES(name, memory)                                                           \
    ASCSIM_C_TWINS((inline), name,                                                                 \
                   (uint64_t dst, const fp8_e8m0_t* src, int64_t x_start_pos, int64_t y_start_pos, \
                    int64_t x_step, int64_t y_step, int64_t src_stride, int64_t dst_stride),       \
                   ascsim::cube::LoadScales(                                                       \
                       ascsim::c::Numbered<fp8_e4m3fn_t>(dst, 16, ascsim::Memory::memory),         \
                       ascsim::c::L1(src),                                                         \
                       {x_start_pos, y_start_pos, x_step, y_step, src_stride, dst_stride}))
ASCSIM_LOAD_SCALES(asc_copy_l12l0a_mx, kL0A)
ASCSIM_LOAD_SCALES(asc_copy_l12l0b_mx, kL0B)
#undef ASCSIM_LOAD_SCALES

ASCSIM_C_TWINS((template <typename T, typename U>), asc_copy_l0c2gm,
               (T * dst_addr, const U* src_addr, int64_t n_size, int64_t m_size,
                int64_t loop_dst_stride, int64_t loop_src_stride, uint8_t l2_cache_ctl,
                uint8_t clip_relu_pre, uint8_t unit_flag_ctl, uint64_t quant_pre, uint8_t relu_pre,
                bool split_en, bool nz2nd_en, uint64_t quant_post, uint8_t relu_post,
                bool clip_relu_post, uint8_t eltwise_op, bool eltwise_antq_en, bool c0_pad_en,
                bool broadcast_en, bool nz2dn_en),
               if (clip_relu_pre || quant_post || relu_post || clip_relu_post || eltwise_op ||
                   eltwise_antq_en || c0_pad_en || broadcast_en || nz2dn_en)
                   ascsim::Unsupported("clip_relu_pre, or an option after nz2nd_en");
               ascsim::c::Drain(ascsim::c::Global(dst_addr, l2_cache_ctl),
                                ascsim::c::At(src_addr, ascsim::Memory::kL0C), n_size, m_size,
                                loop_dst_stride, loop_src_stride, unit_flag_ctl, quant_pre,
                                relu_pre, split_en, nz2nd_en))

ASCSIM_LOAD_2D(asc_copy_l12l0a, kL0A, false)
ASCSIM_LOAD_2D(asc_copy_l12l0b, kL0B, false)
ASCSIM_LOAD_2D(asc_copy_l12l0a_transpose, kL0A, true)
ASCSIM_LOAD_2D(asc_copy_l12l0b_transpose, kL0B, true)

#else

ASCSIM_C_TWINS((template <typename T>), asc_copy_gm2l1_nd2nz,
               (T * dst, const T* src, int64_t nd_num, int64_t n_value, int64_t d_value,
                int64_t src_nd_matrix_stride, int64_t src_d_value, int64_t dst_nz_c0_stride,
                int64_t dst_nz_n_stride, int64_t dst_nz_matrix_stride),
               ascsim::cube::Nd2Nz(ascsim::c::L1(dst), ascsim::c::Global(src),
                                   {nd_num, n_value, d_value, src_nd_matrix_stride, src_d_value,
                                    dst_nz_c0_stride, dst_nz_n_stride, dst_nz_matrix_stride}))

#define ASCSIM_LOAD_2D(name, memory)                                                           \
    ASCSIM_LOAD(name, memory, Load,                                                            \
                LoadData2DParams(start_index, repeat, src_stride, 0, dst_gap, false, 0),       \
                int64_t start_index, int64_t repeat, int64_t src_stride, int64_t dst_gap)      \
    ASCSIM_LOAD(name##_trans, memory, LoadTransposed,                                          \
                LoadData2dTransposeParams(index_id, repeat, src_stride, dst_gap, dst_frac_gap, \
                                          enable_addr_decrement),                              \
                int64_t index_id, int64_t repeat, int64_t src_stride, int64_t dst_gap,         \
                bool enable_addr_decrement, int64_t dst_frac_gap)
ASCSIM_LOAD_2D(asc_copy_l12l0a, kL0A)
ASCSIM_LOAD_2D(asc_copy_l12l0b, kL0B)

#define ASCSIM_DRAIN(name, memory)                                                               \
    ASCSIM_C_TWINS((template <typename T, typename U>), name,                                    \
                   (T * dst, const U* src, int64_t n_size, int64_t m_size, int64_t dst_stride,   \
                    int64_t src_stride, uint8_t unit_flag_mode, uint64_t quant_pre,              \
                    uint8_t relu_pre, bool channel_split, bool nz2nd_en),                        \
                   ascsim::c::Drain(ascsim::c::At(dst, ascsim::Memory::memory),                  \
                                    ascsim::c::At(src, ascsim::Memory::kL0C), n_size, m_size,    \
                                    dst_stride, src_stride, unit_flag_mode, quant_pre, relu_pre, \
                                    channel_split, nz2nd_en))
ASCSIM_DRAIN(asc_copy_l0c2gm, kGM)
ASCSIM_DRAIN(asc_copy_l0c2l1, kL1)
#undef ASCSIM_DRAIN

#endif

#undef ASCSIM_LOAD_2D
#undef ASCSIM_LOAD
