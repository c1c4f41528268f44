// The CTRL register, which governs atomic copies and saturation.
#pragma once

#include <cstdint>

#include "ascsim/core/state.h"

namespace ascsim {

struct ControlRegister {
    static constexpr Lifetime kLifetime = Lifetime::kRegister;
    struct Field {
        int first, last;
        constexpr uint64_t Mask() const { return ~uint64_t{0} >> (63 - last + first) << first; }
    };
    static constexpr Field kAtomicType{6, 8}, kAtomicOperation{9, 10};
    static constexpr Field kFloatOverflows{48, 48};    // 0 saturates half and narrower floats
    static constexpr Field kKeepsNan{50, 50};          // when a cast to fp8 saturates
    static constexpr Field kIntegersSaturate{53, 53};  // in arithmetic
    static constexpr Field kCastsTruncate{59, 59};     // casts to integers
    static constexpr Field kOverridesCasts{60, 60};    // 48 and 59 outrank a cast's own mode
    static constexpr uint64_t kDefault = uint64_t{1} << 60;

    uint64_t Get(Field field) const { return (bits & field.Mask()) >> field.first; }
    void Set(Field field, uint64_t value) {
        bits = (bits & ~field.Mask()) | (value << field.first & field.Mask());
        written |= field.Mask();
    }

    uint64_t bits = kDefault;
    uint64_t written = 0;  // the bits that the kernel has set itself
};

}  // namespace ascsim
