"""Bracket notation: an index made of `[SECTION]` ... `[/SECTION]` blocks, with one row to a line."""

import re

from .. import markdown

_TAG = re.compile(r"\s*\[(/?)(\w[\w.-]*)\]\s*")


def is_tag(line: str) -> bool:
    return bool(_TAG.fullmatch(line))


def spans(lines: list[str]) -> list[tuple[str, range]]:
    """Return the name and the lines of each closed block, tags included."""
    opened: dict[str, int] = {}
    found = []
    for number, line in enumerate(lines):
        if tag := _TAG.fullmatch(line):
            closing, name = tag.groups()
            if not closing:
                opened.setdefault(name, number)
            elif name in opened:
                found.append((name, range(opened.pop(name), number + 1)))
    return found


def section(text: str, name: str) -> str | None:
    """Return every block of this name, as a script that prints from tag to tag would, or None if there is none."""
    lines = markdown.lines_of(text)
    blocks = ["".join(lines[span.start : span.stop]) for each, span in spans(lines) if each == name]
    return "".join(blocks) if blocks else None


def count_rows(block: str) -> int:
    """Count the lines that say something: not the tags, blank lines, comments or a table's header."""
    rows = [line for line in markdown.lines_of(markdown.blank_comments(block)) if line.strip() and not is_tag(line)]
    return max(len(rows) - 2 * sum(map(markdown.is_table_rule, rows)), 0)
