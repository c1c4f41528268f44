// What the naive and optimised pairs share: a few kernel helpers, and a host that checks both.
#pragma once

#include <cmath>
#include <cstdio>
#include <vector>

#include "acl/acl.h"
#include "kernel_operator.h"

using namespace AscendC;

template <typename T>
__aicore__ inline GlobalTensor<T> Global(__gm__ T* address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(address);
    return tensor;
}

// Makes the second pipe of `event` wait for the first.
template <HardEvent event>
__aicore__ inline void Order() {
    SetFlag<event>(EVENT_ID0);
    WaitFlag<event>(EVENT_ID0);
}

// Small whole numbers, which every type holds exactly.
template <typename T>
std::vector<T> Numbers(size_t count, int modulus = 251) {
    std::vector<T> values(count);
    for (size_t i = 0; i < count; ++i) values[i] = int(i * 7 % modulus) - modulus / 2;
    return values;
}

class Host {
public:
    Host() {
        aclInit(nullptr);
        aclrtSetDevice(0);
        aclrtCreateStream(&stream);
    }
    ~Host() {
        for (void* array : arrays) aclrtFree(array);
        aclrtDestroyStream(stream);
        aclrtResetDevice(0);
        aclFinalize();
    }

    template <typename T>
    T* Upload(const std::vector<T>& values) {
        const size_t bytes = values.size() * sizeof(T);
        aclrtMalloc(&arrays.emplace_back(), bytes, ACL_MEM_MALLOC_HUGE_FIRST);
        aclrtMemcpy(arrays.back(), bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
        return static_cast<T*>(arrays.back());
    }

    // Gives each launcher an output of zeros to fill. The result is the exit status.
    template <typename Naive, typename Optimised>
    int Compare(const std::vector<float>& expected, Naive naive, Optimised optimised,
                float tolerance = 0) {
        const bool first = Check("naive", expected, naive, tolerance);
        return !(Check("optimised", expected, optimised, tolerance) && first);
    }

    aclrtStream stream;

private:
    template <typename Launcher>
    bool Check(const char* name, const std::vector<float>& expected, Launcher launch,
               float tolerance) {
        std::vector<float> result(expected.size());
        const size_t bytes = result.size() * sizeof(float);
        float* output = Upload(result);
        launch(output);
        aclrtSynchronizeStream(stream);
        aclrtMemcpy(result.data(), bytes, output, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
        size_t right = 0;
        for (size_t i = 0; i < result.size(); ++i)
            right += std::fabs(result[i] - expected[i]) <= tolerance * std::fabs(expected[i]);
        std::printf("%s: %zu of %zu results are right\n", name, right, result.size());
        return right == result.size();
    }

    std::vector<void*> arrays;
};
