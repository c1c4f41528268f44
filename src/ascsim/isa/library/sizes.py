"""The host's functions that size temporary buffers.

The manual gives no figures, so these are our own: `live` tensors of floats, of one repeat each at
least and of the whole shape at most. They are small, so that what fits the device fits here.
"""

from collections.abc import Iterator

from ascsim.isa.library.functions import FUNCTIONS

_TYPES = {
    "platform": "const platform_ascendc::PlatformAscendC&",
    "shape": "const TensorShape& shape",
    "other": "const TensorShape&",
    "type": "TensorDataType",
    "n": "uint32_t",
    "flag": "bool",
    "flag=": "bool = false",
    "out": "uint32_t& maxValue, uint32_t& minValue",
    "pattern": "ReducePattern",
}
_USUAL = "shape n flag out"
_ANTI = "shape other flag type type"
_SELECT = "shape other n other n flag"
_FOLDS = "ReduceSum ReduceMean ReduceProd ReduceMax ReduceMin ReduceAny ReduceAll"
_IRREGULAR = {"Power", "Gelu", "FasterGelu", "FasterGeluV2", "SwiGLU", "Silu", "Swish"}

# Get<name>MaxMinTmpSize: names, parameters, and live tensors.
_RANGES = (
    *((row.name, _USUAL, row.live) for row in FUNCTIONS if row.name not in _IRREGULAR),
    *((row.name, f"platform {_USUAL}", row.live) for row in FUNCTIONS if not row.on_2201),
    ("Round SinCos LogicalAnds LogicalOrs", f"platform {_USUAL}", 0),
    ("Sin", f"SinConfig {_USUAL}", 2),
    ("Cos", f"CosConfig {_USUAL}", 2),
    ("Power", "shape other flag n flag out", 2),
    ("SwiGLU", "shape n out flag", 0),
    ("Gelu Pad AscendQuant AscendDequant Quantize Dequantize", "shape n out", 1),
    ("ReduceXorSum DropOut WelfordFinalize", _USUAL, 1),
    ("LayerNorm LayerNormGrad LayerNormGradBeta", _USUAL, 1),
    ("LayerNorm", "shape n flag flag flag out", 1),
    ("CumSum DeepNorm", "shape n flag flag out", 1),
    ("RmsNorm", "shape n out flag=", 1),
    ("BatchNorm", "shape other n flag out flag=", 1),
    ("GroupNorm", "shape n flag n out", 1),
    ("Normalize", "shape n n flag flag flag out", 1),
    ("WelfordUpdate", "shape n n flag flag out", 1),
    ("SoftMaxFlashV3", "shape n n out flag flag=", 1),
    (_FOLDS, "shape type pattern flag flag out", 1),
    ("AscendAntiQuant AntiQuantize", f"{_ANTI} out", 1),
    ("UnPad", "platform shape n out", 1),
    ("Transpose ConfusionTranspose", "shape n n out", 1),
    ("TransData", "platform shape other type TransDataConfig out", 1),
    ("Select SelectWithBytesMask", f"{_SELECT} out", 1),
)
# Get<name>MaxTmpSize and Get<name>MinTmpSize: names and parameters.
_PAIRS = (
    ("SoftMax LogSoftMax DropOut", "shape n flag"),
    ("SoftMaxFlash SoftMaxGrad", "shape n flag flag"),
    ("SoftMaxFlashV2", "shape n n flag flag= flag="),
    ("Gelu", "shape n"),
    ("AscendAntiQuant", _ANTI),
    ("Select SelectWithBytesMask", _SELECT),
)
# Get<name>TmpBufferFactorSize: names, parameters, and live tensors.
_FACTORS = (
    *((row.name, "n", row.live) for row in FUNCTIONS if row.name != "Power"),
    *((row.name, "platform n", row.live) for row in FUNCTIONS if not row.on_2201),
    ("Round SinCos LogicalAnds LogicalOrs", "platform n", 0),
    ("Power", "flag flag flag n", 2),
    ("Mean", "n", 1),
    ("AscendQuant Quantize", "", 1),
    ("AscendDequant Dequantize", "other", 1),
)


def _parameters(words: str, *more: str) -> str:
    return ", ".join([*(_TYPES.get(word, word) for word in words.split()), *more])


def functions() -> Iterator[str]:
    for names, words, live in _RANGES:
        for name in names.split():
            yield (
                f"inline bool Get{name}MaxMinTmpSize({_parameters(words)}) {{ return "
                f"ascsim::library::TmpRange(shape.GetShapeSize(), {live}, maxValue, minValue); }}\n"
            )
    for names, words in _PAIRS:
        for name in names.split():
            for end, count in (("Max", "shape.GetShapeSize()"), ("Min", "(void(shape), 0)")):
                yield (
                    f"inline uint32_t Get{name}{end}TmpSize({_parameters(words)}) {{ "
                    f"return ascsim::library::TmpBytes({count}, 1); }}\n"
                )
    for names, words, live in _FACTORS:
        for name in names.split():
            parameters = _parameters(words, "uint32_t& maxLiveNodeCount", "uint32_t& extraBuf")
            yield (
                f"inline void Get{name}TmpBufferFactorSize({parameters}) {{ "
                f"maxLiveNodeCount = {live}, extraBuf = 0; }}\n"
            )
