// Host-side support shared by the acceptance cases. Nothing here runs on the device.
#ifndef ASCSIM_CASE_H
#define ASCSIM_CASE_H

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"

// Exit status of a case: 0 = output is right, 1 = output is wrong, 2 = a runtime call failed.
inline void MustSucceed(aclError status, const char* call) {
    if (status != ACL_SUCCESS) {
        std::fprintf(stderr, "%s failed with %d\n", call, static_cast<int>(status));
        std::exit(2);
    }
}

// Device 0 and one stream. Declare it before any DeviceArray so that it outlives them.
class CaseDevice {
public:
    CaseDevice() {
        MustSucceed(aclInit(nullptr), "aclInit");
        MustSucceed(aclrtSetDevice(0), "aclrtSetDevice");
        MustSucceed(aclrtCreateStream(&stream), "aclrtCreateStream");
    }
    ~CaseDevice() {
        aclrtDestroyStream(stream);
        aclrtResetDevice(0);
        aclFinalize();
    }
    CaseDevice(const CaseDevice&) = delete;
    CaseDevice& operator=(const CaseDevice&) = delete;

    void Finish() { MustSucceed(aclrtSynchronizeStream(stream), "aclrtSynchronizeStream"); }

    aclrtStream stream = nullptr;
};

// Exactly `count` elements of global memory, every one of them written by the host.
template <typename T>
class DeviceArray {
public:
    // Element i starts as valueAt(i).
    template <typename F>
    DeviceArray(size_t count, F valueAt) : count_(count) {
        std::vector<T> host(count);
        for (size_t i = 0; i < count; ++i) {
            host[i] = static_cast<T>(valueAt(static_cast<int>(i)));
        }
        void* memory = nullptr;
        MustSucceed(aclrtMalloc(&memory, Bytes(), ACL_MEM_MALLOC_HUGE_FIRST), "aclrtMalloc");
        MustSucceed(aclrtMemcpy(memory, Bytes(), host.data(), Bytes(), ACL_MEMCPY_HOST_TO_DEVICE),
                    "aclrtMemcpy");
        ptr = static_cast<uint8_t*>(memory);
    }
    // An output: it starts as Unwritten, so an element the kernel skips is noticed.
    explicit DeviceArray(size_t count) : DeviceArray(count, [](int) { return Unwritten; }) {}
    ~DeviceArray() { aclrtFree(ptr); }
    DeviceArray(const DeviceArray&) = delete;
    DeviceArray& operator=(const DeviceArray&) = delete;

    // 0 if element i equals wantedAt(i) for every i, otherwise 1. All cases use exactly
    // representable values.
    template <typename F>
    int Verify(F wantedAt) const {
        std::vector<T> host(count_);
        MustSucceed(aclrtMemcpy(host.data(), Bytes(), ptr, Bytes(), ACL_MEMCPY_DEVICE_TO_HOST),
                    "aclrtMemcpy");
        for (size_t i = 0; i < count_; ++i) {
            const T wanted = static_cast<T>(wantedAt(static_cast<int>(i)));
            if (!(host[i] == wanted)) {
                std::fprintf(stderr, "element %zu is %g, wanted %g\n", i,
                             static_cast<double>(host[i]), static_cast<double>(wanted));
                return 1;
            }
        }
        return 0;
    }

    static constexpr int Unwritten = -777;
    uint8_t* ptr = nullptr;

private:
    size_t Bytes() const { return count_ * sizeof(T); }
    size_t count_;
};

// The IEEE half-precision encoding of a whole number in [0, 2047].
inline uint16_t HalfBitsOf(int whole) {
    if (whole == 0) {
        return 0;
    }
    int exponent = 0;
    while ((whole >> (exponent + 1)) != 0) {
        ++exponent;
    }
    return static_cast<uint16_t>(((exponent + 15) << 10) | ((whole << (10 - exponent)) & 0x3ff));
}

#endif
