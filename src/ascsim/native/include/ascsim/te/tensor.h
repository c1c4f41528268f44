// The Tensor API's tensors: a pointer and a layout.
#pragma once

#include "ascsim/te/patterns.h"

namespace ascsim::te {

template <Memory memory, int unit = 1>
struct Place {
    static constexpr Memory kMemory = memory;
    static constexpr int kUnit = unit;  // an address times this is one in `memory`
};

// Of a bare pointer, whose type has lost its address space. Its value says where it points.
struct Anywhere : Place<Memory::kGM> {};

}  // namespace ascsim::te

namespace AscendC::Te {

using AscendC::CacheMode;

struct Location {
    using GM = ascsim::te::Place<ascsim::Memory::kGM>;
    using UB = ascsim::te::Place<ascsim::Memory::kUB>;
    using L1 = ascsim::te::Place<ascsim::Memory::kL1>;
    using L0A = ascsim::te::Place<ascsim::Memory::kL0A>;
    using L0B = ascsim::te::Place<ascsim::Memory::kL0B>;
    using L0ScaleA = ascsim::te::Place<ascsim::Memory::kL0A, 16>;
    using L0ScaleB = ascsim::te::Place<ascsim::Memory::kL0B, 16>;
    using L0C = ascsim::te::Place<ascsim::Memory::kL0C>;
    using BIAS = ascsim::te::Place<ascsim::Memory::kBT>;
    using FIXBUF = ascsim::te::Place<ascsim::Memory::kFB>;
};

template <typename Hardware, typename Pointer>
struct HardwareMemPtr {
    using location = Hardware;
    using elementType = std::remove_pointer_t<Pointer>;

    constexpr Pointer Get() const { return pointer; }
    constexpr elementType& operator*() const { return *pointer; }
    constexpr elementType& operator[](int64_t index) const { return pointer[index]; }
    // Layouts count 4-bit elements singly, though their type is a pair.
    constexpr HardwareMemPtr operator+(int64_t count) const {
        return {pointer + (ascsim::kBits<std::remove_cv_t<elementType>> == 4 ? count / 2 : count)};
    }
    Pointer pointer = nullptr;
};

template <typename Hardware = ascsim::te::Anywhere, typename T>
constexpr HardwareMemPtr<Hardware, T*> MakeMemPtr(T* pointer) {
    return {pointer};
}
template <typename Hardware = void, typename Former, typename Pointer>
constexpr auto MakeMemPtr(HardwareMemPtr<Former, Pointer> other) {
    return MakeMemPtr<std::conditional_t<std::is_void_v<Hardware>, Former, Hardware>>(other.Get());
}
template <typename Hardware, typename T>
HardwareMemPtr<Hardware, T*> MakeMemPtr(uint64_t addr) {
    T* const pointer = reinterpret_cast<T*>(addr);
    return {Hardware::kUnit > 1 ? pointer
                                : ascsim::ViewOf(pointer, Hardware::kMemory).template As<T>()};
}

template <typename Iterator>
struct ViewEngine {
    using iterator = Iterator;
    using elementType = typename Iterator::elementType;
    using valueType = std::remove_cv_t<elementType>;
    using reference = elementType&;

    constexpr ViewEngine(iterator storage = {}) : storage_(storage) {}
    constexpr const iterator& Begin() const { return storage_; }
    constexpr iterator& Begin() { return storage_; }

private:
    iterator storage_;
};

template <typename EngineType, typename LayoutType>
struct TensorAttribute {};

template <typename T>
class BaseTensor;

// One class for every memory, since a bare pointer's is known only at run time.
template <typename EngineType, typename LayoutType>
class BaseTensor<TensorAttribute<EngineType, LayoutType>> {
public:
    using iterator = typename EngineType::iterator;
    using valueType = typename EngineType::valueType;
    using elementType = typename EngineType::elementType;
    using reference = typename EngineType::reference;
    using engineType = EngineType;
    using layoutType = LayoutType;
    static constexpr int rank = LayoutType::rank;

    constexpr BaseTensor() = default;
    constexpr BaseTensor(const EngineType& engine, const LayoutType& layout,
                         CacheMode mode = CacheMode::CACHE_MODE_NORMAL)
        : engine_(engine), layout_(layout), mode_(mode) {}

    constexpr const BaseTensor& Tensor() const { return *this; }
    constexpr const EngineType& Engine() const { return engine_; }
    constexpr EngineType& Engine() { return engine_; }
    constexpr const LayoutType& Layout() const { return layout_; }
    constexpr iterator Data() const { return engine_.Begin(); }
    constexpr auto Shape() const { return layout_.Shape(); }
    constexpr auto Stride() const { return layout_.Stride(); }
    constexpr auto Size() const { return layout_.Size(); }
    constexpr auto Capacity() const { return layout_.Capacity(); }
    constexpr void SetL2CacheHint(CacheMode mode) { mode_ = mode; }
    constexpr CacheMode GetCacheMode() const { return mode_; }

    template <typename Coord>
    constexpr reference operator[](const Coord& coord) const {
        return Data()[layout_(coord)];
    }
    template <typename Coord>
    constexpr auto operator()(const Coord& coord) const {
        return Slice(coord, Shape());
    }
    template <typename Coord0, typename Coord1, typename... Coords>
    constexpr auto operator()(const Coord0& c0, const Coord1& c1, const Coords&... cs) const {
        return (*this)(MakeCoord(c0, c1, cs...));
    }
    // `info` is a shape, or a layout that has one.
    template <typename Coord, typename Info>
    constexpr auto Slice(const Coord& coord, const Info& info) const {
        if constexpr (Std::is_tuple_v<Info>) {
            const auto shape = ascsim::te::Remaining(Shape(), coord, info);
            return Viewed(ascsim::te::Reshaped(layout_, shape, Stride()), layout_(coord));
        } else {
            return Slice(coord, info.Shape());
        }
    }
    template <typename Other>
    constexpr BaseTensor<TensorAttribute<EngineType, Other>> Viewed(const Other& layout,
                                                                    int64_t offset = 0) const {
        return {Data() + offset, layout, mode_};
    }

private:
    EngineType engine_;
    LayoutType layout_;
    CacheMode mode_ = CacheMode::CACHE_MODE_NORMAL;
};

template <typename Iterator, typename LayoutType>
constexpr BaseTensor<TensorAttribute<ViewEngine<Iterator>, LayoutType>> MakeTensor(
    const Iterator& iter, const LayoutType& layout) {
    return {iter, layout};
}
template <typename Iterator, typename T, typename U>
constexpr auto MakeTensor(const Iterator& iter, const T& shape, const U& stride) {
    return MakeTensor(iter, Te::MakeLayout(shape, stride));
}

template <typename T, typename Coord, typename Info>
constexpr auto Slice(const BaseTensor<T>& tensor, const Coord& coord, const Info& info) {
    return tensor.Slice(coord, info);
}

template <typename Pattern, typename T>
constexpr auto Squeeze(const BaseTensor<T>& x, const Pattern& pattern) {
    return x.Viewed(Squeeze(x.Layout(), pattern));
}

}  // namespace AscendC::Te
