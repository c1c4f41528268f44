// The ACL runtime. A launch has finished by the time it returns, so streams hold no work.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ascsim/core/call.h"

using aclError = int;
using aclrtStream = void*;
using aclrtContext = void*;
using aclFloat16 = uint16_t;

constexpr aclError ACL_SUCCESS = 0, ACL_ERROR_NONE = 0;
constexpr aclError ACL_ERROR_INVALID_PARAM = 100000;
constexpr aclError ACL_ERROR_RT_INVALID_DEVICEID = 107001;
constexpr aclError ACL_ERROR_RT_MEMORY_ALLOCATION = 207001;
constexpr aclError ACL_ERROR_RT_AICORE_EXCEPTION = 507015;

enum aclrtMemMallocPolicy {
    ACL_MEM_MALLOC_HUGE_FIRST,
    ACL_MEM_MALLOC_HUGE_ONLY,
    ACL_MEM_MALLOC_NORMAL_ONLY
};
enum aclrtMemcpyKind {
    ACL_MEMCPY_HOST_TO_HOST,
    ACL_MEMCPY_HOST_TO_DEVICE,
    ACL_MEMCPY_DEVICE_TO_HOST,
    ACL_MEMCPY_DEVICE_TO_DEVICE,
    ACL_MEMCPY_DEFAULT,
};

#pragma GCC visibility push(default)

aclError aclInit(const char* configPath);
aclError aclFinalize();
aclError aclrtSetDevice(int32_t deviceId);
aclError aclrtResetDevice(int32_t deviceId);
aclError aclrtCreateStream(aclrtStream* stream);
aclError aclrtDestroyStream(aclrtStream stream);
aclError aclrtSynchronizeStream(aclrtStream stream);
aclError aclrtSynchronizeDevice();

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy policy, ascsim::Site = {});
aclError aclrtMallocHost(void** hostPtr, size_t size, ascsim::Site = {});
aclError aclrtFree(void* devPtr, ascsim::Site = {});
aclError aclrtFreeHost(void* hostPtr, ascsim::Site = {});
aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                     ascsim::Site = {});
aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count, ascsim::Site = {});

#pragma GCC visibility pop
