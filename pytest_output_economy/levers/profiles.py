"""Context profiles: trim a Markdown document to a budget of lines."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from ..markdown import lines_of, unbreakable_runs
from ..settings import Settings
from .fail_open import apply, in_force
from .sections import Section, kind_of, split_sections

PROFILES = {"state": 200, "review": 180, "dev-start": 160, "ship": 140, "subagent": 120}
CUT_ORDER = ("session", "changelog", "narrative")


def trim_context(text: str, profile: str, *, source: str = "the source", settings: Settings | None = None) -> str:
    """Return `text` within the profile's budget, as far as its rules allow. Each cut points into `source`.

    `profile` is a name from `profiles`, and an unknown one returns `text` whole. `settings` defaults to the working
    directory's.
    """
    settings = in_force(settings)
    budget = profiles(settings).get(profile)
    if budget is None:
        return text
    return apply(settings, "context-profiles", lambda text: _trim(text, budget, source), text)


def profiles(settings: Settings) -> dict[str, int]:
    """Return the budget of each profile."""
    return {**PROFILES, **settings.section("levers").get("profiles", {})}


def _trim(text: str, budget: int, source: str) -> str:
    lines = lines_of(text)
    if len(lines) <= budget:
        return text
    sections = split_sections(text)
    cut = _lines_to_cut(sections, len(lines) - budget)
    titles = {section.start: section.title for section in sections if section.title}
    kept: list[str] = []
    for is_cut, indices in groupby(range(len(lines)), key=cut.__contains__):
        run = list(indices)
        if is_cut and len(run) > 1:
            kept.append(_pointer(run, [titles[index] for index in run if index in titles], source))
        else:
            kept += [lines[index] for index in run]
    return min(text, "".join(kept), key=len)


def _lines_to_cut(sections: list[Section], excess: int) -> set[int]:
    cut: set[int] = set()
    for block in _in_cut_order(sections):
        if excess <= 0:
            break
        # Each run of cut lines costs one line, its pointer, and a block may start a run, extend one or join two.
        pointers = 1 - len(cut.intersection([block.start - 1, block.stop]))
        excess -= len(block) - pointers
        cut.update(block)
    return cut


def _in_cut_order(sections: list[Section]) -> Iterator[range]:
    """Yield what may go, kind by kind and from the bottom up. The headings above a rule stay, as they scope it."""
    by_kind: dict[str, list[Section]] = defaultdict(list)
    for section in reversed(sections):
        by_kind[kind_of(section)].append(section)
    above_rules: set[int] = set()
    for section in by_kind["rules"]:
        above_rules.update(parent.start for parent in section.parents)
    for kind in CUT_ORDER:
        for section in by_kind[kind]:
            body = section.start + len(section.heading)
            for run in reversed(list(unbreakable_runs(section.body))):
                yield range(body + run.start, body + run.stop)
            if section.heading and section.start not in above_rules:
                yield range(section.start, body)


def _pointer(run: list[int], titles: list[str], source: str) -> str:
    names = [title[:40] for title in titles[:3]]
    if len(titles) > 3:
        names.append(f"{len(titles) - 3:,} more")
    what = f"{len(run):,} lines"
    if names:
        what += f" ({'; '.join(names)})"
    return f"[cut {what}: {source}:{run[0] + 1}-{run[-1] + 1}]\n"
