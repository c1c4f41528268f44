// The shape that a tensor may carry.
#pragma once

#include <cstdint>

#include "ascsim/core/export.h"

namespace AscendC {

constexpr int K_MAX_DIM = 8;

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };

struct ShapeInfo {
    ShapeInfo() {}
    ShapeInfo(uint8_t dim, const uint32_t dims[], uint8_t originalDim,
              const uint32_t originalDims[], DataFormat format)
        : shapeDim(dim), originalShapeDim(originalDim), dataFormat(format) {
        for (int i = 0; i < dim && i < K_MAX_DIM; ++i) shape[i] = dims[i];
        for (int i = 0; i < originalDim && i < K_MAX_DIM; ++i) originalShape[i] = originalDims[i];
    }
    ShapeInfo(uint8_t dim, const uint32_t dims[], DataFormat format = DataFormat::ND)
        : ShapeInfo(dim, dims, dim, dims, format) {}

    uint8_t shapeDim = 0, originalShapeDim = 0;
    uint32_t shape[K_MAX_DIM] = {}, originalShape[K_MAX_DIM] = {};
    DataFormat dataFormat = DataFormat::ND;
};

inline int GetShapeSize(const ShapeInfo& shapeInfo) {
    int size = 1;
    for (int i = 0; i < shapeInfo.shapeDim && i < K_MAX_DIM; ++i) size *= shapeInfo.shape[i];
    return size;
}

}  // namespace AscendC

namespace ascsim {

// A lasting copy of `shape`. Tensors are copied all the time, so they hold only its address.
ASCSIM_API const AscendC::ShapeInfo* Intern(const AscendC::ShapeInfo& shape);

class WithShape {
public:
    void SetShapeInfo(const AscendC::ShapeInfo& shapeInfo) { shape_ = Intern(shapeInfo); }
    AscendC::ShapeInfo GetShapeInfo() const { return shape_ ? *shape_ : AscendC::ShapeInfo(); }

private:
    const AscendC::ShapeInfo* shape_ = nullptr;
};

}  // namespace ascsim
