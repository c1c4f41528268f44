#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

struct ScaleRowsTiling {
    int64_t rows, columns, kept, factors[8];
};

ASCENDC_TPL_ARGS_DECL(ScaleRows, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_INT32),
                      ASCENDC_TPL_UINT_DECL(BIAS, 2, ASCENDC_TPL_UI_LIST, 10, 20, 30));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT, C_DT_INT32),
                                     ASCENDC_TPL_UINT_SEL(BIAS, ASCENDC_TPL_UI_LIST, 10, 20)));
