"""Operator projects: folders with op_host/ and op_kernel/, and no main."""

from ascsim.operators.operator import Operator, load_operator

__all__ = ["Operator", "load_operator"]
