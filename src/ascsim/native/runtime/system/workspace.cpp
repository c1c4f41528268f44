#include "ascsim/core/workspace.h"

#include "ascsim/core/device.h"
#include "ascsim/core/state.h"

namespace ascsim {
namespace {

struct Workspace {
    static constexpr Lifetime kLifetime = Lifetime::kLaunch;
    uint8_t *given = nullptr, *own = nullptr;
    ~Workspace() {
        if (own) FreeGlobal(own);
    }
};

}  // namespace

void SetSystemWorkspace(uint8_t* workspace) { State<Workspace>().given = workspace; }

uint8_t* SystemWorkspace() {
    Workspace& state = State<Workspace>();
    if (state.given) return state.given;
    if (!state.own) state.own = static_cast<uint8_t*>(AllocateGlobal(kSystemWorkspaceBytes));
    return state.own;
}

uint8_t* UserWorkspace(uint8_t* workspace) {
    uint8_t* given = State<Workspace>().given;
    return (given ? given : workspace) + kSystemWorkspaceBytes;
}

}  // namespace ascsim
