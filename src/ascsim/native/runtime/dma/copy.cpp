#include "ascsim/generated/copy.h"

#include <cstring>

#include "ascsim/core/transfer.h"
#include "ascsim/cube/copy.h"

namespace ascsim {
namespace {

bool ValidRows(const Rows& rows, int64_t localGap, int64_t element) {
    if (rows.bytes % element)
        Report("parameter/partial-element", {{"bytes", rows.bytes}, {"element", element}});
    const bool valid = Within(limit::CopyBlockCount, rows.count) &
                       Within(limit::PadBlockLen, rows.bytes) &
                       (rows.count == 1 || Within(limit::PadLocalGap, localGap));
    return valid && rows.count > 0 && rows.bytes > 0;
}

void Fill(uint8_t* to, int64_t bytes, const void* element, int64_t size) {
    for (int64_t at = 0; at + size <= bytes; at += size) std::memcpy(to + at, element, size);
}

}  // namespace

const Opcode& PathOf(Memory dst, Memory src) {
    using M = Memory;
    if (src == M::kGM && dst == M::kUB) return op::GmToUb;
    if (src == M::kGM && dst == M::kL1) return op::GmToL1;
    if (src == M::kUB && dst == M::kGM) return op::UbToGm;
    if (src == M::kUB && dst == M::kUB) return op::UbToUb;
    if (src == M::kL1 && dst == M::kGM) return op::L1ToGm;
    Unsupported("a copy between these two positions");
}

void Transfer(const Opcode& op, View dst, const View& src, DType dtype) {
    const auto combine = dst.memory == Memory::kGM ? State<AtomicMode>().combine : nullptr;
    dst.atomic = combine;
    if (!Issue(op, {dst}, {src}, {dtype, dtype}) || dst.Empty()) return;
    for (int64_t k = 0; k < dst.dims[2].extent; ++k) {
        for (int64_t j = 0; j < dst.dims[1].extent; ++j) {
            uint8_t* to = dst.data + k * dst.dims[2].stride + j * dst.dims[1].stride;
            const uint8_t* from = src.data + k * src.dims[2].stride + j * src.dims[1].stride;
            for (int64_t i = 0; i < dst.dims[0].extent; ++i) {
                combine ? combine(to, from, dst.run) : void(std::memmove(to, from, dst.run));
                to += dst.dims[0].stride;
                from += src.dims[0].stride;
            }
        }
    }
}

void CopyCount(const View& dst, const View& src, DType dtype, int64_t bytes) {
    const int64_t moved = bytes / kBlockBytes * kBlockBytes;
    if (moved != bytes) Report("alignment/dropped-tail", {{"bytes", bytes}, {"moved", moved}});
    if (cube::OwnsPath(dst.memory, src.memory))
        return cube::CopyShaped(dst.Shaped(moved), src.Shaped(moved), dtype);
    Transfer(PathOf(dst.memory, src.memory), dst.Shaped(moved), src.Shaped(moved), dtype);
}

void CopyBlocks(const View& dst, const View& src, DType dtype, const Rows& blocks) {
    if (cube::OwnsPath(dst.memory, src.memory)) return cube::CopyBursts(dst, src, dtype, blocks);
    if (!Within(limit::CopyBlockCount, blocks.count)) return;
    const int64_t run = blocks.bytes * kBlockBytes;
    Transfer(PathOf(dst.memory, src.memory),
             dst.Shaped(run, {blocks.count, run + blocks.dstGap * kBlockBytes}),
             src.Shaped(run, {blocks.count, run + blocks.srcGap * kBlockBytes}), dtype);
}

void CopyInPadded(const View& dst, const View& src, DType dtype, const Rows& rows,
                  const Padding& pad) {
    const int64_t size = dst.element, left = pad.left * size, right = pad.right * size;
    Within(limit::PadBytes, left);
    Within(limit::PadBytes, right);
    if (!ValidRows(rows, rows.dstGap, size)) return;
    const int64_t padded = RoundUpTo(left + rows.bytes + right, kBlockBytes);
    const int64_t pitch = padded + rows.dstGap * kBlockBytes, step = rows.bytes + rows.srcGap;
    const View to = dst.Shaped(padded, {rows.count, pitch}),
               from = src.Shaped(rows.bytes, {rows.count, step});
    const Issued issued = Issue(op::GmToUbPadded, {to}, {from}, {dtype, dtype});
    if (!issued) return;
    const uint8_t* shadow = issued.tainted ? Shadow(from) : nullptr;
    for (int64_t i = 0; i < rows.count; ++i) {
        const View row = dst.Shifted(i * pitch);
        const uint8_t* source = src.data + i * step;
        const View sides[] = {row.Shaped(left),
                              row.Shifted(left + rows.bytes).Shaped(padded - left - rows.bytes)};
        for (const View& side : sides) {
            if (!left && !right) {
                Fill(side.data, side.run, source, size);
            } else {
                pad.isPad ? Fill(side.data, side.run, &pad.value, size) : Poison(side);
            }
        }
        std::memcpy(row.data + left, source, rows.bytes);
        if (shadow) std::memcpy(Shadow(row) + left, shadow + i * step, rows.bytes);
    }
}

void CopyOutExactly(const View& dst, const View& src, DType dtype, const Rows& rows) {
    if (!ValidRows(rows, rows.srcGap, src.element)) return;
    const int64_t pitch = RoundUpTo(rows.bytes, kBlockBytes) + rows.srcGap * kBlockBytes;
    Transfer(op::UbToGm, dst.Shaped(rows.bytes, {rows.count, rows.bytes + rows.dstGap}),
             src.Shaped(rows.bytes, {rows.count, pitch}), dtype);
}

}  // namespace ascsim
