// The part of a launch's workspace that belongs to the library.
#pragma once

#include <cstdint>

#include "ascsim/core/export.h"

namespace ascsim {

constexpr uint32_t kSystemWorkspaceBytes = 16 << 20;

ASCSIM_API void SetSystemWorkspace(uint8_t* workspace);
// The vendor's launcher sets it unasked, so a kernel that has not set one gets one of ours.
ASCSIM_API uint8_t* SystemWorkspace();
ASCSIM_API uint8_t* UserWorkspace(uint8_t* workspace);

// The 3 KB that the cores of one block share, on dav-3510.
ASCSIM_API void* SharedScalarBuffer();

}  // namespace ascsim
