// The synchronisation that the library builds for itself, lowered to tokens.
//
// On a device, cores poll flags in GM. Here the flags stay untouched: a core blocks instead, so
// the checks see the order, and a deadlock is found at once.
#pragma once

#include "ascsim/core/sync.h"

namespace ascsim {

// `target` waits for all that `source` has been given.
ASCSIM_API void OrderPipes(Pipe source, Pipe target);

ASCSIM_API void LockMutex(Pipe pipe, int64_t id);
ASCSIM_API void UnlockMutex(Pipe pipe, int64_t id);
ASCSIM_API int AllocMutex();
ASCSIM_API void ReleaseMutex(int64_t id);

// The flags in GM, and the room in UB that the library would stage them in.
struct SyncSpace {
    View flags, local;
};

ASCSIM_API void SignalSlot(const SyncSpace& space, int64_t slot);
ASCSIM_API void AwaitSlot(const SyncSpace& space, int64_t slot);
// A barrier for the first `cores` vector cores, or for all of them if that is 0.
ASCSIM_API void SyncThroughGm(const SyncSpace& space, int64_t cores);

// Vector cores take turns in the order of their blocks, round after round.
ASCSIM_API void StartTurns(const SyncSpace& space);
ASCSIM_API void AwaitTurn(const SyncSpace& space);
ASCSIM_API void PassTurn(const SyncSpace& space);

struct Group {
    View flags;
    int64_t arrivers, waiters;
};
ASCSIM_API void ArriveAtGroup(const Group& group, int64_t index);
ASCSIM_API void AwaitGroup(const Group& group, int64_t index);

}  // namespace ascsim
