"""Rewrites of one Markdown file that change how it is laid out, and none of its words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from .. import markdown
from ..markdown import Block
from . import brackets

_BOM = "\ufeff"
_PIPE = re.compile(r"(?<!\\)\|")
_DASHES = re.compile(r"-{4,}")
_LIST_ITEM = re.compile(r"[-+*]\s|\d+[.)]\s")
_BOUND = re.compile(r"(?<![\w`])@|\]\((?!https?:)|^ {0,3}<|>$", re.MULTILINE)
_BLOCK_START = re.compile(rf"{_LIST_ITEM.pattern}|#+\s|[<>]|```|~~~")


@dataclass(frozen=True)
class Paragraph:
    """A top-level paragraph. `heading` is the one above it, and `alone` says that nothing else is under that."""

    text: str
    lines: range
    heading: str
    alone: bool
    removable: bool


class FileDraft:
    """A file being rewritten. An edit replaces lines, maybe by nothing, so that line numbers hold throughout."""

    def __init__(self, text: str) -> None:
        bom = _BOM if text.startswith(_BOM) else ""
        head, self._body = markdown.split_front_matter(text.removeprefix(_BOM))
        self._head = bom + head
        self._lines = markdown.lines_of(self._body)
        self._newline = next((end for end in ("\r\n", "\n", "\r") if end in text), "\n")
        self._blocks = markdown.blocks(self._body)
        with_html = markdown.blocks(self._body, html=True) if "<" in self._body else self._blocks
        self._code = {n for block in (*self._blocks, *with_html) if block.kind in markdown.CODE for n in block.lines}
        self._verbatim = self._code | {n for block in with_html if block.kind == "html_block" for n in block.lines}
        self._prose = {n for block in markdown.prose(self._body) if not block.nested for n in block.lines}
        self._filled = sum(not _is_blank(line) for line in self._lines)
        self._sectioned = {n for _, span in brackets.spans(self._lines) for n in span}

    @property
    def text(self) -> str:
        return self._head + "".join(self._lines)

    @property
    def has_sections(self) -> bool:
        return bool(self._sectioned - self._code)

    def paragraphs(self) -> Iterator[Paragraph]:
        """Yield the top-level paragraphs that could stand in for a copy, or be one."""
        top = [block for block in self._blocks if not block.nested]
        heading = ""
        for before, block, after in zip([None, *top], top, [*top[1:], None], strict=False):
            if block.kind == "heading":
                heading = block.text
            elif block.kind == "paragraph" and self._means_the_same_anywhere(before, block):
                alone = before is not None and before.rank > 1 and (after is None or after.kind == "heading")
                removable = not self._holds_a_place(before, after)
                yield Paragraph(markdown.unwrapped(block.text), block.lines, heading, alone, removable)

    def remove(self, paragraph: Paragraph) -> bool:
        """Remove a paragraph, unless it is the last thing in the file: a host skips an empty file for another."""
        lines = paragraph.lines
        if self._filled == len(lines):
            return False
        self._filled -= len(lines)
        self._lines[lines.start : lines.stop] = [""] * len(lines)
        return True

    def squeeze_blank_lines(self) -> None:
        """Leave one blank line of each run, and none where a paragraph was removed from an end of the file."""
        for numbers in (range(len(self._lines)), range(len(self._lines))[::-1]):
            edge = list(takewhile(self._is_spare, numbers))
            if any(not self._lines[number] for number in edge):
                for number in edge:
                    self._lines[number] = ""
        after_blank = False
        for number, line in enumerate(self._lines):
            if line:
                blank = self._is_spare(number)
                if blank and after_blank:
                    self._lines[number] = ""
                after_blank = blank

    def unpad_tables(self) -> None:
        for _, rows, _ in self._tables():
            for number in rows:
                line = self._lines[number]
                if not _has_pipe_in_code(line):
                    self._lines[number] = _unpadded(_DASHES.sub("---", line) if number == rows[1] else line)

    def bracket_tables(self) -> None:
        """Turn each table into `key=value|key=value` rows. One outside any section gets a section of its own."""
        names = {name for name, _ in brackets.spans(self._lines)}
        for table, rows, heading in self._tables():
            lines = [self._lines[number] for number in rows]
            converted = _bracket_rows(lines) if not table.nested and self._stands_clear(rows) else None
            if converted is None:
                continue
            if rows.start not in self._sectioned:
                name = _fresh_name(heading, names)
                converted = [f"[{name}]", *converted, f"[/{name}]"]
            ending = lines[-1][len(lines[-1].rstrip("\r\n")) :]
            self._lines[rows.start : rows.stop] = [self._newline.join(converted) + ending, *[""] * (len(rows) - 1)]

    def _tables(self) -> Iterator[tuple[Block, range, str]]:
        """Yield each table, its rows and its heading. Markdown takes a closing tag below a table for one more row."""
        heading = ""
        for block in self._blocks:
            if block.kind == "heading":
                heading = block.text
            elif block.kind == "table" and self._code.isdisjoint(block.lines):
                stop = next((n for n in block.lines if "|" not in self._lines[n]), block.lines.stop)
                rows = range(block.lines.start, stop)
                if len(rows) > 1 and self._verbatim.isdisjoint(rows):
                    yield block, rows, heading

    def _stands_clear(self, rows: range) -> bool:
        """Whether plain lines can replace a table without running into a list above it, or code below."""
        above = self._lines[rows.start - 1] if rows.start else ""
        below = "".join(self._lines[rows.stop : rows.stop + 1])
        is_clear_above = _is_blank(above) or rows.start - 1 in self._prose
        return is_clear_above and (_is_blank(below) or brackets.is_tag(below))

    def _means_the_same_anywhere(self, before: Block | None, block: Block) -> bool:
        if _leads_in(block) or (before and _leads_in(before)):
            return False
        if not self._verbatim.isdisjoint(block.lines) or not self._sectioned.isdisjoint(block.lines):
            return False
        # An import or a relative link leads elsewhere from another folder, and a tag has a partner.
        return not _BOUND.search(block.text)

    def _holds_a_place(self, before: Block | None, after: Block | None) -> bool:
        """Whether the block after a paragraph needs it: as a caption, or to stay apart from what comes before."""
        if after is None:
            return False
        following = self._lines[after.lines.start]
        would_join_list = before is not None and before.kind.endswith("_list") and bool(_LIST_ITEM.match(following))
        would_be_front_matter = following.startswith("---")
        return after.kind == "fence" or following[:1].isspace() or would_join_list or would_be_front_matter

    def _is_spare(self, number: int) -> bool:
        return _is_blank(self._lines[number]) and number not in self._verbatim


def _leads_in(block: Block) -> bool:
    return block.text.rstrip("*_ ").endswith((":", "\uff1a"))


def _is_blank(line: str) -> bool:
    return not line.strip(" \t\r\n")


def _has_pipe_in_code(line: str) -> bool:
    code = (span.content for span in markdown.spans(line) if span.type == "code_inline") if "`" in line else ()
    return any(map(_PIPE.search, code))


def _unpadded(line: str) -> str:
    """Leave at most one space on each side of a cell: with none, an `@import` in it would stop being one."""
    row = line.rstrip("\r\n")
    first, *cells = _PIPE.split(row.rstrip(" \t"))
    indent = first[: len(first) - len(first.lstrip(" \t>"))]
    return indent + "|".join(map(_unpadded_cell, (first[len(indent) :], *cells))) + line[len(row) :]


def _unpadded_cell(cell: str) -> str:
    content = cell.strip(" \t")
    if not content:
        return cell[:1]
    return " " * (cell[0] in " \t") + content + " " * (cell[-1] in " \t")


def _cells(line: str) -> list[str]:
    cells = [cell.strip(" \t") for cell in _PIPE.split(line.strip(" \t\r\n"))]
    return cells[not cells[0] : len(cells) - (not cells[-1])]


def _bracket_rows(lines: list[str]) -> list[str] | None:
    """Return a table's rows, or None for one that bracket rows cannot say exactly."""
    keys, _, *rows = map(_cells, lines)
    if not rows or not all(keys) or any("=" in key for key in keys) or any(len(row) != len(keys) for row in rows):
        return None
    if any(_has_pipe_in_code(line) or markdown.imports(" ".join(_cells(line))) for line in lines):
        return None
    if _BLOCK_START.match(keys[0]) or any(cell.endswith("\\") for row in rows for cell in row):
        return None
    return ["|".join(f"{key}={value}" for key, value in zip(keys, row, strict=True)) for row in rows]


def _fresh_name(heading: str, taken: set[str]) -> str:
    stem = "_".join(re.findall(r"\w+", heading.upper())) or "TABLE"
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem}_{number}"
    taken.add(name)
    return name
