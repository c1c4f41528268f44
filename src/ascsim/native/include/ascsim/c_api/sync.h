// Flags, barriers and mutexes in the C API.
#pragma once

#include "ascsim/api/intrinsics.h"
#include "ascsim/c_api/operands.h"
#include "ascsim/core/library_sync.h"

ASCSIM_C_ACTION(asc_sync, pipe_barrier(PIPE_ALL))
ASCSIM_C_ACTION(asc_sync_vec, pipe_barrier(PIPE_ALL))
ASCSIM_C_CALL((inline), asc_sync_pipe, (pipe_t pipe), pipe_barrier(pipe))
ASCSIM_C_CALL((inline), asc_sync_notify, (pipe_t pipe, pipe_t tpipe, int64_t id),
              set_flag(pipe, tpipe, id))
ASCSIM_C_CALL((inline), asc_sync_wait, (pipe_t pipe, pipe_t tpipe, int64_t id),
              wait_flag(pipe, tpipe, id))
ASCSIM_C_CALL((inline), asc_sync_data_barrier, (mem_dsb_t arg), dsb(arg))

// The scalar unit waits, and so does everything that it issues later.
ASCSIM_C_CALL((inline), asc_sync_mte2, (int),
              ascsim::OrderPipes(ascsim::Pipe::kMTE2, ascsim::Pipe::kS))
ASCSIM_C_CALL((inline), asc_sync_mte3, (int),
              ascsim::OrderPipes(ascsim::Pipe::kMTE3, ascsim::Pipe::kS))

#define ASCSIM_CROSS_CORE(scope, mode)                                                 \
    ASCSIM_C_CALL((inline), asc_sync_##scope##_arrive, (pipe_t pipe, int64_t flag_id), \
                  ascsim::SetCrossCore(mode, ascsim::Pipe(pipe), flag_id))             \
    ASCSIM_C_CALL((inline), asc_sync_##scope##_wait, (pipe_t pipe, int64_t flag_id),   \
                  ascsim::WaitCrossCore(mode, ascsim::Pipe(pipe), flag_id))
ASCSIM_CROSS_CORE(inter, 0)
ASCSIM_CROSS_CORE(subblock, 1)
ASCSIM_CROSS_CORE(block, 2)
ASCSIM_CROSS_CORE(intra, 4)
#undef ASCSIM_CROSS_CORE

enum ascMutexExecuteMode { ASC_LOCK_BLOCK, ASC_LOCK_NON_BLOCK };

#define ASCSIM_MUTEX(name, Action)                                                            \
    ASCSIM_C_CALL((inline), name,                                                             \
                  (pipe_t pipe, int64_t mutex_id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK), \
                  if (mode != ASC_LOCK_BLOCK) ascsim::Unsupported("ASC_LOCK_NON_BLOCK");      \
                  ascsim::Action(ascsim::Pipe(pipe), mutex_id))
ASCSIM_MUTEX(asc_lock, LockMutex)
ASCSIM_MUTEX(asc_unlock, UnlockMutex)
#undef ASCSIM_MUTEX
