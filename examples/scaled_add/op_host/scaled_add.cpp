// z = alpha * x + y, where y may be left out.
#include "log/log.h"
#include "register/op_def_registry.h"
#include "scaled_add_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr uint32_t kTile = 4096;

static ge::graphStatus Tiling(gert::TilingContext* context) {
    const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
    const gert::StorageShape* y = context->GetOptionalInputShape(1);
    OP_CHECK_IF(y && y->GetStorageShape() != x, OP_LOGE(context, "x and y differ in shape"),
                return ge::GRAPH_FAILED);

    ScaledAddTilingData tiling;
    tiling.set_alpha(*context->GetAttrs()->GetFloat(0));
    tiling.split.set_total(x.GetShapeSize());
    tiling.split.set_tile(kTile);
    gert::TilingData* raw = context->GetRawTilingData();
    tiling.SaveToBuffer(raw->GetData(), raw->GetCapacity());
    raw->SetDataSize(tiling.GetDataSize());

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const uint32_t tiles = (x.GetShapeSize() + kTile - 1) / kTile;
    context->SetBlockDim(std::min(tiles, platform.GetCoreNumAiv()));
    context->SetTilingKey(y ? 2 : 1);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

class ScaledAdd : public OpDef {
public:
    explicit ScaledAdd(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> types = {ge::DT_FLOAT16, ge::DT_FLOAT};
        Input("x").ParamType(REQUIRED).DataType(types).FormatList({ge::FORMAT_ND});
        Input("y").ParamType(OPTIONAL).DataType(types).FormatList({ge::FORMAT_ND});
        Output("z").ParamType(REQUIRED).DataType(types).FormatList({ge::FORMAT_ND});
        Attr("alpha").AttrType(OPTIONAL).Float(1.0f);
        SetInferShape(InferShape);
        AICore().SetTiling(optiling::Tiling).AddConfig("ascend910b").AddConfig("ascend950");
    }
};

OP_ADD(ScaledAdd);

}  // namespace ops
