// Template tiling keys. The host packs arguments into a key; operators/template_key.py unpacks it.
#pragma once

#include <cstdint>

#include "graph/c_types.h"

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8
#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2
// Either stands for whatever that tensor has.
#define ASCENDC_TPL_INPUT(index) 1024
#define ASCENDC_TPL_OUTPUT(index) 1024

// The values are those of KernelMetaType.
#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 2
#define ASCENDC_TPL_MIX_AIC_1_0 3
#define ASCENDC_TPL_MIX_AIC_1_1 4
#define ASCENDC_TPL_MIX_AIC_1_2 5

#define ASCENDC_TPL_DTYPE_DECL(name, ...) ASCSIM_KEY_FIELD(value, name, 8, 1, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) ASCSIM_KEY_FIELD(value, name, 8, 1, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) ASCSIM_KEY_FIELD(type, name, 8, 1, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) ASCSIM_KEY_FIELD(cores, name, 8, 1, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) ASCSIM_KEY_FIELD(flag, name, 1, 1, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) ASCSIM_KEY_FIELD(index, name, bits, __VA_ARGS__)

#ifdef TILING_KEY_VAR  // a kernel's build, where these leave text for Python

#define ASCSIM_KEY_FIELD(kind, name, ...) [kind name:__VA_ARGS__]
#define ASCENDC_TPL_ARGS_DECL(type, ...) ASCSIM_NOTE("declare", __VA_ARGS__)
#define ASCENDC_TPL_SEL(...) ASCSIM_NOTE("select", __VA_ARGS__)
#define ASCENDC_TPL_ARGS_SEL(...) {__VA_ARGS__}
#define ASCENDC_TPL_UINT_SEL(name, ...) ASCSIM_KEY_FIELD(value, name, 0, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_SEL(name, ...) ASCENDC_TPL_UINT_SEL(name, 1, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DTYPE_SEL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_DTYPE_SEL
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_DTYPE_SEL
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL ASCENDC_TPL_DTYPE_SEL
#define ASCENDC_TPL_KERNEL_TYPE_SEL(type) [launch:type]
#define ASCENDC_TPL_TILING_STRUCT_SEL(name) [tiling:name]
#define ASCENDC_TPL_DETERMINISTIC_SEL(...)

#else

namespace ascsim::operators {

struct KeyField {
    // An unsigned parameter is packed as its index among the declared values.
    uint64_t Packed(uint64_t value) const {
        if (std::strcmp(kind, "index") != 0) return value;
        uint64_t index = 0;
        size_t at = list[0] == ASCENDC_TPL_UI_LIST ? 1 : 2;
        for (uint64_t ranges = at == 1 ? 0 : list[1]; ranges > 0; --ranges, at += 2) {
            if (list[at] <= value && value <= list[at + 1]) return index + value - list[at];
            index += list[at + 1] - list[at] + 1;
        }
        const auto found = std::find(list.begin() + at, list.end(), value);
        return found == list.end() ? UINT64_MAX : index + (found - list.begin() - at);
    }

    const char *kind, *name;
    int bits;
    std::vector<uint64_t> list;  // its mode, and then its values
};

template <typename... Values>
uint64_t TilingKey(Site site, const std::vector<KeyField>& fields, Values... given) {
    const std::vector<uint64_t> values{static_cast<uint64_t>(given)...};
    if (values.size() != fields.size()) {
        Log(site, "ERROR", "%zu arguments are given for %zu", values.size(), fields.size());
        return UINT64_MAX;
    }
    uint64_t key = 0;
    for (size_t i = 0, shift = 0; i < fields.size(); shift += fields[i++].bits) {
        const uint64_t packed = fields[i].Packed(values[i]);
        if (packed >> fields[i].bits) {
            Log(site, "ERROR", "%s is not declared to take %" PRIu64, fields[i].name, values[i]);
            return UINT64_MAX;
        }
        key |= packed << shift;
    }
    return key;
}

}  // namespace ascsim::operators

#define ASCSIM_KEY_FIELD(kind, name, bits, ...) \
    {                                           \
        #kind, #name, bits, { __VA_ARGS__ }     \
    }
#define ASCENDC_TPL_ARGS_DECL(type, ...) \
    static const std::vector<::ascsim::operators::KeyField> g_tilingDeclareParams { __VA_ARGS__ }
#define ASCENDC_TPL_SEL(...) static_assert(true)
#define GET_TPL_TILING_KEY(...) \
    ::ascsim::operators::TilingKey({}, g_tilingDeclareParams, __VA_ARGS__)
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

#endif
