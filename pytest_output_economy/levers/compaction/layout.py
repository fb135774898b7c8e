"""Lay out what was found, as fully as the limit allows."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .excerpt import Excerpt
from .failures import Cause, Findings, Site
from .lines import shorten

_MOST_WARNINGS = 20
_MOST_RULES_NAMED = 8
_MOST_TESTS_AT_ONE_ORIGIN = 5


@dataclass(frozen=True)
class _Room:
    """How much each part gets."""

    width: int
    details: int
    sites: int
    head: int
    tail: int
    alarms: int


_ROOMS = (
    _Room(width=400, details=24, sites=500, head=10, tail=20, alarms=80),
    _Room(width=240, details=8, sites=60, head=8, tail=15, alarms=50),
    _Room(width=200, details=3, sites=15, head=5, tail=10, alarms=30),
    _Room(width=160, details=0, sites=5, head=3, tail=6, alarms=12),
)


def lay_out(findings: Findings, excerpt: Excerpt, fits: Callable[[list[str]], bool]) -> list[str]:
    """Give up details first, and then the causes of the most common families."""
    causes = list(findings.causes.values())
    errors = sorted((cause for cause in causes if not cause.first.is_warning), key=lambda cause: cause.rank)
    ranked = errors + [cause for cause in causes if cause.first.is_warning][:_MOST_WARNINGS]
    for room in _ROOMS:
        if fits(rows := _rows(findings, ranked, excerpt, room)):
            return rows
    low, high = 0, len(ranked)
    while low < high:
        middle = (low + high + 1) // 2
        if fits(_rows(findings, ranked[:middle], excerpt, _ROOMS[-1])):
            low = middle
        else:
            high = middle - 1
    rows = _rows(findings, ranked[:low], excerpt, _ROOMS[-1])
    while rows and not fits(rows):  # Escapes can make a line several times its width.
        rows.pop()
    return rows


def _rows(findings: Findings, chosen: list[Cause], excerpt: Excerpt, room: _Room) -> list[str]:
    rows = [shorten(total, room.width) for total in findings.totals]
    shown = set(map(id, chosen))
    in_order = [cause for cause in findings.causes.values() if id(cause) in shown]
    left = findings.counts.copy()
    for cause in sorted(in_order, key=lambda cause: cause.first.is_warning):
        rows += _cause_rows(cause, room)
        left[cause.first.rule] -= cause.times + cause.alike
    if left.total() > 0:
        rows.append(_left_out(+left))
    # Beside failures that were understood, the other lines are mostly chatter.
    share = 3 if findings.causes else 1
    return rows + excerpt.render(room.head // share, room.tail // share, room.alarms // share, room.width)


def _cause_rows(cause: Cause, room: _Room) -> Iterator[str]:
    message, *details = (shorten(line, room.width) for line in cause.lines)
    if origin := cause.first.origin:
        message += f" (at {shorten(origin, room.width)})"
    most = min(room.sites, _MOST_TESTS_AT_ONE_ORIGIN) if origin else room.sites
    sites = list(cause.sites.items())[:most]
    where = ", ".join(filter(None, (shorten(_site(*key, site), room.width) for key, site in sites)))
    if more := cause.times - sum(site.times for _, site in sites):
        where += f", +{more:,} more"

    if cause.times == 1:
        yield f"{where}: {message}" if where else message
    else:
        yield f"{cause.times:,}x {message}"
    details += [f"| {shorten(line, room.width)}" for line in cause.first.printed]
    yield from (f" {line}" for line in details[: room.details])
    if len(details) > room.details > 0:
        yield f" [{len(details) - room.details:,} cut]"
    if cause.times > 1 and where:
        yield f" in {where}"
    if cause.alike:
        yield f" +{cause.alike:,} more here, with other values"


def _site(place: str, test: str, site: Site) -> str:
    if site.cases:
        more = site.times - len(site.cases)
        test += f"[{'|'.join(shorten(case, 60) for case in site.cases)}{f'|+{more:,}' if more else ''}]"
    return f"{place} {test}".strip()


def _left_out(left: Counter[str]) -> str:
    rules = [f"{times:,} {rule[:40]}" for rule, times in left.most_common(_MOST_RULES_NAMED) if rule]
    return f"+{left.total():,} more" + (f", with {', '.join(rules)}" if rules else "")
