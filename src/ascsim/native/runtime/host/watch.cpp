#include "ascsim/core/watch.h"

#include "core/session.h"

namespace ascsim {

void WatchForCrashes() { SessionPrefix(); }

}  // namespace ascsim
