#include <algorithm>

#include "ascsim/core/lanes.h"
#include "ascsim/generated/elementwise.h"

namespace ascsim {
namespace {

constexpr size_t kMostOperands = 4;

// Repeats that all have the same mask.
struct Pass {
    int64_t firstRepeat, repeats;
    uint64_t mask[2];
};

void SetLeading(uint64_t mask[2], uint64_t count) {
    for (uint64_t word = 0; word < 2; ++word) {
        const uint64_t bits = std::min<uint64_t>(64, count - std::min(count, 64 * word));
        mask[word] = bits == 64 ? ~uint64_t{0} : (uint64_t{1} << bits) - 1;
    }
}

bool Dense(const Shape& shape, Views operands, int64_t lanes) {
    const Shape::Strides* strides = shape.strides;
    return shape.counted || std::all_of(operands.begin(), operands.end(), [&](const View& operand) {
               const Shape::Strides own = *strides++;
               return own.block == 1 && own.repeat * kBlockBytes == lanes * operand.element;
           });
}

class Mapper {
public:
    Mapper(const Opcode& op, Views operands, Detail detail, SpanFunction function,
           const void* context)
        : op_(op), detail_(detail), function_(function), context_(context) {
        for (const View& operand : operands) {
            operands_[count_++] = operand;
            lanes_ = std::min<int64_t>(lanes_, kRepeatBytes / operand.element);
        }
    }
    int64_t lanes() const { return lanes_; }

    void Adjacent(int64_t elements) {
        uint8_t* starts[kMostOperands];
        for (size_t i = 0; i < count_; ++i) {
            views_[i] = operands_[i].Shaped(elements * operands_[i].element);
            starts[i] = views_[i].data;
        }
        if (elements > 0 && Issued(CeilDivide(elements, lanes_)))
            function_(context_, starts, elements);
    }

    void Strided(const Shape& shape, Pass pass) {
        uint64_t all[2];
        SetLeading(all, lanes_);
        pass.mask[0] &= all[0];
        pass.mask[1] &= all[1];
        if (pass.repeats <= 0 || !(pass.mask[0] | pass.mask[1])) return;
        int64_t stretch = lanes_;  // lanes that are adjacent in every operand
        for (size_t i = 0; i < count_; ++i) {
            const auto [block, repeat] = shape.strides[i];
            const int64_t size = operands_[i].element;
            views_[i] = operands_[i]
                            .Shifted(pass.firstRepeat * repeat * kBlockBytes)
                            .Shaped(kBlockBytes, {lanes_ * size / kBlockBytes, block * kBlockBytes},
                                    {pass.repeats, repeat * kBlockBytes});
            if (!std::equal(all, all + 2, pass.mask)) views_[i] = views_[i].Masked(pass.mask);
            if (block != 1) stretch = std::min(stretch, kBlockBytes / size);
        }
        if (!Issued(pass.repeats)) return;
        const View selected = View().Masked(pass.mask);
        std::pair<int64_t, int64_t> spans[128];
        size_t count = 0;
        for (int64_t lane = 0; lane < lanes_; ++lane) {
            if (!selected.Selects(lane)) continue;
            if (lane % stretch == 0 || !selected.Selects(lane - 1)) spans[count++] = {lane, 0};
            ++spans[count - 1].second;
        }
        for (int64_t repeat = 0; repeat < pass.repeats; ++repeat) {
            for (size_t s = 0; s < count; ++s) Compute(repeat, spans[s].first, spans[s].second);
        }
    }

private:
    bool Issued(int64_t repeats) {
        detail_.work = repeats;
        return Issue(op_, {views_, 1}, {views_ + 1, count_ - 1}, detail_).execute;
    }

    void Compute(int64_t repeat, int64_t lane, int64_t elements) {
        uint8_t* starts[kMostOperands];
        for (size_t i = 0; i < count_; ++i) {
            const View& view = views_[i];
            const int64_t byte = lane * view.element;
            starts[i] = view.data + repeat * view.dims[1].stride +
                        byte / kBlockBytes * view.dims[0].stride + byte % kBlockBytes;
        }
        function_(context_, starts, elements);
    }

    const Opcode& op_;
    Detail detail_;
    SpanFunction function_;
    const void* context_;
    View operands_[kMostOperands], views_[kMostOperands];
    size_t count_ = 0;
    int64_t lanes_ = kRepeatBytes;
};

}  // namespace

void MapSpans(const Opcode& op, const Shape& shape, Views operands, Detail detail,
              SpanFunction function, const void* context) {
    Mapper mapper(op, operands, detail, function, context);
    const int64_t lanes = mapper.lanes();
    MaskRegister& mask = State<MaskRegister>();
    if (shape.setsMask && shape.counted) {
        mask = {};
        if (Within(limit::Count, shape.mask.count)) mapper.Adjacent(shape.mask.count);
        return;
    }
    if (shape.setsMask && shape.mask.bits) {
        mask.bits[0] = shape.mask.bits[0];
        mask.bits[1] = lanes > 64 && !mask.counts ? shape.mask.bits[1] : 0;
    } else if (shape.setsMask) {
        mask.counts ? void(mask.bits[0] = shape.mask.count)
                    : SetLeading(mask.bits, shape.mask.count);
    }
    if (!mask.counts) {
        Within(limit::RepeatTime, shape.repeats);
        return mapper.Strided(
            shape, {0, static_cast<uint8_t>(shape.repeats), {mask.bits[0], mask.bits[1]}});
    }
    const auto count = static_cast<int64_t>(mask.bits[0]);
    if (!Within(limit::Count, count)) return;
    if (Dense(shape, operands, lanes)) return mapper.Adjacent(count);
    Pass whole{0, count / lanes, {}}, tail{count / lanes, 1, {}};
    SetLeading(whole.mask, lanes);
    SetLeading(tail.mask, count % lanes);
    mapper.Strided(shape, whole);
    mapper.Strided(shape, tail);
}

}  // namespace ascsim
