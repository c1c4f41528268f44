// A stretch of a buffer that is handed out piece by piece, and spilling to GM.
#pragma once

#include "ascsim/core/transfer.h"

namespace ascsim {

struct ASCSIM_API Pool {
    void Place(int64_t offset, int64_t size);
    // Lies over the start of `other`.
    bool Share(const Pool& other, int64_t size);
    // Gives the offset of `size` bytes.
    int64_t Take(int64_t size);
    // The same for a buffer, of which the pool may have `most`.
    int64_t TakeBuffer(int64_t size, int64_t most);
    // Lets the pipes finish with the pool's buffers, whose bytes are then free to hand out again.
    void Reset();

    int64_t start = 0, bytes = 0, next = 0, buffers = 0;
};

// Copies blocks out to the SPM buffer or back from it, in order with all else that the core does.
ASCSIM_API void Spill(bool out, const View& local, const View& spm, int64_t offset, const Rows&);

}  // namespace ascsim
