"""What the tools' readers find, grouped by cause in bounded memory."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...wording import one_line
from .lines import outline

_MOST_CAUSES = 1_500
_MOST_IN_A_FAMILY = 300
_MOST_SITES = 10_000
_MOST_ALIKE = 4
_MOST_CASES = 3
_MOST_TOTALS = 20
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


@dataclass(frozen=True)
class Failure:
    """`lines` holds the message, then its details. `origin` is where it was raised, if not at `place`."""

    lines: Sequence[str]
    place: str = ""
    test: str = ""
    origin: str = ""
    #: A linter's or a compiler's code for it.
    rule: str = ""
    #: What the test printed.
    printed: Sequence[str] = ()
    is_warning: bool = False


@dataclass
class Site:
    """A place that failed, with the first few of its test's parameter sets."""

    cases: list[str] = field(default_factory=list)
    times: int = 0


@dataclass
class Cause:
    """Failures with one message and one origin, whose tests printed the same but for numbers."""

    first: Failure
    lines: tuple[str, ...]
    #: The line of the log where it was first seen.
    number: int
    #: How many causes came before it: of any kind, and of its own family.
    ordinal: int
    rank: int
    times: int = 0
    #: Further failures at its place whose messages differ only in their numbers.
    alike: int = 0
    sites: dict[tuple[str, str], Site] = field(default_factory=dict)


class Findings:
    def __init__(self) -> None:
        #: The number of the line that the readers were last offered.
        self.line_number = 0
        self.totals: list[tuple[int, str]] = []
        self.causes: dict[tuple[str, ...], Cause] = {}
        #: The number of failures under each rule, or under "" for those with none.
        self.counts: Counter[str] = Counter()
        self._families: Counter[str] = Counter()
        self._alike: dict[tuple[str, ...], list[Cause]] = {}
        self._sites = 0

    def errors(self) -> list[Cause]:
        return [cause for cause in self.causes.values() if not cause.first.is_warning]

    def warnings(self) -> list[Cause]:
        return [cause for cause in self.causes.values() if cause.first.is_warning]

    def add_total(self, line: str) -> None:
        self.totals.append((self.line_number, one_line(line)))
        if len(self.totals) > _MOST_TOTALS:
            del self.totals[_MOST_TOTALS // 2]

    def add(self, failure: Failure) -> None:
        if failure.rule in self.counts or len(self.counts) < _MOST_CAUSES:
            self.counts[failure.rule] += 1
        else:
            self.counts[""] += 1
        lines = tuple(map(_without_address, failure.lines)) or ("failed",)
        key = (failure.origin, *lines, *map(outline, failure.printed))
        cause = self.causes.get(key) or self._new_cause(key, failure, lines)
        if not cause:
            return
        cause.times += 1
        test, case = split_case(failure.test)
        if (failure.place, test) not in cause.sites:
            if cause.sites and self._sites >= _MOST_SITES:
                return
            self._sites += 1
        site = cause.sites.setdefault((failure.place, test), Site())
        site.times += 1
        if case and len(site.cases) < _MOST_CASES:
            site.cases.append(case)

    def _new_cause(self, key: tuple[str, ...], failure: Failure, lines: tuple[str, ...]) -> Cause | None:
        """A family is a rule or a place. A new one gets more room, so that a common failure cannot hide a rare one."""
        family = failure.rule or failure.origin or failure.place
        test, _ = split_case(failure.test)
        likeness = (family, failure.place, test, *map(outline, [*lines, *failure.printed]))
        alike = self._alike.get(likeness, [])
        if len(alike) == _MOST_ALIKE:
            alike[-1].alike += 1
            return None
        rank = self._families[family]
        most_causes = _MOST_CAUSES
        if rank == 0:
            most_causes *= 2
        if rank >= _MOST_IN_A_FAMILY or len(self.causes) >= most_causes:
            return None
        self._families[family] += 1
        cause = self.causes[key] = Cause(failure, lines, self.line_number, len(self.causes), rank)
        self._alike[likeness] = [*alike, cause]
        return cause


def _without_address(line: str) -> str:
    """An object's address says nothing, unless it is what tells the object from another in the line."""
    if len(set(_ADDRESS.findall(line))) > 1:
        return line
    return _ADDRESS.sub("", line)


def split_case(test: str) -> tuple[str, str]:
    """Return a test's name, and the parameters in brackets after it."""
    name, bracket, case = test.partition("[")
    if bracket and case.endswith("]") and not name.endswith(" "):
        return name, case[:-1]
    return test, ""
