"""The baseline's history, in words."""

from collections.abc import Iterator
from typing import Any

from ..gate.baseline_history import BaselineHistory, Point
from ..wording import clip, count, listing
from .formats.json import change_data
from .phrases import phrases
from .review import waivers_of

_MOST_REASONS = 3
_MOST_PHRASES = 6


def timeline_lines(timeline: BaselineHistory, subject: str) -> Iterator[str]:
    """`subject` says whose bytes they are."""
    yield f"Bytes of {subject}, newest first:"
    sizes = ["none" if point.after is None else f"{point.after:,}" for point in timeline.points]
    deltas = [f"{(point.after or 0) - (point.before or 0):+,}" for point in timeline.points]
    size_width, delta_width = max(map(len, sizes)), max(map(len, deltas))
    for point, size, delta in zip(timeline.points, sizes, deltas, strict=True):
        figures = f"{size:>{size_width}}  {delta:>{delta_width}}"
        yield f"{point.commit[:7]}  {point.date}  {figures}  {clip(point.subject, 72)}"
        yield from (f"    {line}" for line in (point_summary(point), *reasons(point)))
    yield from timeline_notes(timeline)


def point_summary(point: Point) -> str:
    """Say what a commit changed."""
    if len(point.findings) > 1:
        return f"{count(len(point.findings), 'surface')}: {listing([each.name for each in point.findings], 3)}"
    (finding,) = point.findings
    opening = "is new: " if finding.base is None else ""
    return f"{clip(finding.name)} {opening}{'; '.join(phrases(finding)[:_MOST_PHRASES])}"


def reasons(point: Point) -> list[str]:
    """Give the reason behind each rise or loss, and name the surfaces that had none."""
    waivers = list({waiver.reason: waiver for each in point.findings for waiver in waivers_of(each)}.values())
    lines = [f"reason: {clip(waiver.reason, 500)} ({clip(waiver.file)})" for waiver in waivers[:_MOST_REASONS]]
    if len(waivers) > _MOST_REASONS:
        lines.append(f"and {count(len(waivers) - _MOST_REASONS, 'more reason')}")
    if unwaived := [each.name for each in point.findings if each.violations]:
        lines.append(f"no waiver came with it: {listing(unwaived, 3)}")
    return lines


def timeline_notes(timeline: BaselineHistory) -> list[str]:
    if timeline.more:
        return ["For older commits: output-economy history --limit N"]
    if timeline.shallow:
        return ["This clone is shallow, so older commits may be missing: git fetch --unshallow"]
    return []


def timeline_data(timeline: BaselineHistory) -> dict[str, Any]:
    commits = [
        {
            "commit": point.commit,
            "date": point.date,
            "subject": point.subject,
            "before": point.before,
            "after": point.after,
            "surfaces": {
                finding.name: {
                    "before": finding.base["bytes"] if finding.base else None,
                    "after": finding.head["bytes"] if finding.head else None,
                    "changes": [change_data(change) for change in finding.changes],
                }
                for finding in point.findings
            },
        }
        for point in timeline.points
    ]
    return {"commits": commits, "more": timeline.more, "shallow": timeline.shallow}
