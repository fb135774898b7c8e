"""Read a `*.economy.toml` file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Any

from ..settings.documents import parse_toml, validate
from ..wording import escape_controls

SUFFIX = ".economy.toml"


@dataclass(frozen=True)
class DeclaredTest:
    """One entry of a file. `name` is unique within the file, and `line` counts from 0."""

    kind: str
    entry: dict[str, Any]
    name: str
    line: int


def parse_declarations(text: str, source: str, only: str | None = None) -> dict[str, list[dict[str, Any]]]:
    """Return the entries of a file by kind, or `only` those of one kind. `source` names the file in errors."""
    document = parse_toml(text, source)
    if only:
        document = {only: document.get(only, [])}
    validate(document, "economy", source)
    return document


def declared_tests(text: str, source: str) -> list[DeclaredTest]:
    """Return a test for each entry of a file. Raise InputError, naming `source`, if the file is broken."""
    tests = []
    for kind, entries in parse_declarations(text, source).items():
        for entry, name, line in zip(entries, _names(kind, entries), _lines(kind, text), strict=False):
            tests.append(DeclaredTest(kind, entry, name, line))
    return tests


def _names(kind: str, entries: list[dict[str, Any]]) -> Iterator[str]:
    """Yield distinct names: records are kept by test, so of two tests with one name only the last would count."""
    taken = set()
    for number, entry in enumerate(entries, start=1):
        label = entry.get("name") or entry.get("host") or entry.get("path") or number
        name = escape_controls(" ".join(f"{kind}[{label}]".splitlines()))
        yield f"{name}#{number}" if name in taken else name
        taken.add(name)


def _lines(kind: str, text: str) -> Iterator[int]:
    """Yield the line of each `[[kind]]`, from 0, and then the last for ever: an inline entry has no header."""
    line = position = 0
    for header in re.finditer(rf"^[ \t]*\[\[[ \t]*{kind}[ \t]*\]\]", text, re.MULTILINE):
        line, position = line + text.count("\n", position, header.start()), header.start()
        yield line
    yield from repeat(line)
