"""Leaves out findings that only follow from another, so that a defect is reported once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ascsim.findings import Finding, errors


class _Consequence(NamedTuple):
    """Each side is a list of rule ids and categories."""

    effects: str
    causes: str  # errors
    same_line: bool = False


_LOSE_DATA = "bad-parameter misaligned deadlock crash timeout unsupported queue-misuse capacity"
_CONSEQUENCES = (
    _Consequence("uninitialized", f"{_LOSE_DATA} race/cross-core memory/gm-overrun"),
    _Consequence("uninitialized", "memory/tensor-overrun"),
    _Consequence("uninitialized/scalar", "simt/missing-barrier simt/gm-race", same_line=True),
    _Consequence("parameter/overlap", "out-of-bounds", same_line=True),
    _Consequence("queue/empty", "queue/full"),
    _Consequence("uninitialized/unwritten", "out-of-bounds"),
    _Consequence("race", "out-of-bounds queue-misuse", same_line=True),
    _Consequence("queue/still-queued", "queue-misuse race"),
    _Consequence("deadlock/cross-core", "deadlock/too-many-blocks deadlock/flag"),
    _Consequence("cache/stale", "race", same_line=True),
    _Consequence("queue/not-freed", "queue-misuse"),
    _Consequence("memory/gm-overread", "memory/gm-overrun", same_line=True),
    _Consequence("operator/padding", "memory/gm-overrun", same_line=True),
    _Consequence("memory/tensor-overread", "out-of-bounds", same_line=True),
)


def _among(finding: Finding, names: str) -> bool:
    return not {finding.rule, finding.category}.isdisjoint(names.split())


def _follows(effect: Finding, cause: Finding) -> bool:
    shares_line = not set(effect.locations).isdisjoint(cause.locations)
    return any(
        _among(effect, row.effects) and _among(cause, row.causes)
        for row in _CONSEQUENCES
        if shares_line or not row.same_line
    )


def _with_used_overreads(findings: Sequence[Finding]) -> list[Finding]:
    """An overread is noted as it happens, and becomes an error if its excess is ever used."""
    noted = {f.locations: f for f in findings if f.rule.endswith("-overread")}
    joined = []
    for found in findings:
        if found.rule == "memory/overread-used" and (read := noted.pop(found.locations[:1], None)):
            message = f"{read.message}, and the excess reaches a result"
            found = replace(found, message=message, count=read.count)
        joined.append(found)
    return [f for f in joined if not f.rule.endswith("-overread") or f.locations in noted]


def _with_missed_copies(findings: Sequence[Finding]) -> list[Finding]:
    """A copy of no matrices may be meant, unless data then turns out to be missing."""
    if not any(found.category == "uninitialized" for found in errors(findings)):
        return list(findings)
    return [
        replace(found, severity="error") if found.rule == "parameter/no-matrices" else found
        for found in findings
    ]


def root_causes(findings: Sequence[Finding]) -> list[Finding]:
    findings = _with_missed_copies(_with_used_overreads(findings))
    causes = errors(findings)
    return [found for found in findings if not any(_follows(found, cause) for cause in causes)]
