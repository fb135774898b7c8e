"""The review in GitHub's and GitLab's Markdown."""

import re
from collections.abc import Iterable, Iterator

from ...wording import clip, escape_controls
from ..review import Group, Review, SurfaceRow
from ..tables import Table

#: GitHub refuses a comment of more than 65,536 characters, and no reviewer reads one.
MOST_BYTES = 60_000
#: How many rows a table may have. Each is tried in turn, until the report fits.
_ROWS = (25, 10, 3, 0)

_MARKUP = re.compile(
    r"[\\`*_~|\[\]#$]"
    r"|:(?=\S)|(?<=www)\."  # A link with no brackets, or an emoji's name.
    r"|^[-+>=]|(?<=\d)[.)](?= |$)(?<=^..)",  # A list, a quotation or a rule at the start of a line.
    re.IGNORECASE,
)
# A zero-width space keeps a ref such as @e12 from notifying whoever has that name.
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", "@": "@\u200b"})


def render(review: Review, most_bytes: int = MOST_BYTES) -> str:
    """Return the fullest report that fits in `most_bytes`, or else the shortest."""
    for most_rows in _ROWS:
        report = escape_controls("\n\n".join(_blocks(review, most_rows))) + "\n"
        if len(report.encode()) <= most_bytes:
            break
    return report


def prose(text: str, width: int = 500) -> str:
    """Return Markdown that reads as `text`, on one line and cut to `width` characters."""
    return _MARKUP.sub(r"\\\g<0>", clip(text, width).strip()).translate(_ENTITIES)


def code(text: str) -> str:
    """Return a code span that reads as `text` in a table's cell."""
    text = clip(text, 500).replace("|", r"\|")
    if "`" not in text and text == text.strip():
        return f"`{text}`"
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * (longest_run + 1)
    return f"{fence} {text} {fence}"


def _blocks(review: Review, most_rows: int) -> Iterator[str]:
    verdict = review.verdict
    icon = "✅" if verdict.passed and not verdict.run.failed else "❌"
    yield f"## {icon} {prose(review.headline)}"
    yield "<br>\n".join(map(prose, [review.totals, *review.notes]))
    for problem in verdict.problems:
        yield f"> {prose(problem, 1000)}"
    for group in review.groups:
        yield from _group_blocks(review, group, most_rows)
    # A run of many workflows has a table for each.
    for table in review.tables[:most_rows]:
        yield from _table_blocks(table, most_rows)
    if len(review.tables) > most_rows:
        yield f"And {len(review.tables) - most_rows:,} more tables, which the JSON report has."


def _group_blocks(review: Review, group: Group, most_rows: int) -> Iterator[str]:
    yield f"### {group.title} ({len(group.findings):,})"
    rows = [review.row(group, finding) for finding in group.findings[:most_rows]]
    if rows:
        columns = ["Surface", "Change"]
        cells = [[code(row.name), _change_cell(row)] for row in rows]
        if any(map(_reason_or_next_cell, rows)):
            columns.append("Next" if group.tone == "bad" else "Reason")
            for row_cells, row in zip(cells, rows, strict=True):
                row_cells.append(_reason_or_next_cell(row))
        yield _grid(columns, ["---"] * len(columns), cells)
    for line in (group.rest(most_rows), group.advice):
        if line:
            yield prose(line)


def _change_cell(row: SurfaceRow) -> str:
    lines = [prose(phrase) for phrase in row.phrases]
    for detail in row.details:
        lines.append(code(detail.strip()))
    return "<br>".join(lines)


def _reason_or_next_cell(row: SurfaceRow) -> str:
    lines = [f"{prose(waiver.reason)}<br><sub>{prose(waiver.file)}</sub>" for waiver in row.waivers]
    if row.advice:
        lines.append(f"{prose(row.advice.words)}: {code(row.advice.command)}")
    return "<br>".join(lines)


def _table_blocks(table: Table, most_rows: int) -> Iterator[str]:
    yield f"### {prose(table.title, 200)}"
    rows = table.rows[:most_rows]
    aligns = []
    for index in range(len(table.columns)):
        has_numbers = any(isinstance(row[index], int) for row in rows)
        aligns.append("--:" if has_numbers else "---")
    cells = [map(_table_cell, row) for row in rows]
    yield _grid(map(prose, table.columns), aligns, cells)
    if len(table.rows) > most_rows:
        yield f"and {len(table.rows) - most_rows:,} more"
    if table.note:
        yield prose(table.note)


def _table_cell(cell: str | int) -> str:
    if isinstance(cell, int):
        return f"{cell:,}"
    return prose(cell, 120)


def _grid(columns: Iterable[str], aligns: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (columns, aligns, *rows))
