#include <cstdio>
#include <numeric>
#include <vector>

#include "scale_tiling.h"

constexpr uint32_t kBlocks = 8, kCount = kBlocks * 4096, kBytes = kCount * sizeof(float);

#ifdef ASCENDC_CPU_DEBUG
#include "tikicpulib.h"

extern "C" __global__ __aicore__ void scale(GM_ADDR x, float factor, GM_ADDR workspace,
                                            ScaleTiling tiling);

void Scale(float* data, float* copy, float factor, ScaleTiling tiling) {
    auto* x = static_cast<uint8_t*>(AscendC::GmAlloc(kBytes));
    auto* workspace = static_cast<uint8_t*>(AscendC::GmAlloc(kBytes));
    memcpy(x, data, kBytes);
    AscendC::SetKernelMode(KernelMode::AIV_MODE);
    ICPU_RUN_KF(scale, kBlocks, x, factor, workspace, tiling);
    memcpy(data, x, kBytes);
    memcpy(copy, workspace, kBytes);
    AscendC::GmFree(x);
    AscendC::GmFree(workspace);
}
#else
#include "acl/acl.h"
#include "aclrtlaunch_scale.h"
#include "tiling/platform/platform_ascendc.h"

void Scale(float* data, float* copy, float factor, ScaleTiling tiling) {
    aclInit(nullptr);
    aclrtSetDevice(0);
    const size_t reserved =
        platform_ascendc::PlatformAscendCManager::GetInstance()->GetLibApiWorkSpaceSize();
    void *x, *workspace;
    aclrtMalloc(&x, kBytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc(&workspace, reserved + kBytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(x, kBytes, data, kBytes, ACL_MEMCPY_HOST_TO_DEVICE);
    ACLRT_LAUNCH_KERNEL(scale)(kBlocks, nullptr, x, factor, workspace, &tiling);
    aclrtSynchronizeStream(nullptr);
    aclrtMemcpy(data, kBytes, x, kBytes, ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtMemcpy(copy, kBytes, static_cast<char*>(workspace) + reserved, kBytes,
                ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtFree(x);
    aclrtFree(workspace);
    aclrtResetDevice(0);
    aclFinalize();
}
#endif

int main() {
    std::vector<float> data(kCount), copy(kCount);
    std::iota(data.begin(), data.end(), 0.0f);
    Scale(data.data(), copy.data(), 0.5f, {kCount / kBlocks});
    uint32_t right = 0;
    for (uint32_t i = 0; i < kCount; ++i) right += data[i] == i * 0.5f && copy[i] == data[i];
    std::printf("%u of %u products are right\n", right, kCount);
    return right != kCount;
}
