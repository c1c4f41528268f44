"""Finds the fastest correct values of a kernel's parameters, by predicted time."""

from ascsim.tuning.api import tune
from ascsim.tuning.results import Trial, TuneResult

__all__ = ["Trial", "TuneResult", "tune"]
