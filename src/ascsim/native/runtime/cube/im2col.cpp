// LoadData that expands an NC1HWC0 feature map into the left or right matrix of a convolution.
#include <algorithm>
#include <cstring>
#include <vector>

#include "ascsim/core/state.h"
#include "ascsim/cube/load.h"
#include "cube/annex.h"
#include "cube/checks.h"
#include "cube/transpose.h"

namespace ascsim::cube {
namespace {

struct FeatureMap {
    int64_t height = 0, width = 0, left = 0, right = 0, top = 0, bottom = 0;
};

struct MapRegisters {
    static constexpr Lifetime kLifetime = Lifetime::kRegister;
    FeatureMap maps[2];
    uint64_t padding = 0;
    AscendC::LoadDataRepeatParam repeat;
    int64_t boundary = 0;
};

// The columns that one position of the filter takes from one plane of channels.
struct Tap {
    int64_t column, bytes;  // in the matrix, both in bytes
    int64_t plane;          // its offset in the map
    int64_t down, across;   // from the filter's corner
};

struct Corner {
    int64_t y, x;
};

constexpr int32_t kPadding = INT32_MIN;

// The chosen part of the image-to-column matrix, with the repeats joined.
struct Expansion {
    std::vector<Tap> taps;
    std::vector<int32_t> sources;  // per tap and row, an offset from the map or kPadding
    int64_t rows = 0, pieces = 0;  // a piece is 32 bytes of each row

    // Writes it as columns of fractals, each of `height` rows.
    void Gather(uint8_t* matrix, int64_t height, const uint8_t* map) const {
        const int32_t* source = sources.data();
        for (const Tap& tap : taps) {
            uint8_t* to =
                matrix + tap.column / kBlockBytes * height * kBlockBytes + tap.column % kBlockBytes;
            for (int64_t row = 0; row < rows; ++row, ++source, to += kBlockBytes) {
                if (*source == kPadding) continue;
                tap.bytes == kBlockBytes ? std::memcpy(to, map + *source, kBlockBytes)
                                         : std::memcpy(to, map + *source, tap.bytes);
            }
        }
    }
};

// K runs over the planes, then down and across the filter. A last plane of few channels is packed.
void AddTaps(Expansion& out, const Window& w, const FeatureMap& map, int bits, int64_t kStart) {
    const int64_t size = w.filterH * w.filterW, channelBytes = w.channelSize * bits / 8;
    const int64_t planes = channelBytes / kBlockBytes, rest = channelBytes % kBlockBytes;
    const int64_t first = kStart * bits / 8, length = CeilDivide(w.kExtension * bits, 8);
    const int64_t whole = planes * size * kBlockBytes;
    for (int64_t at = first; at < std::min(first + length, whole + rest * size);) {
        const int64_t plane = at < whole ? at / kBlockBytes / size : planes;
        const int64_t bytes = at < whole ? kBlockBytes : rest;
        const int64_t tap = (at - plane * size * kBlockBytes) / bytes;
        out.taps.push_back({out.pieces * kBlockBytes + at - first, bytes,
                            plane * map.height * map.width * kBlockBytes,
                            tap / w.filterW * w.dilationFilterH,
                            tap % w.filterW * w.dilationFilterW});
        at += bytes;
    }
    out.pieces += CeilDivide(length, kBlockBytes);
}

Expansion Expand(const Window& w, const MapRegisters& set, const Operand& src) {
    const FeatureMap& map = set.maps[w.fMatrixCtrl];
    const bool alongK = set.repeat.repeatMode;
    const int64_t times = set.repeat.repeatTime, step = set.repeat.repeatStride;
    const int64_t room = map.width + map.left + map.right - (w.filterW - 1) * w.dilationFilterW - 1;
    const int64_t outWidth = w.strideW ? room / w.strideW + 1 : 1;
    Expansion out;
    for (int64_t i = 0; i < (alongK ? times : 1); ++i)
        AddTaps(out, w, map, src.bits, w.kStartPt + i * step * src.C0());

    std::vector<Corner> corners;
    for (int64_t i = 0; i < (alongK ? 1 : times); ++i) {
        corners.resize(RoundUpTo(corners.size(), kFractalRows), {map.height, 0});
        for (int64_t row = 0; row < w.mExtension; ++row) {
            const int64_t position = w.mStartPt + i * step * kFractalRows + row;
            corners.push_back({position / outWidth * w.strideH - map.top,
                               position % outWidth * w.strideW - map.left});
        }
    }
    out.rows = corners.size();
    out.sources.resize(out.taps.size() * out.rows);
    const int64_t wrapsAt = set.boundary ? set.boundary - AddressOf(src) : INT64_MAX;
    int32_t* source = out.sources.data();
    for (const Tap& tap : out.taps) {
        for (const Corner& corner : corners) {
            const int64_t y = corner.y + tap.down, x = corner.x + tap.across;
            int64_t at = tap.plane + (y * map.width + x) * tap.bytes;
            if (at >= wrapsAt) at -= set.boundary;
            const bool inside = y >= 0 && y < map.height && x >= 0 && x < map.width;
            *source++ = inside ? std::min(at, 2 * kBufferWindow) : kPadding;
        }
    }
    return out;
}

// Joins views of one shape that lie evenly apart, along their dimension `d`.
void Fold(std::vector<View>& views, int d) {
    size_t kept = 0;
    for (size_t i = 1; i < views.size(); ++i) {
        View& last = views[kept];
        View::Dimension& dim = last.dims[d];
        const int64_t distance = views[i].data - last.data;
        const bool alike =
            last.run == views[i].run && !std::memcmp(last.dims, views[i].dims, d * sizeof dim);
        if (alike && dim.extent == 1) dim.stride = distance;
        alike&& distance == dim.extent* dim.stride ? void(++dim.extent)
                                                   : void(views[++kept] = views[i]);
    }
    views.resize(std::min(views.size(), kept + 1));
}

// Exactly the blocks that it reads, so that the rest of the map may be refilled meanwhile.
std::vector<View> Footprint(const Expansion& expansion, View src) {
    int32_t low = INT32_MAX, high = kPadding;
    for (const int32_t at : expansion.sources) {
        low = std::min(low, at == kPadding ? INT32_MAX : at);
        high = std::max(high, at);
    }
    if (high == kPadding) return {};
    if (low < 0) src.begin = src.end = nullptr;  // it has wrapped, out of the tensor
    low &= -kBlockBytes;
    std::vector<uint8_t> used((high - low) / kBlockBytes + 2);
    for (const int32_t at : expansion.sources) {
        if (at != kPadding) used[uint32_t(at - low) / kBlockBytes] = 1;
    }
    std::vector<View> views;
    for (const uint8_t *at = used.data(), *end = at + used.size();
         (at = static_cast<const uint8_t*>(std::memchr(at, 1, end - at)));) {
        const int64_t count = std::strlen(reinterpret_cast<const char*>(at));
        views.push_back(
            src.Shifted(low + (at - used.data()) * kBlockBytes).Shaped(count * kBlockBytes));
        at += count;
    }
    for (int d = 0; d < 3; ++d) Fold(views, d);
    return views;
}

bool ValidWindow(const Operand& dst, const Operand& src, const Window& w) {
    const int64_t rest = w.channelSize % src.C0() * src.bits / 8;
    bool valid =
        IsIn(dst, "dst", {Memory::kL0A, Memory::kL0B}) & IsIn(src, "src", {Memory::kL1}) &
        Within(limit::MapChannels, w.channelSize) & Within(limit::MapKExtension, w.kExtension) &
        Within(limit::MapMExtension, w.mExtension) & Within(limit::MapKStart, w.kStartPt) &
        Within(limit::MapMStart, w.mStartPt) & IsMultiple("kStartPt", w.kStartPt, src.C0());
    for (const int64_t stride : {w.strideW, w.strideH})
        valid &= Within(limit::FilterStride, stride);
    for (const int64_t size : {w.filterW, w.filterH}) valid &= Within(limit::FilterSize, size);
    for (const int64_t dilation : {w.dilationFilterW, w.dilationFilterH})
        valid &= Within(limit::FilterDilation, dilation);
    return valid &
           Holds(w.channelSize % 4 == 0 && (rest == 0 || rest == 4 || rest == 8 || rest == 16),
                 "channelSize must be a multiple of 4 that leaves 0, 4, 8 or 16 bytes over whole "
                 "blocks") &
           Holds(src.bits >= (Is3510() ? 8 : 16) || (dst.memory == Memory::kL0A && !w.enTranspose),
                 "elements this small are neither transposed nor loaded into L0B");
}

// Short of the matrix's edge, the window must end on a fractal's edge.
bool FitsMap(const Window& w, const FeatureMap& map, const Operand& src) {
    const auto places = [](int64_t size, int64_t filter, int64_t dilation, int64_t stride) {
        const int64_t room = size - (filter - 1) * dilation - 1;
        return room < 0 ? 0 : stride ? room / stride + 1 : 1;
    };
    const int64_t rows =
        places(map.height + map.top + map.bottom, w.filterH, w.dilationFilterH, w.strideH) *
        places(map.width + map.left + map.right, w.filterW, w.dilationFilterW, w.strideW);
    const int64_t columns = w.channelSize * w.filterH * w.filterW;
    const int64_t kEnd = RoundUpTo(w.kStartPt + w.kExtension, src.C0());
    const int64_t mEnd = w.mStartPt + RoundUpTo(w.mExtension, kFractalRows);
    return Holds(rows > 0, "the filter must fit inside the padded feature map") &&
           (kEnd >= columns || IsMultiple("kExtension", w.kExtension, src.C0())) &
               (mEnd >= rows || src.bits == 32 ||
                IsMultiple("mExtension", w.mExtension, kFractalRows));
}

// The fractals of the destination.
struct Grid {
    int64_t down, across;
    int64_t downStep, acrossStep;  // bytes

    View On(const View& dst) const {
        return downStep == kFractalBytes ? dst.Shaped(down * kFractalBytes, {across, acrossStep})
                                         : dst.Shaped(across * kFractalBytes, {down, downStep});
    }
};

Grid GridOf(const Operand& dst, int64_t rows, int64_t pieces, bool transposed, int64_t dstStride) {
    const int64_t down = CeilDivide(transposed ? pieces * dst.C0() : rows, kFractalRows);
    const int64_t across = transposed ? CeilDivide(rows, dst.C0()) : pieces;
    if (Is3510() || dst.memory == Memory::kL0B)
        return {down, across, kFractalBytes, (dstStride ? dstStride : down) * kFractalBytes};
    const int64_t pitch = transposed ? RoundUpTo(across, Square(dst.bits).wide) : across;
    return {down, across, pitch * kFractalBytes, kFractalBytes};
}

// Builds the matrix, padded to whole squares, and then puts its fractals in place.
void Place(const Expansion& expansion, const Grid& grid, const Square& square, bool transposed,
           uint8_t* to, const uint8_t* map, uint64_t padding) {
    static std::vector<uint64_t> matrix, turned;
    const int64_t down = RoundUpTo(CeilDivide(expansion.rows, kFractalRows), square.high);
    const int64_t across = RoundUpTo(expansion.pieces, square.wide);
    matrix.assign(down * across * kFractalBytes / sizeof padding, padding);
    auto* fractals = reinterpret_cast<uint8_t*>(matrix.data());
    expansion.Gather(fractals, down * kFractalRows, map);
    int64_t pitch = down * kFractalBytes;
    if (transposed) {
        turned.resize(matrix.size());
        auto* target = reinterpret_cast<uint8_t*>(turned.data());
        const int64_t tall = square.high * kFractalBytes, newPitch = across / square.wide * tall;
        const bool wide = square.wide > 1;
        for (int64_t i = 0; i < down / square.high; ++i) {
            for (int64_t j = 0; j < across / square.wide; ++j) {
                square.Transpose(target + i * square.wide * newPitch + j * tall,
                                 wide ? newPitch : kFractalBytes,
                                 fractals + j * square.wide * pitch + i * tall,
                                 wide ? pitch : kFractalBytes, false);
            }
        }
        fractals = target;
        pitch = newPitch;
    }
    for (int64_t j = 0; j < grid.across; ++j) {
        for (int64_t i = 0; i < grid.down; ++i) {
            std::memcpy(to + i * grid.downStep + j * grid.acrossStep,
                        fractals + j * pitch + i * kFractalBytes, kFractalBytes);
        }
    }
}

}  // namespace

void SetFeatureMap(int64_t height, int64_t width, const uint8_t pads[4], bool right) {
    if (!running.isCube) return;
    const bool valid = Within(limit::MapHeight, height) & Within(limit::MapWidth, width);
    State<MapRegisters>().maps[right] = {
        valid ? height : 0, width, pads[0], pads[1], pads[2], pads[3]};
}

void SetMapPadding(uint64_t value) { State<MapRegisters>().padding = value; }

void SetMapRepeat(const AscendC::LoadDataRepeatParam& repeat) {
    if (running.isCube && Within(limit::MapRepeat, repeat.repeatTime) &
                              Within(limit::MapRepeatMode, repeat.repeatMode) &
                              Within(limit::MapRepeatStride, repeat.repeatStride)) {
        State<MapRegisters>().repeat = repeat;
    }
}

void SetMapBoundary(int64_t bytes) {
    Needs(2201, "SetLoadDataBoundary");
    if (!bytes || Within(limit::MapBoundary, bytes)) State<MapRegisters>().boundary = bytes;
}

void LoadColumns(const Operand& dst, const Operand& src, const Window& asked, bool needsStride) {
    if (Skips(op::L1ToL0Im2Col)) return;
    if (needsStride) Needs(3510, "LoadDataWithStride");
    if (!ValidWindow(dst, src, asked)) return;
    Window w = asked;
    w.filterW += 256 * w.filterSizeW;
    w.filterH += 256 * w.filterSizeH;
    const MapRegisters& set = State<MapRegisters>();
    const FeatureMap& map = set.maps[w.fMatrixCtrl];
    const int64_t times = set.repeat.repeatTime, dstStride = Is3510() ? set.repeat.dstStride : 0;
    if (!map.height || !map.width || !w.channelSize || !w.kExtension || !w.mExtension ||
        !w.filterW || !w.filterH || !times) {
        return;
    }
    if (!FitsMap(w, map, src) ||
        !Holds(!set.boundary || AddressOf(src) < set.boundary,
               "src must start below the boundary") ||
        !Holds(times * w.mExtension * w.kExtension * src.bits / 8 < kBufferWindow,
               "mExtension times kExtension elements must fit the destination buffer")) {
        return;
    }
    const Expansion expansion = Expand(w, set, src);
    const std::vector<View> reads = Footprint(expansion, src);
    const bool transposed = w.enTranspose || dst.memory == Memory::kL0B;
    const Grid grid = GridOf(dst, expansion.rows, expansion.pieces, transposed, dstStride);
    if (needsStride && !StrideWithin(limit::LoadDstStride, dstStride, grid.across)) return;
    const Issued issued = Issue(op::L1ToL0Im2Col, {grid.On(dst)}, {reads.data(), reads.size()},
                                {src.dtype, src.dtype});
    if (!issued) return;
    uint64_t padding = set.padding & ((uint64_t{1} << src.bits) - 1);
    for (int bits = src.bits; bits < 64; bits *= 2) padding |= padding << bits;
    const Square square(src.bits);
    Place(expansion, grid, square, transposed, dst.data, src.data, padding);
    if (issued.tainted) Place(expansion, grid, square, transposed, Shadow(dst), Shadow(src), 0);
}

}  // namespace ascsim::cube
