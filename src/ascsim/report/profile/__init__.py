"""The profile folder: msprof's CSV files, a trace for Perfetto, and one offline page."""

from collections.abc import Sequence
from pathlib import Path

from ascsim.activity import Activity
from ascsim.findings import Finding
from ascsim.report.profile.msprof import write_msprof
from ascsim.report.profile.page import write_page
from ascsim.report.profile.perfetto import write_trace
from ascsim.timing import Timeline


def write_profile(folder: Path, timeline: Timeline, findings: Sequence[Finding]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    activity = Activity(timeline)
    write_msprof(folder, activity)
    write_trace(folder / "trace.json", activity)
    write_page(folder / "report.html", activity, findings)
