"""Rewrites of one Markdown file that change how it is laid out, and none of its words."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from .. import markdown
from ..levers.inputs import line_end_of
from ..markdown import Block
from . import brackets

_BOM = "\ufeff"
_PIPE = re.compile(r"(?<!\\)\|")
_DASHES = re.compile(r"-{4,}")
_LIST_ITEM = re.compile(r"[-+*]\s|\d+[.)]\s")
_TIED_TO_ITS_FILE = re.compile(r"(?<![\w`])@|\]\((?!https?:)|^ {0,3}<|>$", re.MULTILINE)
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
    """A file being rewritten. A removed line becomes an empty string, so line numbers never change."""

    def __init__(self, text: str) -> None:
        bom = _BOM if text.startswith(_BOM) else ""
        front_matter, body = markdown.split_front_matter(text.removeprefix(_BOM))
        self._head = bom + front_matter
        self._lines = markdown.lines_of(body)
        self._newline = line_end_of(text)
        self._blocks = markdown.blocks(body)
        with_html = self._blocks
        if "<" in body:
            with_html = markdown.blocks(body, html=True)
        self._non_blank_count = sum(not _is_blank(line) for line in self._lines)
        # The rest are sets of line numbers.
        self._code = _line_numbers([*self._blocks, *with_html], markdown.CODE)
        self._verbatim = self._code | _line_numbers(with_html, ["html_block"])
        self._prose: set[int] = set()
        for block in markdown.prose(body):
            if not block.nested:
                self._prose.update(block.lines)
        self._in_sections: set[int] = set()
        for _, span in brackets.spans(self._lines):
            self._in_sections.update(span)

    @property
    def text(self) -> str:
        return self._head + "".join(self._lines)

    @property
    def has_sections(self) -> bool:
        """Whether it has a `[NAME]` section outside code."""
        return bool(self._in_sections - self._code)

    def paragraphs(self) -> Iterator[Paragraph]:
        """Yield the top-level paragraphs that could stand in for a copy, or be one."""
        top = [block for block in self._blocks if not block.nested]
        heading = ""
        for before, block, after in zip([None, *top], top, [*top[1:], None], strict=False):
            if block.kind == "heading":
                heading = block.text
            elif block.kind == "paragraph" and self._means_the_same_anywhere(before, block):
                alone = before is not None and before.rank > 1 and (after is None or after.kind == "heading")
                removable = not self._is_needed_by_next_block(before, after)
                yield Paragraph(markdown.unwrapped(block.text), block.lines, heading, alone, removable)

    def remove(self, paragraph: Paragraph) -> bool:
        """Remove a paragraph and return True, unless that would empty the file: a host then loads another instead."""
        lines = paragraph.lines
        if self._non_blank_count == len(lines):
            return False
        self._non_blank_count -= len(lines)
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
        """Take out the spaces and dashes that only line up the columns of tables."""
        for _, rows, _ in self._tables():
            for number in rows:
                line = self._lines[number]
                if _has_pipe_in_code(line):
                    continue
                if number == rows[1]:
                    line = _DASHES.sub("---", line)
                self._lines[number] = _unpadded(line)

    def bracket_tables(self) -> None:
        """Turn each table into `key=value|key=value` rows. One outside any section gets a section of its own."""
        names = {name for name, _ in brackets.spans(self._lines)}
        for table, rows, heading in self._tables():
            if table.nested or not self._stands_clear(rows):
                continue
            lines = self._lines[rows.start : rows.stop]
            converted = _bracket_rows(lines)
            if converted is None:
                continue
            if rows.start not in self._in_sections:
                name = _fresh_name(heading, names)
                converted = [f"[{name}]", *converted, f"[/{name}]"]
            ending = lines[-1][len(lines[-1].rstrip("\r\n")) :]
            self._lines[rows.start : rows.stop] = [self._newline.join(converted) + ending, *[""] * (len(rows) - 1)]

    def _tables(self) -> Iterator[tuple[Block, range, str]]:
        """Yield each table, the line numbers of its rows, and the heading above it."""
        heading = ""
        for block in self._blocks:
            if block.kind == "heading":
                heading = block.text
            elif block.kind == "table" and self._code.isdisjoint(block.lines):
                rows = self._rows_of(block)
                if len(rows) > 1 and self._verbatim.isdisjoint(rows):
                    yield block, rows, heading

    def _rows_of(self, table: Block) -> range:
        # Markdown takes a closing tag just below a table for one more row.
        for number in table.lines:
            if "|" not in self._lines[number]:
                return range(table.lines.start, number)
        return table.lines

    def _stands_clear(self, rows: range) -> bool:
        """Whether plain lines can replace a table without running into a list above it, or code below."""
        above = self._lines[rows.start - 1] if rows.start else ""
        below = "".join(self._lines[rows.stop : rows.stop + 1])
        is_clear_above = _is_blank(above) or rows.start - 1 in self._prose
        return is_clear_above and (_is_blank(below) or brackets.is_tag(below))

    def _means_the_same_anywhere(self, before: Block | None, block: Block) -> bool:
        if _ends_with_colon(block) or (before and _ends_with_colon(before)):
            return False
        if not self._verbatim.isdisjoint(block.lines) or not self._in_sections.isdisjoint(block.lines):
            return False
        # An import or a relative link leads elsewhere from another folder, and a tag has a partner.
        return not _TIED_TO_ITS_FILE.search(block.text)

    def _is_needed_by_next_block(self, before: Block | None, after: Block | None) -> bool:
        """Whether the block after a paragraph needs it: as a caption, or to stay apart from what comes before."""
        if after is None:
            return False
        following = self._lines[after.lines.start]
        would_join_list = before is not None and before.kind.endswith("_list") and bool(_LIST_ITEM.match(following))
        would_be_front_matter = following.startswith("---")
        return after.kind == "fence" or following[:1].isspace() or would_join_list or would_be_front_matter

    def _is_spare(self, number: int) -> bool:
        return _is_blank(self._lines[number]) and number not in self._verbatim


def _line_numbers(blocks: Iterable[Block], kinds: Container[str]) -> set[int]:
    numbers: set[int] = set()
    for block in blocks:
        if block.kind in kinds:
            numbers.update(block.lines)
    return numbers


def _ends_with_colon(block: Block) -> bool:
    return block.text.rstrip("*_ ").endswith((":", "\uff1a"))


def _is_blank(line: str) -> bool:
    return not line.strip(" \t\r\n")


def _has_pipe_in_code(line: str) -> bool:
    if "`" not in line:
        return False
    return any(span.type == "code_inline" and _PIPE.search(span.content) for span in markdown.spans(line))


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
    if cell[0] in " \t":
        content = " " + content
    if cell[-1] in " \t":
        content += " "
    return content


def _cells(line: str) -> list[str]:
    cells = [cell.strip(" \t") for cell in _PIPE.split(line.strip(" \t\r\n"))]
    # A pipe at either end of the row is a border, with no cell beyond it.
    if not cells[0]:
        del cells[0]
    if cells and not cells[-1]:
        del cells[-1]
    return cells


def _bracket_rows(lines: list[str]) -> list[str] | None:
    """Return a table's lines as `key=value|key=value` rows, or None if that would change their meaning."""
    keys, _, *rows = map(_cells, lines)
    if not rows or not all(keys) or "=" in "".join(keys):
        return None
    for line in lines:
        if _has_pipe_in_code(line) or markdown.imports(" ".join(_cells(line))):
            return None
    converted = []
    for row in rows:
        if len(row) != len(keys) or _BLOCK_START.match(keys[0]) or any(cell.endswith("\\") for cell in row):
            return None
        converted.append("|".join(f"{key}={value}" for key, value in zip(keys, row, strict=True)))
    return converted


def _fresh_name(heading: str, taken: set[str]) -> str:
    stem = "_".join(re.findall(r"\w+", heading.upper())) or "TABLE"
    name = stem
    number = 1
    while name in taken:
        number += 1
        name = f"{stem}_{number}"
    taken.add(name)
    return name
