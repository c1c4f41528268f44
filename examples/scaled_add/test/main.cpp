// ascsim run examples/scaled_add examples/scaled_add/test/main.cpp [-- LENGTH_OF_Y]
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "aclnn_scaled_add.h"

struct Operand {
    Operand(int64_t count, float step) : bytes(count * sizeof(float)) {
        std::vector<float> values(count);
        for (int64_t i = 0; i < count; ++i) values[i] = step * i;
        aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
        aclrtMemcpy(data, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
        tensor = aclCreateTensor(&count, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &count, 1, data);
    }
    ~Operand() {
        aclDestroyTensor(tensor);
        aclrtFree(data);
    }
    size_t bytes;
    void* data = nullptr;
    aclTensor* tensor;
};

bool Passes(int64_t count, int64_t countOfY, aclrtStream stream) {
    const Operand x(count, 2), y(countOfY, 3), z(count, 0);
    uint64_t workspaceSize = 0;
    aclOpExecutor* executor = nullptr;
    if (aclnnScaledAddGetWorkspaceSize(x.tensor, y.tensor, 0.5, z.tensor, &workspaceSize,
                                       &executor))
        return false;
    aclnnScaledAdd(nullptr, workspaceSize, executor, stream);
    aclrtSynchronizeStream(stream);

    std::vector<float> result(count);
    aclrtMemcpy(result.data(), z.bytes, z.data, z.bytes, ACL_MEMCPY_DEVICE_TO_HOST);
    for (int64_t i = 0; i < count; ++i) {
        if (result[i] != 4 * i) return false;
    }
    return true;
}

int main(int argc, char** argv) {
    constexpr int64_t kCount = 10000;
    aclrtStream stream;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtCreateStream(&stream);
    const bool passes = Passes(kCount, argc > 1 ? std::atoi(argv[1]) : kCount, stream);
    std::puts(passes ? "test pass" : "test failed");
    aclrtDestroyStream(stream);
    aclrtResetDevice(0);
    aclFinalize();
    return !passes;
}
