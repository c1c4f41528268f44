// A list of tensors in GM, in 64-bit words: the offset of the addresses, then each tensor's rank
// and index (32 bits each) and its shape, then the addresses.
#pragma once

#include "ascsim/api/tensor.h"

namespace AscendC {

template <typename T>
class TensorDesc {
public:
    void SetShapeAddr(uint64_t* shapePtr) { shape_ = shapePtr; }
    uint64_t GetDim() const { return dim_; }
    uint64_t GetIndex() const { return index_; }
    uint64_t GetShape(uint32_t offset) const { return shape_[offset]; }
    T* GetDataPtr() const { return data_; }
    GlobalTensor<T> GetDataObj() const {
        uint64_t size = 1;
        for (uint64_t d = 0; shape_ && d < dim_; ++d) size *= shape_[d];
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data_, size);
        return tensor;
    }

private:
    friend class ListTensorDesc;
    uint64_t dim_ = 0, index_ = 0, *shape_ = nullptr;
    T* data_ = nullptr;
};

class ListTensorDesc {
public:
    ListTensorDesc() {}
    ListTensorDesc(void* data, uint32_t length = ~0u, uint32_t shapeSize = ~0u,
                   ascsim::Site site = {}) {
        Init(data, length, shapeSize, site);
    }

    void Init(void* data, uint32_t = ~0u, uint32_t = ~0u, ascsim::Site site = {}) {
        const ascsim::Call call(site);
        words_.SetGlobalBuffer(static_cast<uint64_t*>(data));
        addresses_ = words_.GetValue(0) / sizeof(uint64_t);
        dim_ = static_cast<uint32_t>(words_.GetValue(1));
    }
    uint32_t GetSize() const { return addresses_ ? (addresses_ - 1) / Pitch() : 0; }

    template <class T>
    T* GetDataPtr(uint32_t index, ascsim::Site site = {}) const {
        const ascsim::Call call(site);
        return reinterpret_cast<T*>(words_.GetValue(addresses_ + index));
    }
    template <class T>
    void GetDesc(TensorDesc<T>& desc, uint32_t index, ascsim::Site site = {}) const {
        const ascsim::Call call(site);
        const uint64_t first = 1 + index * Pitch(), head = words_.GetValue(first);
        desc.dim_ = static_cast<uint32_t>(head);
        desc.index_ = head >> 32;
        for (uint64_t d = 0; desc.shape_ && d < desc.dim_; ++d)
            desc.shape_[d] = words_.GetValue(first + 1 + d);
        desc.data_ = GetDataPtr<T>(index);
    }

private:
    // A tensor without a shape still has one word for it.
    uint64_t Pitch() const { return 1 + (dim_ ? dim_ : 1); }

    GlobalTensor<uint64_t> words_;
    uint64_t addresses_ = 0, dim_ = 0;
};

}  // namespace AscendC
