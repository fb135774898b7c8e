"""Lay out what was found, as fully as the limit allows."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .excerpt import Excerpt, Row
from .failures import Cause, Findings, Site
from .lines import CUT, shorten

_MOST_WARNINGS = 20
_MOST_RULES_NAMED = 8
# Where very many tests fail on one line, that line is the news, and a few of their names will do.
_CASCADE = 10
_MOST_TESTS_OF_A_CASCADE = 4


@dataclass(frozen=True)
class _Room:
    """How much each part gets: the characters of a line, a failure's lines and places, and the excerpt's lines."""

    width: int
    details: int
    sites: int
    head: int
    tail: int
    alarms: int


_ROOMS = (
    _Room(width=400, details=32, sites=500, head=10, tail=20, alarms=80),
    _Room(width=240, details=8, sites=60, head=8, tail=15, alarms=50),
    _Room(width=200, details=3, sites=15, head=5, tail=10, alarms=30),
    _Room(width=160, details=0, sites=5, head=3, tail=6, alarms=12),
)


def lay_out(findings: Findings, excerpt: Excerpt, fits: Callable[[list[str]], bool]) -> list[str]:
    """Return the fullest lines for which `fits` is true.

    `findings` are what the readers understood, and `excerpt` has the other lines. Those are the first to be cut, then
    warnings, then details, then the causes of the commonest families.
    """
    errors = sorted(findings.errors(), key=lambda cause: cause.rank)
    warnings = sorted(findings.warnings(), key=lambda cause: cause.rank)
    ranked = errors + warnings[:_MOST_WARNINGS]
    # A linter's warnings are what it was run for. A test runner's, which have no rule, are an aside.
    everything = ranked + [cause for cause in warnings[_MOST_WARNINGS:] if cause.first.rule]

    def rows_of(causes: list[Cause], room: _Room) -> list[str]:
        return _rows(findings, causes, _other_lines(findings, excerpt, room), room)

    other_lines = excerpt.whole()
    if other_lines is not None:
        rows = _rows(findings, everything, other_lines, _ROOMS[0])
        if fits(rows):
            return rows
    rows = rows_of(everything, _ROOMS[0])
    if fits(rows):
        return rows
    for room in _ROOMS:
        rows = rows_of(ranked, room)
        if fits(rows):
            return rows

    def overflows_with(number: int) -> bool:
        return not fits(rows_of(ranked[:number], _ROOMS[-1]))

    too_many = bisect_left(range(len(ranked)), True, key=overflows_with)
    rows = rows_of(ranked[: max(too_many - 1, 0)], _ROOMS[-1])
    while rows and not fits(rows):  # Escapes can make a line several times its width.
        rows.pop()
    return rows


def _other_lines(findings: Findings, excerpt: Excerpt, room: _Room) -> list[Row]:
    if findings.causes:  # Beside failures that were understood, a flood of other lines is mostly chatter.
        return excerpt.render(room.head // 3, room.tail // 3, room.alarms // 3, room.width)
    return excerpt.render(room.head, room.tail, room.alarms, room.width)


def _rows(findings: Findings, causes: list[Cause], other_lines: list[Row], room: _Room) -> list[str]:
    """Keep the order of the log, since a line that was not understood may be the heading of what follows it."""
    totals = [Row(number, shorten(text, room.width)) for number, text in findings.totals]
    is_one_run = not totals or not any(totals[0].number < row.number < totals[-1].number for row in other_lines)
    if is_one_run:
        totals = [Row(0, total.text) for total in totals]

    rows = totals + other_lines
    left = findings.counts.copy()
    for cause in sorted(causes, key=lambda cause: cause.ordinal):
        rows += [Row(cause.number, text) for text in _cause_rows(cause, room)]
        left[cause.first.rule] -= cause.times + cause.alike
    texts = [row.text for row in sorted(rows, key=lambda row: row.number)]
    if left.total() > 0:
        texts.append(_left_out(+left))  # The plus drops the rules that have none left.
    return texts


def _cause_rows(cause: Cause, room: _Room) -> list[str]:
    message = shorten(cause.lines[0].lstrip(), room.width)
    if cause.first.origin:
        message += f" (at {shorten(cause.first.origin, room.width)})"
    where = _where(cause, room)
    if cause.times > 1:
        message = f"{cause.times:,}x {message}"
    elif where:
        message = f"{where}: {message}"

    rows = [message, *_details(" ", cause.lines[1:], room), *_details(" | ", cause.first.printed, room)]
    if cause.times > 1 and where:
        rows.append(f" in {where}")
    if cause.alike:
        rows.append(f" +{cause.alike:,} more here, with other numbers")
    return rows


def _details(prefix: str, lines: Sequence[str], room: _Room) -> list[str]:
    shown = [shorten(line, room.width) for line in lines[: room.details]]
    if len(lines) > room.details and shown[-1:] != [CUT]:
        shown.append(CUT)
    return [prefix + line for line in shown]


def _where(cause: Cause, room: _Room) -> str:
    most = room.sites
    if cause.first.origin and len(cause.sites) > _CASCADE:
        most = min(most, _MOST_TESTS_OF_A_CASCADE)
    names = []
    unnamed = cause.times
    previous_place = ""
    for (place, test), site in list(cause.sites.items())[:most]:
        name = _with_cases(test, site)
        if place != previous_place:
            name = f"{place} {name}".strip()
        if name:
            names.append(shorten(name, room.width))
        previous_place = place
        unnamed -= site.times
    if unnamed:
        names.append(f"+{unnamed:,} more")
    return ", ".join(names)


def _with_cases(test: str, site: Site) -> str:
    if not site.cases:
        return test
    cases = [shorten(case, 60) for case in site.cases]
    if site.times > len(cases):
        cases.append(f"+{site.times - len(cases):,}")
    return f"{test}[{'|'.join(cases)}]"


def _left_out(left: Counter[str]) -> str:
    text = f"+{left.total():,} more"
    rules = []
    for rule, times in left.most_common(_MOST_RULES_NAMED):
        if rule:
            rules.append(f"{times:,} {rule[:40]}")
    if rules:
        text += f", with {', '.join(rules)}"
    return text
