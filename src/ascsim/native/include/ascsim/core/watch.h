#pragma once

#include "ascsim/core/export.h"

namespace ascsim {

// Has a crash reported at its line, in a process that may never launch a kernel.
ASCSIM_API void WatchForCrashes();

}  // namespace ascsim
