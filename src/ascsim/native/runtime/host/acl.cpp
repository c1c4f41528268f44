#include "acl/acl.h"

#include "ascsim/core/device.h"

using namespace ascsim;

namespace {

aclError Checked(bool valid) { return valid ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM; }

aclError Allocate(void** pointer, size_t size, bool onHost) {
    if (!pointer || size == 0) return ACL_ERROR_INVALID_PARAM;
    *pointer = AllocateGlobal(size, onHost);
    return *pointer ? ACL_SUCCESS : ACL_ERROR_RT_MEMORY_ALLOCATION;
}

}  // namespace

aclError aclInit(const char*) { return ACL_SUCCESS; }
aclError aclFinalize() { return ACL_SUCCESS; }

aclError aclrtSetDevice(int32_t deviceId) {
    return deviceId >= 0 ? ACL_SUCCESS : ACL_ERROR_RT_INVALID_DEVICEID;
}
aclError aclrtResetDevice(int32_t deviceId) { return aclrtSetDevice(deviceId); }

aclError aclrtCreateStream(aclrtStream* stream) {
    if (stream) *stream = new char;
    return Checked(stream);
}

aclError aclrtDestroyStream(aclrtStream stream) {
    delete static_cast<char*>(stream);
    return Checked(stream);
}

aclError aclrtSynchronizeDevice() {
    return TakeLaunchFailure() ? ACL_ERROR_RT_AICORE_EXCEPTION : ACL_SUCCESS;
}
aclError aclrtSynchronizeStream(aclrtStream) { return aclrtSynchronizeDevice(); }

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy, Site site) {
    const Call call(site);
    return Allocate(devPtr, size, false);
}

aclError aclrtMallocHost(void** hostPtr, size_t size, Site site) {
    const Call call(site);
    return Allocate(hostPtr, size, true);
}

aclError aclrtFree(void* devPtr, Site site) {
    const Call call(site);
    return Checked(FreeGlobal(devPtr));
}

aclError aclrtFreeHost(void* hostPtr, Site site) {
    const Call call(site);
    return Checked(FreeGlobal(hostPtr));
}

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind,
                     Site site) {
    const Call call(site);
    return Checked(count == 0 || (dst && src && count <= destMax && CopyGlobal(dst, src, count)));
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count, Site site) {
    const Call call(site);
    return Checked(devPtr && count <= maxCount && FillGlobal(devPtr, value, count));
}
