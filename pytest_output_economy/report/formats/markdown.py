"""The review in GitHub's and GitLab's Markdown."""

import re
from collections.abc import Iterable, Iterator

from ...wording import clip, escape_controls
from ..review import Group, Review, SurfaceRow
from ..tables import Table

#: GitHub refuses a comment of more than 65,536 characters, and no reviewer reads one.
MOST_BYTES = 60_000
_ROWS = (25, 10, 3, 0)

# Besides the markup itself: what would start a link with no brackets, or a block at the start of a line.
_MARKUP = re.compile(r"[\\`*_~|\[\]#$]|:(?=\S)|(?<=www)\.|^[-+>=]|(?<=\d)[.)](?= |$)(?<=^..)", re.IGNORECASE)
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
    """Return Markdown that reads as `text`, on one line."""
    return _MARKUP.sub(r"\\\g<0>", clip(text, width).strip()).translate(_ENTITIES)


def code(text: str) -> str:
    """Return a code span that reads as `text` in a table's cell."""
    text = clip(text, 500).replace("|", r"\|")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text or text != text.strip() else f"`{text}`"


def _blocks(review: Review, most_rows: int) -> Iterator[str]:
    verdict = review.verdict
    yield f"## {'✅' if verdict.passed and not verdict.run.failed else '❌'} {prose(review.headline)}"
    yield "<br>\n".join(map(prose, [review.totals, *review.notes]))
    yield from (f"> {prose(problem, 1000)}" for problem in verdict.problems)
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
        if any(map(_last_cell, rows)):
            columns.append("Next" if group.tone == "bad" else "Reason")
            cells = [[*first_cells, _last_cell(row)] for first_cells, row in zip(cells, rows, strict=True)]
        yield _grid(columns, ["---"] * len(columns), cells)
    yield from (prose(line) for line in (group.rest(most_rows), group.advice) if line)


def _change_cell(row: SurfaceRow) -> str:
    return "<br>".join([*map(prose, row.phrases), *(code(line.strip()) for line in row.details)])


def _last_cell(row: SurfaceRow) -> str:
    lines = [f"{prose(waiver.reason)}<br><sub>{prose(waiver.file)}</sub>" for waiver in row.waivers]
    if row.advice:
        lines.append(f"{prose(row.advice.words)}: {code(row.advice.command)}")
    return "<br>".join(lines)


def _table_blocks(table: Table, most_rows: int) -> Iterator[str]:
    yield f"### {prose(table.title, 200)}"
    rows = table.rows[:most_rows]
    aligns = ["--:" if any(isinstance(row[i], int) for row in rows) else "---" for i in range(len(table.columns))]
    cells = ([f"{cell:,}" if isinstance(cell, int) else prose(cell, 120) for cell in row] for row in rows)
    yield _grid(map(prose, table.columns), aligns, cells)
    if len(table.rows) > most_rows:
        yield f"and {len(table.rows) - most_rows:,} more"
    if table.note:
        yield prose(table.note)


def _grid(columns: Iterable[str], aligns: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (columns, aligns, *rows))
