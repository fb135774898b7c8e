"""The baseline's history, in words."""

from collections.abc import Iterator
from typing import Any

from ..gate.baseline_history import BaselineHistory, Point
from ..wording import clip, count, listing
from .formats.json import change_data
from .phrases import phrases, reason_line
from .review import waivers_of

_MOST_REASONS = 3
_MOST_PHRASES = 6


def timeline_lines(timeline: BaselineHistory, subject: str) -> Iterator[str]:
    """Yield the `timeline` as text. `subject` says whose bytes they are: a surface's name, or "all surfaces"."""
    yield f"Bytes of {subject}, newest first:"
    sizes = []
    deltas = []
    for point in timeline.points:
        sizes.append("none" if point.after is None else f"{point.after:,}")
        delta = (point.after or 0) - (point.before or 0)
        deltas.append(f"{delta:+,}")
    size_width = max(map(len, sizes))
    delta_width = max(map(len, deltas))
    for point, size_text, delta_text in zip(timeline.points, sizes, deltas, strict=True):
        figures = f"{size_text:>{size_width}}  {delta_text:>{delta_width}}"
        yield f"{point.commit[:7]}  {point.date}  {figures}  {clip(point.subject, 72)}"
        for line in (point_summary(point), *reasons(point)):
            yield f"    {line}"
    yield from timeline_notes(timeline)


def point_summary(point: Point) -> str:
    """Say what a commit changed."""
    if len(point.findings) > 1:
        names = [finding.name for finding in point.findings]
        return f"{count(len(names), 'surface')}: {listing(names, 3)}"
    (finding,) = point.findings
    opening = "is new: " if finding.base is None else ""
    return f"{clip(finding.name)} {opening}{'; '.join(phrases(finding)[:_MOST_PHRASES])}"


def reasons(point: Point) -> list[str]:
    """Give the reason behind each rise or loss in a commit, and name the surfaces that had none."""
    by_reason = {}
    unwaived = []
    for finding in point.findings:
        for waiver in waivers_of(finding):
            by_reason[waiver.reason] = waiver
        if finding.violations:
            unwaived.append(finding.name)
    waivers = list(by_reason.values())
    lines = [reason_line(waiver) for waiver in waivers[:_MOST_REASONS]]
    if len(waivers) > _MOST_REASONS:
        lines.append(f"and {count(len(waivers) - _MOST_REASONS, 'more reason')}")
    if unwaived:
        lines.append(f"no waiver came with it: {listing(unwaived, 3)}")
    return lines


def timeline_notes(timeline: BaselineHistory) -> list[str]:
    """Return a line on how to see older commits, if the `timeline` may lack some."""
    if timeline.more:
        return ["For older commits: output-economy history --limit N"]
    if timeline.shallow:
        return ["This clone is shallow, so older commits may be missing: git fetch --unshallow"]
    return []


def timeline_data(timeline: BaselineHistory) -> dict[str, Any]:
    """Return the `timeline` for `history --json`."""
    commits = [_point_data(point) for point in timeline.points]
    return {"commits": commits, "more": timeline.more, "shallow": timeline.shallow}


def _point_data(point: Point) -> dict[str, Any]:
    surfaces = {}
    for finding in point.findings:
        surfaces[finding.name] = {
            "before": finding.base["bytes"] if finding.base else None,
            "after": finding.head["bytes"] if finding.head else None,
            "changes": [change_data(change) for change in finding.changes],
        }
    return {
        "commit": point.commit,
        "date": point.date,
        "subject": point.subject,
        "before": point.before,
        "after": point.after,
        "surfaces": surfaces,
    }
