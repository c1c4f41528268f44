// Plain and padded copies in the C API.
#pragma once

#include "ascsim/c_api/operands.h"
#include "ascsim/core/transfer.h"

enum class asc_store_l2_cache_mode : uint8_t {
    NORMAL_FIRST_VICTIM = 0,
    NORMAL_LAST_VICTIM = 1,
    NORMAL_PERSISTENT = 2,
    NOTALLOC_CLEAN = 4,
};

namespace ascsim::c {

// dav-3510 gives rows by the bytes from one start to the next, and the engine takes their gaps.
struct Pitched {
    int64_t count, bytes, global, local;

    // Whether the rows lie end to end in UB, off the blocks' boundaries.
    bool Compact() const { return count > 1 && local == bytes && bytes % kBlockBytes; }

    // The blocks between rows of `row` bytes in UB. Negative if the stride has been reported.
    int64_t LocalGap(const char* parameter, int64_t row) const {
        if (count <= 1 || Compact()) return 0;
        const int64_t least = RoundUpTo(row, kBlockBytes);
        if (local % kBlockBytes) {
            Report("parameter/multiple",
                   {{"parameter", parameter}, {"value", local}, {"unit", kBlockBytes}});
            return -1;
        }
        if (!Within({parameter, {least, UINT32_MAX}, {least, UINT32_MAX}}, local)) return -1;
        return (local - least) / kBlockBytes;
    }
    int64_t GlobalGap() const { return count > 1 ? global - bytes : 0; }
};

inline void CopyIn(const cube::Operand& dst, const View& src, const Pitched& rows,
                   const Padding& pad = {}) {
    const int64_t gap =
        rows.LocalGap("dst_stride", rows.bytes + (pad.left + pad.right) * dst.element);
    if (gap < 0) return;
    CopyInPadded(dst, src, dst.dtype, {rows.count, rows.bytes, rows.GlobalGap(), gap}, pad,
                 rows.Compact());
}

inline void CopyOut(const View& dst, const cube::Operand& src, const Pitched& rows) {
    const int64_t gap = rows.LocalGap("src_stride", rows.bytes);
    if (gap < 0) return;
    CopyOutExactly(dst, src, src.dtype, {rows.count, rows.bytes, gap, rows.GlobalGap()},
                   rows.Compact());
}

template <typename T>
cube::Operand Ub(const T* pointer) {
    return At(pointer, Memory::kUB);
}

}  // namespace ascsim::c

#define ASCSIM_SIZED_COPY(name, To, From)                                       \
    ASCSIM_C_TWINS((inline), name, (void* dst, const void* src, uint32_t size), \
                   ascsim::CopyCount(ascsim::c::At(dst, ascsim::Memory::To),    \
                                     ascsim::c::At(src, ascsim::Memory::From),  \
                                     ascsim::DType::kUint8_t, size))
// Lengths and gaps count blocks of 32 bytes, but into the Fixpipe buffer they count its own units.
#define ASCSIM_BURST_COPY(name, To, From)                                                     \
    ASCSIM_C_TWINS(                                                                           \
        (inline), name,                                                                       \
        (void* dst, const void* src, int64_t n_burst, int64_t len_burst, int64_t src_gap,     \
         int64_t dst_gap),                                                                    \
        ascsim::CopyBlocks(ascsim::c::At(dst, ascsim::Memory::To),                            \
                           ascsim::c::At(src, ascsim::Memory::From), ascsim::DType::kUint8_t, \
                           {n_burst, len_burst, src_gap, dst_gap}))
ASCSIM_SIZED_COPY(asc_copy_gm2ub, kUB, kGM)
ASCSIM_SIZED_COPY(asc_copy_ub2gm, kGM, kUB)
ASCSIM_SIZED_COPY(asc_copy_ub2ub, kUB, kUB)
ASCSIM_BURST_COPY(asc_copy_ub2ub, kUB, kUB)
ASCSIM_SIZED_COPY(asc_copy_l12fb, kFB, kL1)
ASCSIM_BURST_COPY(asc_copy_l12fb, kFB, kL1)
#if __NPU_ARCH__ == 3510
ASCSIM_SIZED_COPY(asc_copy_ub2l1, kL1, kUB)
ASCSIM_BURST_COPY(asc_copy_ub2l1, kL1, kUB)
#else
ASCSIM_BURST_COPY(asc_copy_gm2ub, kUB, kGM)
ASCSIM_BURST_COPY(asc_copy_ub2gm, kGM, kUB)
ASCSIM_SIZED_COPY(asc_copy_gm2l1, kL1, kGM)
ASCSIM_BURST_COPY(asc_copy_gm2l1, kL1, kGM)
ASCSIM_BURST_COPY(asc_copy_l12gm, kGM, kL1)
#endif
#undef ASCSIM_BURST_COPY
#undef ASCSIM_SIZED_COPY

ASCSIM_C_TWINS((template <typename T>), asc_copy_gm2ub_align,
               (T * dst, const T* src, uint32_t size),
               ascsim::c::CopyIn(ascsim::c::Ub(dst), ascsim::c::Global(src), {1, size, 0, 0}))
ASCSIM_C_TWINS((template <typename T>), asc_copy_ub2gm_align,
               (T * dst, const T* src, uint32_t size),
               ascsim::c::CopyOut(ascsim::c::Global(dst), ascsim::c::Ub(src), {1, size, 0, 0}))
ASCSIM_C_CALL((template <typename T>), asc_set_copy_pad_val, (T pad_value),
              ascsim::SetPadRegister(ascsim::cube::Pattern(pad_value)))

#if __NPU_ARCH__ == 3510

ASCSIM_C_CALL((inline), asc_copy_gm2ub,
              (void* dst, const void* src, int64_t n_burst, int64_t len_burst, int64_t src_stride,
               int64_t dst_stride),
              ascsim::c::CopyIn(ascsim::c::Ub(dst), ascsim::c::Global(src),
                                {n_burst, len_burst, src_stride, dst_stride}))
ASCSIM_C_CALL((inline), asc_copy_ub2gm,
              (void* dst, const void* src, int64_t n_burst, int64_t len_burst, int64_t dst_stride,
               int64_t src_stride),
              ascsim::c::CopyOut(ascsim::c::Global(dst), ascsim::c::Ub(src),
                                 {n_burst, len_burst, dst_stride, src_stride}))

// An L2 mode is an enumerator or, in the deprecated forms, its number.
ASCSIM_C_CALL((template <typename T, typename L2Mode>), asc_copy_gm2ub_align,
              (T * dst, const T* src, int64_t n_burst, int64_t len_burst, int64_t left_padding_num,
               int64_t right_padding_num, bool enable_constant_pad, L2Mode l2_cache_mode,
               int64_t src_stride, int64_t dst_stride),
              if (!enable_constant_pad && (left_padding_num || right_padding_num))
                  ascsim::Unsupported("padding at the sides without enable_constant_pad");
              ascsim::c::CopyIn(ascsim::c::Ub(dst), ascsim::c::Global(src, l2_cache_mode),
                                {n_burst, len_burst, src_stride, dst_stride},
                                {false, left_padding_num, right_padding_num, 0}))
ASCSIM_C_CALL((template <typename T, typename L2Mode>), asc_copy_ub2gm_align,
              (T * dst, const T* src, int64_t n_burst, int64_t len_burst, L2Mode l2_cache_mode,
               int64_t dst_stride, int64_t src_stride),
              ascsim::c::CopyOut(ascsim::c::Global(dst, l2_cache_mode), ascsim::c::Ub(src),
                                 {n_burst, len_burst, dst_stride, src_stride}))

#else

// These are DataCopyPad's instructions, so a gap counts bytes in GM and blocks in UB.
ASCSIM_C_CALL((template <typename T>), asc_copy_gm2ub_align,
              (T * dst, const T* src, int64_t n_burst, int64_t len_burst, int64_t left_padding_num,
               int64_t right_padding_num, int64_t src_gap, int64_t dst_gap),
              ascsim::CopyInPadded(ascsim::c::Ub(dst), ascsim::c::Global(src), ascsim::kDType<T>,
                                   {n_burst, len_burst, src_gap, dst_gap},
                                   {false, left_padding_num, right_padding_num, 0}))
ASCSIM_C_CALL((template <typename T>), asc_copy_ub2gm_align,
              (T * dst, const T* src, int64_t n_burst, int64_t len_burst, int64_t, int64_t,
               int64_t src_gap, int64_t dst_gap),
              ascsim::CopyOutExactly(ascsim::c::Global(dst), ascsim::c::Ub(src), ascsim::kDType<T>,
                                     {n_burst, len_burst, src_gap, dst_gap}))

#endif
