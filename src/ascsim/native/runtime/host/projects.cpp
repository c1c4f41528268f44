#include "ascsim/core/projects.h"

#include "core/session.h"

namespace ascsim {

void WatchForCrashes() { SessionPrefix(); }

}  // namespace ascsim
