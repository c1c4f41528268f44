"""The text of every rule, from the TOML files here. Findings, `explain` and the docs share it."""

import functools
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ascsim.findings import Finding, Location, Severity


@dataclass(frozen=True)
class Rule:
    id: str
    category: str
    severity: Severity
    summary: str  # what the rule guards against, with no fields
    message: str  # with {fields}
    hint: str  # likewise
    wrong: str = ""  # a short example
    right: str = ""


@functools.cache
def all_rules() -> dict[str, Rule]:
    return {
        name: Rule(name, **fields)
        for path in sorted(Path(__file__).parent.glob("*.toml"))
        for name, fields in tomllib.loads(path.read_text(encoding="utf-8")).items()
    }


def finding(
    rule_id: str, locations: Iterable[Location] = (), /, count: int = 1, **facts: object
) -> Finding:
    """A finding of a rule, with its message filled in from `facts`."""
    rule = all_rules()[rule_id]
    return Finding(
        rule.id,
        rule.category,
        rule.severity,
        int(count),
        rule.message.format(**facts),
        rule.hint.format(**facts),
        tuple(dict.fromkeys(place for place in locations if place.line > 0)),
    )
