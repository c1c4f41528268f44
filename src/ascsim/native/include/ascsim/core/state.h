// State that an API family keeps, without the core having to know its type.
#pragma once

#include "ascsim/core/export.h"

namespace ascsim {

enum class Lifetime {
    kRegister,  // one per core, until InitSocState or the end of the block
    kBlock,     // one per core, until the end of the block
    kLaunch,    // one for all cores
};

struct StateType {
    const char* name;  // the same in every shared object, unlike an address
    void* (*create)();
    void (*destroy)(void*);
};

ASCSIM_API int StateSlot(const StateType& type);
ASCSIM_API void* StateIn(int slot, Lifetime lifetime);
ASCSIM_API void ResetRegisters();

// The T of the running core or launch, made at first use. T names its own `kLifetime`.
template <typename T>
T& State() {
    static const int slot = StateSlot({__PRETTY_FUNCTION__, []() -> void* { return new T(); },
                                       [](void* state) { delete static_cast<T*>(state); }});
    return *static_cast<T*>(StateIn(slot, T::kLifetime));
}

}  // namespace ascsim
