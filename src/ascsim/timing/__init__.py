"""Trace -> Timeline: the predicted time of a launch on its chip."""

from ascsim.timing.schedule import predict
from ascsim.timing.timeline import PIPE_NAMES, Timeline

__all__ = ["PIPE_NAMES", "Timeline", "predict"]
