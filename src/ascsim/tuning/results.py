"""Trials, and what a search concludes from them."""

from dataclasses import asdict, dataclass
from typing import Any

from ascsim.tuning.space import Params

VERSION = 1


@dataclass(frozen=True)
class Trial:
    params: Params
    task_us: float | None  # predicted; None if it was rejected
    rejected: str | None = None  # the reason


@dataclass(frozen=True)
class TuneResult:
    soc: str
    trials: list[Trial]
    model_error: float  # a fraction: smaller gaps between predicted times mean nothing

    @property
    def ranked(self) -> list[Trial]:
        """The trials that were accepted, fastest first."""
        accepted = [trial for trial in self.trials if trial.rejected is None]
        return sorted(accepted, key=lambda trial: trial.task_us or 0)

    @property
    def best(self) -> Trial | None:
        return next(iter(self.ranked), None)

    @property
    def ties(self) -> list[Trial]:
        """The other trials that the model cannot tell from the best."""
        ranked = self.ranked
        limit = (ranked[0].task_us or 0) * (1 + self.model_error) if ranked else 0
        return [trial for trial in ranked[1:] if (trial.task_us or 0) < limit]

    def to_json(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "soc": self.soc,
            "best": asdict(self.best) if self.best else None,
            "ties": [asdict(trial) for trial in self.ties],
            "trials": [asdict(trial) for trial in self.trials],
        }
