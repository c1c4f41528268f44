// The workspace of a launch: the library's part, and then the user's.
#pragma once

#include "ascsim/core/call.h"
#include "ascsim/core/workspace.h"

inline uint8_t* GetSysWorkSpacePtr() { return ascsim::SystemWorkspace(); }

namespace AscendC {

constexpr uint64_t RESERVED_WORKSPACE = ascsim::kSystemWorkspaceBytes;

using ::GetSysWorkSpacePtr;
inline void SetSysWorkspaceForce(uint8_t* workspace) { ascsim::SetSystemWorkspace(workspace); }
// In an operator project, and with HAVE_WORKSPACE, the launcher has set it, and `workspace` is
// already the user's part.
inline void SetSysWorkspace(uint8_t* workspace) {
#if !defined(ASCSIM_OPERATOR_KERNEL) && !defined(ASCSIM_ENTERS_WORKSPACE)
    SetSysWorkspaceForce(workspace);
#endif
    (void)workspace;
}
inline uint8_t* GetUserWorkspace(uint8_t* workspace) { return ascsim::UserWorkspace(workspace); }

inline void* GetSsbufBaseAddr(ascsim::Site site = {}) {
    const ascsim::Call call(site);
    return ascsim::SharedScalarBuffer();
}

}  // namespace AscendC
