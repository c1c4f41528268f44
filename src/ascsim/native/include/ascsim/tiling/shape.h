// The shape that the host's tiling functions take.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace ge {

class Shape {
public:
    Shape() {}
    explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

    size_t GetDimNum() const { return dims_.size(); }
    int64_t GetDim(size_t idx) const { return idx < dims_.size() ? dims_[idx] : 0; }
    std::vector<int64_t> GetDims() const { return dims_; }
    // 0 is success, as for every graphStatus.
    uint32_t SetDim(size_t idx, int64_t value) {
        if (idx >= dims_.size()) return UINT32_MAX;
        dims_[idx] = value;
        return 0;
    }
    // 0 without dimensions, and -1 if one is unknown.
    int64_t GetShapeSize() const {
        int64_t size = !dims_.empty();
        for (const int64_t dim : dims_) {
            if (dim < 0) return -1;
            size *= dim;
        }
        return size;
    }

private:
    std::vector<int64_t> dims_;
};

}  // namespace ge

namespace AscendC {

using TensorShape = ge::Shape;

}  // namespace AscendC
