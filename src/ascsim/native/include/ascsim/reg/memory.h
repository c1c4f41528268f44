// Loads and stores. Included once for each spelling of its names (api/register.h).

namespace AscendC::Reg {

// Aligned loads.
template <typename T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, typename U>
void ASCSIM_NAME(LoadAlign, DataCopy)(U& dstReg, const T* srcAddr, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::Load({dstReg}, srcAddr, ascsim::reg::kDistribution<dist>);
}
template <typename T = DefaultType, PostLiteral postMode, LoadDist dist = LoadDist::DIST_NORM,
          typename U>
void ASCSIM_NAME(LoadAlign, DataCopy)(U& dstReg, T*& srcAddr, int32_t postUpdateStride,
                                      ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::Load({dstReg}, ascsim::reg::Advance<postMode>(srcAddr, postUpdateStride),
                      ascsim::reg::kDistribution<dist>);
}
template <typename T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, typename U>
void ASCSIM_NAME(LoadAlign, DataCopy)(U& dstReg, const T* srcAddr, AddrReg offset,
                                      ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::Load({dstReg}, offset.From(srcAddr), ascsim::reg::kDistribution<dist>);
}
template <typename T = DefaultType, LoadDist dist, typename U>
void ASCSIM_NAME(LoadAlign, DataCopy)(U& dstReg0, U& dstReg1, const T* srcAddr, AddrReg offset = {},
                                      ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::Load({dstReg0, dstReg1}, offset.From(srcAddr), ascsim::reg::kDistribution<dist>);
}
template <typename T = DefaultType, PostLiteral postMode, LoadDist dist, typename U>
void ASCSIM_NAME(LoadAlign, DataCopy)(U& dstReg0, U& dstReg1, T*& srcAddr, int32_t postUpdateStride,
                                      ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::Load({dstReg0, dstReg1}, ascsim::reg::Advance<postMode>(srcAddr, postUpdateStride),
                      ascsim::reg::kDistribution<dist>);
}
template <typename T = DefaultType, DataCopyMode dataMode, typename U>
void ASCSIM_NAME(LoadAlign, DataCopy)(U& dstReg, const T* srcAddr, uint32_t dataBlockStride,
                                      const MaskReg& mask, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::LoadBlocks(dstReg, srcAddr, dataBlockStride, mask);
}
template <typename T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, typename U>
void ASCSIM_NAME(LoadAlign, DataCopy)(U& dstReg, T*& srcAddr, uint32_t dataBlockStride,
                                      int32_t repeatStride, const MaskReg& mask,
                                      ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::LoadBlocks(dstReg, ascsim::reg::Advance<postMode, 32>(srcAddr, repeatStride),
                            dataBlockStride, mask);
}

// Aligned stores.
template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, typename U>
void ASCSIM_NAME(StoreAlign, DataCopy)(T* dstAddr, const U& srcReg, const MaskReg& mask,
                                       ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::Store(dstAddr, {srcReg}, ascsim::reg::kDistribution<dist>, mask);
}
template <typename T = DefaultType, PostLiteral postMode, StoreDist dist = StoreDist::DIST_NORM,
          typename U>
void ASCSIM_NAME(StoreAlign, DataCopy)(T*& dstAddr, const U& srcReg, int32_t postUpdateStride,
                                       const MaskReg& mask, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::Store(ascsim::reg::Advance<postMode>(dstAddr, postUpdateStride), {srcReg},
                       ascsim::reg::kDistribution<dist>, mask);
}
template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, typename U>
void ASCSIM_NAME(StoreAlign, DataCopy)(T* dstAddr, const U& srcReg, AddrReg offset,
                                       const MaskReg& mask, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::Store(offset.From(dstAddr), {srcReg}, ascsim::reg::kDistribution<dist>, mask);
}
template <typename T = DefaultType, StoreDist dist, typename U>
void ASCSIM_NAME(StoreAlign, DataCopy)(T* dstAddr, const U& srcReg0, const U& srcReg1,
                                       const MaskReg& mask, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::Store(dstAddr, {srcReg0, srcReg1}, ascsim::reg::kDistribution<dist>, mask);
}
template <typename T = DefaultType, StoreDist dist, typename U>
void ASCSIM_NAME(StoreAlign, DataCopy)(T* dstAddr, const U& srcReg0, const U& srcReg1,
                                       AddrReg offset, const MaskReg& mask,
                                       ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::Store(offset.From(dstAddr), {srcReg0, srcReg1}, ascsim::reg::kDistribution<dist>,
                       mask);
}
template <typename T = DefaultType, DataCopyMode dataMode, typename U>
void ASCSIM_NAME(StoreAlign, DataCopy)(T* dstAddr, const U& srcReg, uint32_t dataBlockStride,
                                       const MaskReg& mask, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::StoreBlocks(dstAddr, srcReg, dataBlockStride, mask);
}
template <typename T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, typename U>
void ASCSIM_NAME(StoreAlign, DataCopy)(T*& dstAddr, const U& srcReg, uint32_t dataBlockStride,
                                       int32_t repeatStride, const MaskReg& mask,
                                       ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::StoreBlocks(ascsim::reg::Advance<postMode, 32>(dstAddr, repeatStride), srcReg,
                             dataBlockStride, mask);
}

// Masks. Their strides are in bytes.
template <typename T, MaskDist dist = MaskDist::DIST_NORM>
void ASCSIM_NAME(LoadAlign, DataCopy)(MaskReg& mask, const T* srcAddr, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    mask = ascsim::reg::LoadMask(srcAddr, ascsim::reg::PatternOf(dist));
}
template <typename T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>
void ASCSIM_NAME(LoadAlign, DataCopy)(MaskReg& mask, T*& srcAddr, int32_t offset,
                                      ascsim::Site site = {}) {
    const ascsim::Call call(site);
    mask = ascsim::reg::LoadMask(ascsim::reg::Advance<postMode, 1>(srcAddr, offset),
                                 ascsim::reg::PatternOf(dist));
}
template <typename T, MaskDist dist = MaskDist::DIST_NORM>
void ASCSIM_NAME(LoadAlign, DataCopy)(MaskReg& mask, const T* srcAddr, AddrReg offset,
                                      ascsim::Site site = {}) {
    const ascsim::Call call(site);
    mask = ascsim::reg::LoadMask(offset.From(srcAddr), ascsim::reg::PatternOf(dist));
}
template <typename T, MaskDist dist = MaskDist::DIST_NORM>
void ASCSIM_NAME(StoreAlign, DataCopy)(T* dstAddr, const MaskReg& mask, AddrReg offset = {},
                                       ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::StoreMask(offset.From(dstAddr), mask, dist == MaskDist::DIST_PACK ? 2 : 1);
}
template <typename T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM>
void ASCSIM_NAME(StoreAlign, DataCopy)(T*& dstAddr, const MaskReg& mask, int32_t offset,
                                       ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::StoreMask(ascsim::reg::Advance<postMode, 1>(dstAddr, offset), mask,
                           dist == MaskDist::DIST_PACK ? 2 : 1);
}

// Unaligned loads.
template <typename T>
void ASCSIM_NAME(LoadUnAlignPre, DataCopyUnAlignPre)(UnalignReg& ureg, const T*, AddrReg = {}) {
    ascsim::reg::Prime(ureg);
}
template <typename T = DefaultType, typename U>
void ASCSIM_NAME(LoadUnAlign, DataCopyUnAlign)(U& dstReg, UnalignReg& ureg, const T* srcAddr,
                                               ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::LoadUnaligned(dstReg, ureg, srcAddr);
}
template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE,
          typename U>
void ASCSIM_NAME(LoadUnAlign, DataCopyUnAlign)(U& dstReg, UnalignReg& ureg, T*& srcAddr,
                                               int32_t postUpdateStride, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::LoadUnaligned(dstReg, ureg,
                               ascsim::reg::Advance<postMode>(srcAddr, postUpdateStride));
}
template <typename T = DefaultType, typename U>
void ASCSIM_NAME(LoadUnAlign, DataCopyUnAlign)(U& dstReg, UnalignReg& ureg, const T* srcAddr,
                                               AddrReg areg, uint32_t, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::LoadUnaligned(dstReg, ureg, areg.From(srcAddr));
}

// Unaligned stores.
template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE,
          typename U>
void ASCSIM_NAME(StoreUnAlign, DataCopyUnAlign)(T*& dstAddr, const U& srcReg, UnalignReg& ureg,
                                                uint32_t postUpdateStride, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::StoreUnaligned(dstAddr, srcReg, postUpdateStride, &ureg);
    ascsim::reg::Advance<postMode>(dstAddr, postUpdateStride);
}
template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE,
          typename U>
void ASCSIM_NAME(StoreUnAlign, DataCopyUnAlign)(T* dstAddr, const U& srcReg, UnalignReg& ureg,
                                                AddrReg areg, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    const int64_t count = areg.stride / sizeof(T);
    ascsim::reg::StoreUnaligned(areg.From(dstAddr), srcReg, count < U::kLanes ? count : U::kLanes,
                                &ureg);
}
template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE,
          typename U, int = U::kLanes>
void ASCSIM_NAME(StoreUnAlign, DataCopyUnAlign)(T* dstAddr, const U& srcReg, UnalignReg& ureg,
                                                ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::StoreSqueezed(dstAddr, srcReg, postMode == PostLiteral::POST_MODE_UPDATE, ureg);
}
template <typename T>
void ASCSIM_NAME(StoreUnAlign, DataCopyUnAlign)(T*& dstAddr, const MaskReg& mask, UnalignReg& ureg,
                                                ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::StoreMask(dstAddr, mask, sizeof(T), &ureg);
    dstAddr += 32 / sizeof(T) / sizeof(T);
}
template <typename T, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE>
void ASCSIM_NAME(StoreUnAlignPost, DataCopyUnAlignPost)(T*& dstAddr, UnalignReg& ureg,
                                                        int32_t postUpdateStride) {
    ascsim::reg::Flush(ureg);
    ascsim::reg::Advance<postMode>(dstAddr, postUpdateStride);
}
template <typename T>
void ASCSIM_NAME(StoreUnAlignPost, DataCopyUnAlignPost)(T*, UnalignReg& ureg, AddrReg = {}) {
    ascsim::reg::Flush(ureg);
}

// By index.
template <typename T0 = DefaultType, typename T1, typename T2 = DefaultType, typename T3,
          typename T4>
void ASCSIM_NAME(Gather, DataCopyGather)(T3& dstReg, const T1* baseAddr, const T4& index,
                                         const MaskReg& mask, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::Gather(dstReg, baseAddr, sizeof(T1), index, mask);
}
template <typename T = DefaultType, typename U, typename S>
void ASCSIM_NAME(GatherB, DataCopyGatherB)(U& dstReg, const T* baseAddr, const S& index,
                                           const MaskReg& mask, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::GatherBlocks(dstReg, baseAddr, index, mask);
}
template <typename T = DefaultType, typename U = DefaultType, typename S, typename V>
void ASCSIM_NAME(Scatter, DataCopyScatter)(T* baseAddr, const S& srcReg, const V& index,
                                           const MaskReg& mask, ascsim::Site site = {}) {
    const ascsim::Call call(site);
    ascsim::reg::Scatter(baseAddr, srcReg, index, mask);
}

}  // namespace AscendC::Reg
