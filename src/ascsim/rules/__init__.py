"""The text of every rule, from the TOML files here. Findings, `explain` and the docs share it."""

import difflib
import functools
import re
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

    @property
    def family(self) -> str:
        return self.id.partition("/")[0]

    @property
    def advice(self) -> str:
        """The sentences of the hint that need no facts."""
        return " ".join(part for part in re.split(r"(?<=\.) ", self.hint) if "{" not in part)


@functools.cache
def all_rules() -> dict[str, Rule]:
    return {
        name: Rule(name, **fields)
        for path in sorted(Path(__file__).parent.glob("*.toml"))
        for name, fields in tomllib.loads(path.read_text(encoding="utf-8")).items()
    }


def unknown_rule(name: str) -> str:
    """What to tell a user who has named a rule that does not exist."""
    close = [rule for rule in all_rules() if rule.endswith(f"/{name}")]
    close += difflib.get_close_matches(name, all_rules(), 1)
    advice = f"did you mean {close[0]}?" if close else "`ascsim explain` lists them"
    return f"there is no rule {name!r}; {advice}"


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
