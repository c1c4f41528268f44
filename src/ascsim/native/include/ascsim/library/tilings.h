// The tiling structs of the high-level library. The host and the kernel share one definition.
// Here a call needs only its shape, so fields that programs neither read nor set are left out.
#pragma once

#include <cstdint>

namespace AscendC::tiling {

struct SoftMaxTiling {
    uint32_t srcM = 0, srcK = 0, srcSize = 0, outMaxM = 0, outMaxK = 0, outMaxSize = 0;
    uint32_t splitM = 0, splitK = 0, splitSize = 0, reduceM = 0, reduceK = 0, reduceSize = 0;
    uint32_t rangeM = 0, tailM = 0, tailSplitSize = 0, tailReduceSize = 0;
};
struct LogSoftMaxTiling : SoftMaxTiling {};

struct LayerNormTiling {
    uint32_t bLength = 0, sLength = 0, hLength = 0, originalHLength = 0;
};
struct LayerNormGradTiling : LayerNormTiling {};
struct LayerNormGradBetaTiling : LayerNormTiling {};
struct DeepNormTiling : LayerNormTiling {};
struct LayerNormSeparateTiling {
    uint32_t aLength = 0, rLength = 0;
};
struct RmsNormTiling {
    uint32_t bLength = 0, sLength = 0, hLength = 0, originalHLength = 0;
    float reciprocalOfHLength = 0;
    uint32_t mainBshLength = 0, mainBsLength = 0, mainBsLengthAlign = 0, loopRound = 0;
    uint32_t inputTailPos = 0, tailBshLength = 0, tailBsLength = 0;
};
struct BatchNormTiling {
    uint32_t originalBLength = 0, meanVarSize = 0;
};
struct GroupNormTiling {
    uint32_t n = 0, c = 0, hw = 0, g = 0;
};

struct TopkTiling {
    int32_t tmpLocalSize = 0, allDataSize = 0, innerDataSize = 0;
};
struct PadTiling {
    uint32_t srcHeight = 0, srcWidth = 0, srcOriWidth = 0;
};
struct UnPadTiling {
    uint32_t srcHeight = 0, srcWidth = 0;
};
struct ConfusionTransposeTiling {
    uint32_t shape[4] = {};  // with ones in front
    uint32_t reserved[14] = {};
};

}  // namespace AscendC::tiling

#define ASCSIM_TILING(name)      \
    using AscendC::tiling::name; \
    namespace AscendC {          \
    using tiling::name;          \
    }                            \
    namespace optiling {         \
    using AscendC::tiling::name; \
    }
ASCSIM_TILING(SoftMaxTiling)
ASCSIM_TILING(LogSoftMaxTiling)
ASCSIM_TILING(LayerNormTiling)
ASCSIM_TILING(LayerNormGradTiling)
ASCSIM_TILING(LayerNormGradBetaTiling)
ASCSIM_TILING(LayerNormSeparateTiling)
ASCSIM_TILING(DeepNormTiling)
ASCSIM_TILING(RmsNormTiling)
ASCSIM_TILING(BatchNormTiling)
ASCSIM_TILING(GroupNormTiling)
ASCSIM_TILING(TopkTiling)
ASCSIM_TILING(PadTiling)
ASCSIM_TILING(UnPadTiling)
ASCSIM_TILING(ConfusionTransposeTiling)
#undef ASCSIM_TILING
