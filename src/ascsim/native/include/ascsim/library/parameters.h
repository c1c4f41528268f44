// The structs and enums that high-level calls take, on the host and in kernels.
#pragma once

#include "ascsim/core/shape.h"
#include "ascsim/library/tilings.h"

namespace ascsim::library {

// All rows in one piece.
template <typename Tiling>
constexpr Tiling SoftmaxTiling(uint32_t m, uint32_t k, uint32_t typeSize) {
    const uint32_t block = typeSize ? 32 / typeSize : 0;
    return {m, k, m * k, m, block, m * block, m, k, m * k, m, block, m * block, 1};
}

}  // namespace ascsim::library

namespace AscendC {

constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };
struct SoftmaxConfig {
    bool isCheckTiling = true;
    uint32_t oriSrcM = 0, oriSrcK = 0;
    SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG = {};
struct SoftMaxShapeInfo {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};
struct SoftMaxParams {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0, loopCnt = 1, splitMeanCnt = 8;
    float alpha = 0.9375;
};

enum class ReducePattern : uint32_t { AR, RA };
namespace Pattern::Reduce {
struct AR {
    static constexpr bool kFirstAxis = false;
};
struct RA {
    static constexpr bool kFirstAxis = true;
};
}  // namespace Pattern::Reduce

struct LayerNormConfig {
    bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false, isOutputRstd = true;
};
inline constexpr LayerNormConfig LNCFG_NORM = {};
struct LayerNormPara {
    uint32_t aLength, rLength, rLengthWithPadding;
};
struct NormalizeConfig {
    ReducePattern reducePattern = ReducePattern::AR;
    int32_t aLength = -1;
    bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false;
};
inline constexpr NormalizeConfig NLCFG_NORM = {};
struct NormalizePara {
    uint32_t aLength, rLength, rLengthWithPadding;
};
struct LayerNormGradShapeInfo {
    DataFormat dataFormat = DataFormat::ND;
};
struct WelfordUpdateConfig {
    bool isInplace = false;
};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG = {};
struct WelfordUpdateParam {
    uint32_t rnLength, abLength, abComputeLength;
    float nRec;
};
struct WelfordFinalizeConfig {
    bool isCorrection = false;
};
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG = {};
struct WelfordFinalizePara {
    uint32_t rnLength, abLength, headCount, headCountLength, tailCount, tailCountLength;
    float abRec, rRec, rRecWithCorrection = 0;
};

struct SumParams {
    uint32_t outter = 1, inner = 0, n = 0;
};
struct MeanParams {
    uint32_t outter = 1, inner = 0, n = 0;
};
enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct CumSumConfig {
    bool isLastAxis = true, isReuseSource = false, outputLastRow = false;
    CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};
struct CumSumInfo {
    uint32_t outter = 0, inner = 0;
};

enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };
enum class TopKAlgo { RADIX_SELECT, MERGE_SORT };
enum class TopKOrder { UNSET, LARGEST, SMALLEST };
struct TopKConfig {
    TopKAlgo algo = TopKAlgo::MERGE_SORT;
    TopKOrder order = TopKOrder::UNSET;
    bool sorted = true;
};
inline constexpr TopKConfig defaultTopKConfig = {};
struct TopKInfo {
    int32_t outter = 1, inner = 0, n = 0;
};
enum class SortType { RADIX_SORT, MERGE_SORT };
struct SortConfig {
    SortType type = SortType::RADIX_SORT;
    bool isDescend = false, hasSrcIndex = false, hasDstIndex = false;
};
inline constexpr SortConfig DEFAULT_SORT_CONFIG = {};

enum class DeQuantMode { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };
struct DequantParams {
    uint32_t m, n, calCount;
};
struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0, offsetWidth = 0, scaleHeight = 0, scaleWidth = 0;
};
enum class QuantizePolicy : int32_t { PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP };
using DequantizePolicy = QuantizePolicy;
using AntiQuantizePolicy = QuantizePolicy;
struct QuantizeParams {
    uint32_t m, n, groupSize = 0;
};
using DequantizeParams = QuantizeParams;
using AntiQuantizeParams = QuantizeParams;
struct DequantizeConfig {
    DequantizePolicy policy;
    bool hasOffset = false;
    int32_t kDim = 1;
};
using AntiQuantizeConfig = DequantizeConfig;
using AscendQuantPolicy = QuantizePolicy;
using AscendDeQuantPolicy = QuantizePolicy;
using AscendAntiQuantPolicy = QuantizePolicy;
struct AscendQuantParam {
    uint32_t m, n, calCount, groupSize = 0;
};
using AscendDeQuantParam = AscendQuantParam;
using AscendAntiQuantParam = AscendQuantParam;
struct AscendDeQuantConfig {
    bool hasOffset;
    int32_t kDim = 1;
};
struct AscendAntiQuantConfig {
    bool hasOffset, isTranspose;
    int32_t kDim = 1;
};

struct PadParams {
    uint16_t leftPad = 0, rightPad = 0;
    int32_t padValue = 0;
};
struct UnPadParams {
    uint16_t leftPad = 0, rightPad = 0;
};
struct TransDataConfig {
    DataFormat srcFormat, dstFormat;
};
template <typename T, typename U>
struct TransDataParams {
    T srcLayout;
    U dstLayout;
};
constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1, DROPOUT_MODE_BYTE_ALIGN = 2;
constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3, DROPOUT_MODE_BIT_MISALIGN = 4;
struct DropOutShapeInfo {
    uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};
struct SelectWithBytesMaskShapeInfo {
    uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};
using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];
struct PhiloxRandomParams {
    uint32_t stride, row, column;
};

// Kernels may call these too.
constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t,
                                                 uint32_t dataTypeSize2, uint32_t, bool = false,
                                                 bool = false, bool = false, bool = false) {
    return ascsim::library::SoftmaxTiling<SoftMaxTiling>(shape.srcM, shape.srcK, dataTypeSize2);
}
constexpr SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(uint32_t srcM, uint32_t srcK, uint32_t,
                                                     uint32_t dataTypeSize2, uint32_t, bool = false,
                                                     bool = false, bool = false, bool = false) {
    return ascsim::library::SoftmaxTiling<SoftMaxTiling>(srcM, srcK, dataTypeSize2);
}

}  // namespace AscendC
