"""Bundled operators. Each returns its result and the `Launch` that computed it."""

from ascsim.ops.binary import add, maximum, mul, sub
from ascsim.ops.conv import conv2d_maxpool
from ascsim.ops.indexing import gather
from ascsim.ops.matrix import matmul, transpose

__all__ = ["add", "conv2d_maxpool", "gather", "matmul", "maximum", "mul", "sub", "transpose"]
