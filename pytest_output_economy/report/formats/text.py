"""The review for a terminal. Agents read it too, so it is the shortest format."""

from collections.abc import Iterator

from ...wording import clip, escape_controls
from ..review import Group, Review, SurfaceRow
from ..tables import table_lines


def render(review: Review) -> str:
    blocks = [[review.headline, *review.notes], *([problem] for problem in review.verdict.problems)]
    blocks += (list(_group_lines(review, group)) for group in review.groups)
    blocks += map(table_lines, review.tables)
    blocks.append([review.totals])
    return escape_controls("\n\n".join("\n".join(block) for block in blocks)) + "\n"


def row_lines(row: SurfaceRow) -> Iterator[str]:
    """Yield a surface's name and changes on one line, and the rest indented below it."""
    yield f"{row.name}  {'; '.join(row.phrases)}"
    yield from (f"  {line}" for line in row.details)
    yield from (f"  reason: {clip(waiver.reason, 500)} ({clip(waiver.file)})" for waiver in row.waivers)
    if row.advice:
        yield f"  {row.advice}"


def _group_lines(review: Review, group: Group) -> Iterator[str]:
    yield f"{group.title} ({len(group.findings):,})"
    for finding in group.findings[: review.most_surfaces]:
        yield from (f"  {line}" for line in row_lines(review.row(group, finding)))
    yield from (f"  {line}" for line in (group.rest(review.most_surfaces), group.advice) if line)
