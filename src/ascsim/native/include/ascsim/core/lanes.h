// Which elements a vector instruction works on: counts, masks, repeats and strides.
#pragma once

#include "ascsim/core/instruction.h"
#include "ascsim/core/state.h"

namespace ascsim {

constexpr int64_t kRepeatBytes = 256;

struct MaskRegister {
    static constexpr Lifetime kLifetime = Lifetime::kRegister;
    uint64_t bits[2] = {~uint64_t{0}, ~uint64_t{0}};
    bool counts = false;  // Counter mode: bits[0] is a number of elements
};

// A mask parameter in either form: the number of leading elements, or an array of bits.
struct MaskArgument {
    template <typename T, typename = std::enable_if_t<std::is_convertible_v<T, uint64_t>>>
    MaskArgument(T leading) : count(leading) {}
    MaskArgument(const uint64_t* array) : bits(array) {}
    uint64_t count = 0;
    const uint64_t* bits = nullptr;
};

// Which elements an instruction works on, as its parameters say.
struct Shape {
    struct Strides {
        int64_t block = 1, repeat = 8;
    };
    bool setsMask;
    bool counted;  // the "first n elements" form
    MaskArgument mask;
    int64_t repeats;
    Strides strides[3] = {};  // of the destination, then of each source
};

// Computes `count` adjacent elements. `operands` are the destination, then the sources.
using SpanFunction = void (*)(const void* context, uint8_t* const* operands, int64_t count);
// Issues the instruction, and calls `function` on every stretch that the shape selects.
ASCSIM_API void MapSpans(const Opcode& op, const Shape& shape, Views operands, Detail detail,
                         SpanFunction function, const void* context);

}  // namespace ascsim
