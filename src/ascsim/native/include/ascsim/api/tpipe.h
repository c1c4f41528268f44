// The allocators of on-chip memory: TPipe and LocalMemAllocator.
#pragma once

#include "ascsim/api/queue.h"
#include "ascsim/api/sync.h"
#include "ascsim/api/system.h"
#include "ascsim/generated/buffers.h"

namespace AscendC {
class TPipe;
}

namespace ascsim {

struct CurrentTPipe {
    static constexpr Lifetime kLifetime = Lifetime::kBlock;
    AscendC::TPipe* pipe = nullptr;
};

}  // namespace ascsim

namespace AscendC {

class TPipe {
public:
    TPipe(ascsim::Site site = {}) : created_(site) { Init(); }
    ~TPipe() { Destroy(created_); }
    TPipe(const TPipe&) = delete;
    TPipe& operator=(const TPipe&) = delete;

    void Init() {
        InitSocState();
        ascsim::State<ascsim::CurrentTPipe>().pipe = this;
        live_ = true;
    }
    void Reset(ascsim::Site site = {}) {
        const ascsim::Call call(site);
        Release(true);
    }
    void Destroy(ascsim::Site site = {}) {
        const ascsim::Call call(site);
        if (std::exchange(live_, false)) Release(true);
    }
    void DestroyWithoutPipeAll(ascsim::Site site = {}) {
        const ascsim::Call call(site);
        if (std::exchange(live_, false)) Release(false);
    }

    template <class Que>
    bool InitBuffer(Que& que, uint8_t num, uint32_t len, ascsim::Site site = {}) {
        const ascsim::Call call(site);
        que.queue_.Clear();
        for (int i = 0; i < num; ++i) que.queue_.AddBuffer(Take(Que::kPosition, len), Rounded(len));
        return true;
    }
    template <TPosition bufPos>
    bool InitBuffer(TBuf<bufPos>& buf, uint32_t len, ascsim::Site site = {}) {
        const ascsim::Call call(site);
        buf.offset_ = Take(bufPos, len);
        buf.bytes_ = Rounded(len);
        return true;
    }

    TEventID FetchEventID(HardEvent evt, ascsim::Site site = {}) {
        const ascsim::Call call(site);
        return ascsim::FetchEventId(ascsim::SourceOf(evt), ascsim::TargetOf(evt));
    }
    template <HardEvent evt>
    TEventID FetchEventID(ascsim::Site site = {}) {
        return FetchEventID(evt, site);
    }
    template <HardEvent evt>
    TEventID AllocEventID(ascsim::Site site = {}) {
        const ascsim::Call call(site);
        return ascsim::AllocEventId(ascsim::SourceOf(evt), ascsim::TargetOf(evt));
    }
    template <HardEvent evt>
    void ReleaseEventID(TEventID id) {
        ascsim::ReleaseEventId(ascsim::SourceOf(evt), ascsim::TargetOf(evt), id);
    }

    // Allocates `len` bytes, and gives their offset.
    int64_t Take(TPosition position, int64_t len) {
        ascsim::Within(ascsim::limit::BufferCount, ++buffers_);
        const ascsim::Memory memory = ascsim::RouteOf(position).memory;
        const int64_t offset = Top(memory);
        used_[static_cast<int>(memory)] += Rounded(len);
        ascsim::Claim(memory, offset, Rounded(len));
        return offset;
    }
    // The first byte that nothing has been allocated.
    int64_t Top(ascsim::Memory memory) const {
        return ascsim::StaticBytes(memory) + used_[static_cast<int>(memory)];
    }

private:
    static int64_t Rounded(int64_t len) { return ascsim::RoundUpTo(len, ascsim::kBlockBytes); }

    void Release(bool drain) {
        ascsim::ResetBuffers(drain);
        for (int64_t& used : used_) used = 0;
        buffers_ = 0;
    }

    ascsim::Site created_;
    int64_t used_[8] = {};
    int buffers_ = 0;
    bool live_ = false;
};

template <Hardware hard = Hardware::UB>
class LocalMemAllocator {
    static constexpr TPosition kPositions[] = {TPosition::GM, TPosition::VECCALC,  TPosition::A1,
                                               TPosition::A2, TPosition::B2,       TPosition::CO1,
                                               TPosition::C2, TPosition::C2PIPE2GM};
    static constexpr TPosition kDefault = kPositions[static_cast<int>(hard)];

public:
    uint32_t GetCurAddr() const { return head_; }

    template <TPosition pos, class DataType>
    LocalTensor<DataType> Alloc(uint32_t tileSize, ascsim::Site site = {}) {
        const ascsim::Call call(site);
        LocalTensor<DataType> tensor(pos, head_, tileSize);
        head_ += ascsim::RoundUpTo(tensor.GetLength(), ascsim::kBlockBytes);
        return tensor;
    }
    template <class DataType>
    LocalTensor<DataType> Alloc(uint32_t tileSize, ascsim::Site site = {}) {
        return Alloc<kDefault, DataType>(tileSize, site);
    }
    template <TPosition pos, class DataType, uint32_t tileSize>
    LocalTensor<DataType> Alloc(ascsim::Site site = {}) {
        return Alloc<pos, DataType>(tileSize, site);
    }
    template <class DataType, uint32_t tileSize>
    LocalTensor<DataType> Alloc(ascsim::Site site = {}) {
        return Alloc<kDefault, DataType>(tileSize, site);
    }

private:
    uint32_t head_ = ascsim::StaticBytes(static_cast<ascsim::Memory>(hard));
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() { return ascsim::State<ascsim::CurrentTPipe>().pipe; }

namespace AscendC {

using ::GetTPipePtr;

// All that is left of a buffer. Nothing is allocated, so the next call gives the same bytes.
template <typename T, TPosition pos>
bool PopStackBuffer(LocalTensor<T>& popLocal, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    const ascsim::Memory memory = ascsim::RouteOf(pos).memory;
    const int64_t start = ascsim::HighWater(memory);
    const int64_t bytes = ascsim::StackEnd(memory) - start;
    popLocal = LocalTensor<T>::Over(pos, start, bytes > 0 ? bytes : 0);
    return bytes > 0;
}

}  // namespace AscendC
