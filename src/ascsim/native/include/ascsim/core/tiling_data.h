// The macros that define a tiling struct. Each is a plain struct with its fields in order, so a
// kernel can read the saved bytes through the same type, or through its own copy of it.
#pragma once

#include <stddef.h>

#include "ascsim/core/call.h"

namespace ascsim {

template <typename Struct>
struct TilingData {
    size_t GetDataSize() const { return sizeof(Struct); }

    void SaveToBuffer(void* buffer, size_t capacity, Site site = {}) const {
        const Call call(site);
        if (capacity + alignof(Struct) <= sizeof(Struct))  // the padding at its end may be left out
            return Report("capacity/tiling-buffer",
                          {{"bytes", sizeof(Struct)}, {"room", capacity}});
        __builtin_memcpy(buffer, static_cast<const Struct*>(this),
                         capacity < sizeof(Struct) ? capacity : sizeof(Struct));
    }
};

}  // namespace ascsim

namespace optiling {}

#define BEGIN_TILING_DATA_DEF(name) struct name : ::ascsim::TilingData<name> {
#define END_TILING_DATA_DEF }

#define TILING_DATA_FIELD_DEF(type, name)                 \
    void set_##name(type value_) { this->name = value_; } \
    type get_##name() const { return this->name; }        \
    type name = {};

#define TILING_DATA_FIELD_DEF_ARR(type, size, name)                                               \
    void set_##name(const type* values_) { __builtin_memmove(this->name, values_, sizeof name); } \
    type* get_##name() { return this->name; }                                                     \
    const type* get_##name() const { return this->name; }                                         \
    type name[size] = {};

#define TILING_DATA_FIELD_DEF_STRUCT(type, name) type name = {};

// Only an operator project's build needs to know which struct belongs to which operator.
#define REGISTER_TILING_DATA_CLASS(op_type, name) using op_type##name##Helper = name;
