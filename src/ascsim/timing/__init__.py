"""Trace -> Timeline: the predicted time of a launch on its chip."""

from ascsim.timing.banks import Operand, bank_of, group_of, pattern_cycles
from ascsim.timing.launch import launch_us
from ascsim.timing.model import MEAN_ERROR, predict
from ascsim.timing.parameters import Parameters, parameters_for
from ascsim.timing.timeline import PIPE_NAMES, Timeline

__all__ = [
    "MEAN_ERROR",
    "PIPE_NAMES",
    "Operand",
    "Parameters",
    "Timeline",
    "bank_of",
    "group_of",
    "launch_us",
    "parameters_for",
    "pattern_cycles",
    "predict",
]
