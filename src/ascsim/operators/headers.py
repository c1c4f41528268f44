"""The headers that only operator projects include, under each of the vendor's names for them."""

import functools
from collections.abc import Mapping
from pathlib import Path

from ascsim.operators.types import FORMATS, TYPES
from ascsim.toolchain.cache import cached, digest
from ascsim.toolchain.headers import NATIVE

_TEMPLATE_KEY = "ascendc/host_api/tiling/template_argument host_api/tiling/template_argument"
_REGISTRIES = "register/op_def register/op_def_registry register/op_impl_registry"
_SHARED = "math_util platform_util shape_util const_util"
_INFERENCE = "infershape_elewise_util infershape_broadcast_util infershape_reduce_util"
_CONTEXTS = (
    "tiling_context tiling_parse_context infer_shape_context infer_datatype_context "
    "infer_shape_range_context shape storage_shape tensor runtime_attrs continuous_vector"
)


def _under(folders: str, names: str) -> str:
    return " ".join(f"{folder}/{name}" for folder in folders.split() for name in names.split())


# By side: one of our headers, and the names that lead to it.
_ALIASES = {
    "host": {
        "ascsim/operators/host.h": (
            f"{_REGISTRIES} register/device_op_impl_registry register/op_config_registry "
            f"{_under('exe_graph/runtime', _CONTEXTS)} graph/utils/type_utils graph/ascend_string "
            "graph/ge_error_codes platform/platform_ascendc platform/platform_info "
            "platform/platform_infos_def"
        ),
        "ascsim/operators/log.h": (
            "log/log op_common/log/log log/ops_log error/ops_error err/ops_err op_log"
        ),
        "ascsim/operators/utilities.h": (
            f"{_under('util op_host/util op_common/op_host/util', _SHARED)} "
            f"{_under('. op_host op_common/op_host', _INFERENCE)} "
            f"{_under('op_host op_common/op_host', 'tiling_base_util tiling_util')}"
        ),
        "ascsim/operators/template_key.h": _TEMPLATE_KEY,
        "tiling/tiling_api.h": "tiling_api",
    },
    "kernel": {
        "ascsim/operators/template_key.h": _TEMPLATE_KEY,
        # A kernel may include the host's tiling header. The real ones would clash with DT_FLOAT.
        "register/tilingdata_base.h": f"{_REGISTRIES} tiling/tiling_api",
    },
    "aclnn": {
        "ascsim/operators/aclnn.h": "aclnn/acl_meta aclnn/aclnn_base acl/acl_op_compiler acl/acl_rt"
    },
}


def header_folder(headers: Mapping[str, str]) -> Path:
    def write(folder: Path) -> None:
        for name, text in headers.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")

    return cached("include", digest(headers), write)


def _constants(prefix: str) -> str:
    named = {"DT_": TYPES, "FORMAT_": FORMATS}
    return "#pragma once\n" + "".join(
        f"#define {prefix}{kind}{name} {value}\n"
        for kind, values in named.items()
        for name, value in values.items()
    )


@functools.cache
def side_folder(side: str) -> Path:
    """What the host, kernel or aclnn side of a project searches before the common headers."""
    headers = {
        f"ascsim/operators/{path.name}": path.read_text(encoding="utf-8")
        for path in sorted((NATIVE / "operators").glob("*.*"))
    }
    headers["graph/c_types.h"] = _constants("C_")
    headers["ascsim/operators/kernel_types.h"] = _constants("")
    for target, names in _ALIASES[side].items():
        headers |= {f"{name}.h": f'#include "{target}"\n' for name in names.split()}
    return header_folder(headers)
