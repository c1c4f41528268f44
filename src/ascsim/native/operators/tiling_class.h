// The base of a tiling function that is written as a class, with one method per step.
#pragma once

namespace Ops::Base {

struct CompileInfoCommon {
    uint32_t aivNum, aicNum;
    uint64_t ubSize, l1Size, l0aSize, l0bSize, l0cSize, l2CacheSize;
    int64_t coreNum;
    int32_t socVersion;
};

class TilingBaseClass {
public:
    explicit TilingBaseClass(gert::TilingContext* context) : context_(context) {}
    virtual ~TilingBaseClass() = default;
    virtual void Reset(gert::TilingContext* context) { context_ = context; }

    // GRAPH_PARAM_INVALID passes the call on to the operator's next class.
    ge::graphStatus DoTiling() {
        if (const auto status = GetShapeAttrsInfo()) return status;
        if (const auto status = GetPlatformInfo()) return status;
        if (!IsCapable()) return ge::GRAPH_PARAM_INVALID;
        using Self = TilingBaseClass;
        for (const auto step : {&Self::DoOpTiling, &Self::DoLibApiTiling, &Self::GetWorkspaceSize,
                                &Self::PostTiling}) {
            if (const auto status = (this->*step)()) return status;
        }
        context_->SetTilingKey(GetTilingKey());
        DumpTilingInfo();
        return ge::GRAPH_SUCCESS;
    }

protected:
    virtual ge::graphStatus GetShapeAttrsInfo() = 0;
    virtual ge::graphStatus GetPlatformInfo() = 0;
    virtual bool IsCapable() = 0;
    virtual ge::graphStatus DoOpTiling() = 0;
    virtual ge::graphStatus DoLibApiTiling() = 0;
    virtual ge::graphStatus GetWorkspaceSize() = 0;
    virtual ge::graphStatus PostTiling() = 0;
    virtual uint64_t GetTilingKey() const = 0;
    virtual void DumpTilingInfo() {}

    gert::TilingContext* context_;
    uint32_t blockDim_ = 0;
    uint64_t workspaceSize_ = 0, tilingKey_ = 0;
    struct {
        uint64_t ubSize, numBlocks, aicNum, l1Size, l0aSize, l0bSize, l0cSize;
    } aicoreParams_ = {};
};

}  // namespace Ops::Base
