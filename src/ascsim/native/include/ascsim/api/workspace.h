// The workspace of a launch: the library's part, and then the user's.
#pragma once

#include "ascsim/core/call.h"
#include "ascsim/core/workspace.h"

inline uint8_t* GetSysWorkSpacePtr() { return ascsim::SystemWorkspace(); }

namespace AscendC {

constexpr uint64_t RESERVED_WORKSPACE = ascsim::kSystemWorkspaceBytes;

using ::GetSysWorkSpacePtr;
inline void SetSysWorkspace(uint8_t* workspace) { ascsim::SetSystemWorkspace(workspace); }
inline void SetSysWorkspaceForce(uint8_t* workspace) { SetSysWorkspace(workspace); }
inline uint8_t* GetUserWorkspace(uint8_t* workspace) { return ascsim::UserWorkspace(workspace); }

inline void* GetSsbufBaseAddr(ascsim::Site site = {}) {
    const ascsim::Call call(site);
    return ascsim::SharedScalarBuffer();
}

}  // namespace AscendC
