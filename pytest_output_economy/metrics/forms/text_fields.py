"""Find the fields of plain text: the columns of its tables, and its `name: value` lines."""

import csv
import re
from collections.abc import Iterator
from itertools import zip_longest

from .json_fields import Column
from .names import field_name

_EMPTY_CELLS = frozenset({"", "null", "NULL", "None"})
_RULE = re.compile(r"[ \t]*\|?(?:[ \t]*:?-++:?[ \t]*\|)++(?:[ \t]*:?-++:?)?[ \t]*")
_PIPE = re.compile(r"(?<!\\)\|")
_HEADING = r'"?[$@_]*+[^\W\d][\w .()%/-]{0,63}+"?'
# Each pattern starts with the end of the line before, since a search skips quickly to a fixed character.
_TABLE_START = {
    "|": re.compile(r"\n[^\n|]*+\|[^\n]*+\n[ \t]*+[|:-][ \t|:-]++(?=\n)"),
    "\t": re.compile(rf"\n{_HEADING}(?:\t{_HEADING})++\n"),
    ",": re.compile(rf"\n{_HEADING}(?:,{_HEADING})++\n"),
}
_NAMED_LINE = re.compile(r"\n([$@_]*+[^\W\d][\w .-]{0,63}+):[ \t]++(\S[^\n]*)")
_NO_CONTENT = re.compile(r"\n(?:```|[^\S\n]*+(?=\n|\Z))")


def table_columns(text: str) -> tuple[list[Column], str]:
    """Return the columns of each Markdown, TSV or CSV table that has a header, and the text around the tables."""
    columns: list[Column] = []
    for separator, start in _TABLE_START.items():
        if separator in text and start.search("\n" + text):
            lines = text.split("\n")
            others, number = [], 0
            while number < len(lines):
                rows, taken = _table_at(lines, number, separator)
                if taken:
                    columns += _columns(rows)
                else:
                    others.append(lines[number])
                number += taken or 1
            text = "\n".join(others)
    return columns, text


def named_lines(text: str) -> tuple[list[Column], set[str]]:
    """Return the unindented `name: value` lines that are fields, and the names of the others.

    All are fields if they are half of the text's lines. Otherwise only those that end the text are.
    """
    found = _NAMED_LINE.findall("\n" + text) if ":" in text else []
    if not found:
        return [], set()
    in_prose = 0
    if 2 * len(found) < text.count("\n") + 1 - len(_NO_CONTENT.findall("\n" + text)):
        in_prose = len(found) - _named_lines_at_end(text)
    values: dict[str, list[str]] = {}
    for name, value in found[in_prose:]:
        values.setdefault(name, []).append(value.rstrip())
    return [(name, _filled(cells)) for name, cells in values.items()], {name for name, _ in found[:in_prose]}


def _named_lines_at_end(text: str) -> int:
    named = 0
    for line in reversed(text.split("\n")):
        if _NAMED_LINE.match("\n" + line):
            named += 1
        elif not _NO_CONTENT.match("\n" + line):
            break
    return named


def _table_at(lines: list[str], first: int, separator: str) -> tuple[list[list[str]], int]:
    """Return the rows of the table whose header is the line `first`, and how many lines it takes. None takes 0."""
    if separator not in lines[first] or first + 1 == len(lines):
        return [], 0
    if separator == "|":
        return _markdown_table_at(lines, first)
    # A row in the middle of a table that has no header is no header.
    if first and lines[first - 1].count(separator) == lines[first].count(separator):
        return [], 0
    if not _TABLE_START[separator].match(f"\n{lines[first]}\n"):
        return [], 0
    return _separated_table_at(lines, first, separator)


def _markdown_table_at(lines: list[str], first: int) -> tuple[list[list[str]], int]:
    if not _RULE.fullmatch(lines[first + 1]):
        return [], 0
    end = first + 2
    while end < len(lines) and "|" in lines[end]:
        end += 1
    rows = []
    for line in (lines[first], *lines[first + 2 : end]):
        cells = _PIPE.split(line.strip().removeprefix("|").removesuffix("|"))
        rows.append([cell.strip(" \t*`") for cell in cells])
    return rows, end - first


def _separated_table_at(lines: list[str], first: int, separator: str) -> tuple[list[list[str]], int]:
    # A quote is ordinary text in most TSV, unless the header has quotes too.
    quote = None if separator == "\t" and '"' not in lines[first] else '"'
    reader = csv.reader(map(lines.__getitem__, range(first, len(lines))), delimiter=separator, quotechar=quote)
    rows: list[list[str]] = []
    taken = 0
    try:
        for row in reader:
            # Trimming a line of TSV takes its empty last cells with it.
            is_trimmed = separator == "\t" and bool(rows) and 1 < len(row) < len(rows[0])
            if rows and len(row) != len(rows[0]) and not is_trimmed:
                break
            rows.append(row)
            taken = reader.line_num
    except csv.Error:
        pass  # The table ends where it stops being one.
    if len(rows) < 2 or len(set(rows[0])) < len(rows[0]) or not all(map(field_name, rows[0])):
        return [], 0
    return rows, taken


def _columns(rows: list[list[str]]) -> Iterator[Column]:
    for name, *cells in zip_longest(*rows, fillvalue=""):
        yield name, _filled(cells)


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell not in _EMPTY_CELLS]
