"""The review for a terminal. Agents read it too, so it is the shortest format."""

from collections.abc import Iterable, Iterator

from ...wording import escape_controls
from ..phrases import reason_line
from ..review import Group, Review, SurfaceRow
from ..tables import table_lines


def render(review: Review) -> str:
    """Return the review as plain text."""
    blocks = [[review.headline, *review.notes]]
    for problem in review.verdict.problems:
        blocks.append([problem])
    for group in review.groups:
        blocks.append(list(_group_lines(review, group)))
    for table in review.tables:
        blocks.append(table_lines(table))
    blocks.append([review.totals])
    return join_blocks(blocks) + "\n"


def join_blocks(blocks: Iterable[list[str]]) -> str:
    """Return blocks of lines as text that is safe to print, with a blank line between blocks."""
    return escape_controls("\n\n".join("\n".join(block) for block in blocks))


def indented(lines: Iterable[str]) -> list[str]:
    """Return the lines, each after two spaces."""
    return [f"  {line}" for line in lines]


def row_lines(row: SurfaceRow) -> Iterator[str]:
    """Yield a surface's name and changes on one line, and the rest indented below it."""
    yield f"{row.name}  {'; '.join(row.phrases)}"
    yield from indented(row.details)
    for waiver in row.waivers:
        yield f"  {reason_line(waiver)}"
    if row.advice:
        yield f"  {row.advice}"


def _group_lines(review: Review, group: Group) -> Iterator[str]:
    yield f"{group.title} ({len(group.findings):,})"
    for finding in group.findings[: review.most_surfaces]:
        yield from indented(row_lines(review.row(group, finding)))
    for line in (group.rest(review.most_surfaces), group.advice):
        if line:
            yield f"  {line}"
