// The address that a host passes on to set_ffts_base_addr. Cross-core flags need no memory here.
#pragma once

#include "acl/acl_base.h"

using rtError_t = int32_t;
constexpr rtError_t RT_ERROR_NONE = 0;

#pragma GCC visibility push(default)
extern "C" rtError_t rtGetC2cCtrlAddr(uint64_t* addr, uint32_t* len);
#pragma GCC visibility pop
