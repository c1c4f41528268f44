#include "core/shadow.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "core/session.h"

namespace ascsim {
namespace {

// The line that first read an uninitialised byte, and the line that last stored it to GM.
struct Origin {
    uint32_t read, stored;
};
std::vector<Origin> origins(kFresh + 1);

uint8_t MarkFor(Origin origin) {
    for (size_t mark = kFresh + 1; mark < origins.size(); ++mark) {
        if (origins[mark].read == origin.read && origins[mark].stored == origin.stored) return mark;
    }
    if (origins.size() <= UINT8_MAX) origins.push_back(origin);
    return origins.size() - 1;
}

// Null where everything is known to be initialised.
uint8_t* ShadowIfAny(const View& view) {
    if (view.memory != Memory::kGM) return ShadowOnChip(view.data);
    Allocation& allocation = *FindAllocation(view.begin ? view.begin : view.data);
    return allocation.shadow || allocation.untouched ? Shadow(view) : nullptr;
}

bool AnySet(const uint8_t* shadow, int64_t bytes) {
    uint8_t any = 0;
    for (int64_t i = 0; i < bytes; ++i) any |= shadow[i];
    return any;
}

// A fresh word that no longer holds poison was written through a raw pointer.
void NoticeRawWrites(const uint8_t* data, uint8_t* shadow, int64_t bytes) {
    for (int64_t word = -(reinterpret_cast<uintptr_t>(data) % 4); word < bytes; word += 4) {
        bool written = false;
        for (int i = 0; i < 4; ++i)
            written |= shadow[word + i] == kFresh && data[word + i] != kPoison;
        for (int i = 0; written && i < 4; ++i) {
            if (shadow[word + i] == kFresh) shadow[word + i] = 0;
        }
    }
}

bool IsTainted(const View& view) {
    uint8_t* shadow = ShadowIfAny(view);
    bool tainted = false;
    if (!shadow) return false;
    ForEachRun(view, [&](int64_t at, int64_t bytes) {
        if (!AnySet(shadow + at, bytes)) return;
        NoticeRawWrites(view.data + at, shadow + at, bytes);
        tainted = tainted || AnySet(shadow + at, bytes);
    });
    return tainted;
}

std::vector<uint8_t> Collect(const View& view) {
    std::vector<uint8_t> marks;
    if (const uint8_t* shadow = ShadowIfAny(view)) {
        ForEachRun(view, [&](int64_t at, int64_t bytes) {
            marks.insert(marks.end(), shadow + at, shadow + at + bytes);
        });
    }
    return marks;
}

// Each element of `to` takes the worst of its share of `from`.
void Spread(std::vector<uint8_t>& to, int64_t element, const std::vector<uint8_t>& from) {
    if (from.size() == to.size()) {
        for (size_t i = 0; i < to.size(); ++i) to[i] = std::max(to[i], from[i]);
        return;
    }
    const int64_t count = to.size() / element, size = from.size();
    for (int64_t i = 0; size && i < count; ++i) {
        const uint8_t worst = *std::max_element(from.begin() + i * size / count,
                                                from.begin() + CeilDivide((i + 1) * size, count));
        for (int64_t k = i * element; k < (i + 1) * element; ++k) to[k] = std::max(to[k], worst);
    }
}

void Taint(const View& write, const std::vector<std::vector<uint8_t>>& sources) {
    int64_t size = 0;
    ForEachRun(write, [&](int64_t, int64_t bytes) { size += bytes; });
    std::vector<uint8_t> marks(size);
    for (const auto& source : sources) Spread(marks, write.element, source);

    const uint32_t here = SiteId();
    uint8_t renamed[UINT8_MAX + 1] = {};
    for (uint8_t& mark : marks) {
        if (mark && !renamed[mark]) {
            const bool keeps = mark != kFresh && write.memory != Memory::kGM;
            renamed[mark] =
                keeps ? mark : MarkFor({mark == kFresh ? here : origins[mark].read, here});
        }
        mark = renamed[mark];
    }
    uint8_t* shadow = Shadow(write);
    const uint8_t* next = marks.data();
    ForEachRun(write, [&](int64_t at, int64_t bytes) {
        std::memcpy(shadow + at, next, bytes);
        next += bytes;
    });
}

void Clear(const View& write) {
    if (uint8_t* shadow = ShadowIfAny(write)) {
        ForEachRun(write, [&](int64_t at, int64_t bytes) { std::memset(shadow + at, 0, bytes); });
    }
}

}  // namespace

uint8_t* Shadow(const View& view) {
    if (view.memory != Memory::kGM) return ShadowOnChip(view.data);
    Allocation& allocation = *FindAllocation(view.begin ? view.begin : view.data);
    return ShadowOf(allocation) + (view.data - allocation.data);
}

void Poison(const View& view) {
    uint8_t* shadow = Shadow(view);
    ForEachRun(view, [&](int64_t at, int64_t bytes) {
        std::memset(view.data + at, kPoison, bytes);
        std::memset(shadow + at, kFresh, bytes);
    });
}

bool Propagate(const Opcode& op, Views writes, Views reads) {
    std::vector<std::vector<uint8_t>> sources;
    bool tainted = false;
    for (const View& read : reads) {
        if (read.Empty() || !IsTainted(read)) continue;
        tainted = true;
        if (op.flow == Flow::kEACH) sources.push_back(Collect(read));
    }
    for (const View& write : writes) {
        if (write.Empty() || op.flow == Flow::kKEEP) continue;
        if (write.atomic && IsTainted(write)) {
            tainted = true;
            sources.push_back(Collect(write));
        }
        sources.empty() ? Clear(write) : Taint(write, sources);
    }
    return tainted;
}

void CheckScalar(const View& view, uint8_t* shadow, Mode mode) {
    if (!AnySet(shadow, view.run)) return;
    if (mode == Mode::kWRITE) {
        std::memset(shadow, 0, view.run);
        return;
    }
    NoticeRawWrites(view.data, shadow, view.run);
    const uint8_t mark = *std::max_element(shadow, shadow + view.run);
    if (mark)
        Report("uninitialized/scalar",
               {{"related", mark == kFresh ? SiteId() : origins[mark].read}});
}

void CheckOutput(Allocation& allocation, int64_t start, int64_t bytes) {
    const uint8_t* shadow = allocation.shadow + start;
    if (!AnySet(shadow, bytes)) return;
    int64_t counts[UINT8_MAX + 1] = {};
    for (int64_t i = 0; i < bytes; ++i) ++counts[shadow[i]];
    for (size_t mark = kFresh + 1; mark < origins.size(); ++mark) {
        if (!counts[mark]) continue;
        ReportAt(origins[mark].stored, "uninitialized/output",
                 {{"bytes", counts[mark]},
                  {"start", std::find(shadow, shadow + bytes, mark) - allocation.shadow},
                  {"related", origins[mark].read}});
    }
}

uint8_t MarkOfThisLine() { return MarkFor({SiteId(), SiteId()}); }

uint8_t PassedOn(uint8_t mark, Memory memory) {
    if (mark == kFresh) return MarkOfThisLine();
    return mark && memory == Memory::kGM ? MarkFor({origins[mark].read, SiteId()}) : mark;
}

void ForgetOrigins() { origins.resize(kFresh + 1); }

}  // namespace ascsim
