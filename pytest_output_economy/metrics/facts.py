"""What one part of an output says: its refs, hints, recovery fields, other fields, and whether it is an error."""

import re
from collections.abc import Iterable
from typing import Any

from .document import RECOVERY_KEYS, REF_KEYS, Document
from .forms.failure import json_is_error, text_is_error
from .forms.help_text import help_names
from .forms.json_fields import scalar_columns
from .forms.names import field_name, is_label, plain_name
from .forms.parse import find_values
from .forms.text_fields import named_lines, table_columns
from .refs import element_refs, refs_as_text
from .selectors import is_present

COLOUR = re.compile(r"\x1b\[[0-9;:]*m")
# The leading LF gives the search a literal to skip to; `^` would be tried at every position.
_ADVICE = re.compile(r"\n[ \t]*+(?:([hH][iI][nN][tT])|[wW][aA][rR][nN][iI][nN][gG]):[ \t]*+(?:\n[ \t]++)?\S")
_RECOVERY_NAMES = {plain_name(key): name for key, name in RECOVERY_KEYS.items()}
_MAY_BE_JSON = ('{"', "{'", "[{", "[[", '["', "['", "[(", "{\n", "[\n", "{ ", "[ ")
# These say what kind of MCP block it is, and are no part of what it holds.
_BLOCK_KEYS = frozenset({"type", "mimeType", "text"})
_MOST_NESTING = 3


class Facts:
    """The default floors of one document."""

    __slots__ = ("fields", "help", "hints", "labels", "reads_as_error", "recovery", "refs")

    def __init__(self, document: Document) -> None:
        self.refs: list[str] = []
        self.hints = 0
        self.recovery: set[str] = set()
        self.fields: set[str] = set()
        #: Names such as `note` that start a line. They are not held, but they do stand in for a field of that name.
        self.labels: set[str] = set()
        self.help: set[str] = set()
        self.reads_as_error = False
        if document.columns:
            self._read_json([document.tree], document.text, nesting=0)
            self.reads_as_error = json_is_error(document.tree)
            if document.part.label == "block":
                self.fields -= _BLOCK_KEYS
            for text in _resource_texts(document):
                self._read_text(text, nesting=1)
            self._read_containers(document)
        else:
            self.reads_as_error = self._read_text(document.text, nesting=0)
        self._read_prose(document)

    def _read_containers(self, document: Document) -> None:
        """A recovery field counts even where it holds an object."""
        assert document.columns
        for key, values in document.columns.fields.items():
            if key in RECOVERY_KEYS and (objects := [value for value in values if value and type(value) is dict]):
                self._add_column(key, objects)

    def _read_prose(self, document: Document) -> None:
        """Find what needs no structure around it: refs such as `@e12`, and `hint:` and `warning:` lines."""
        prose = prose_of(document)
        self.refs[:0] = element_refs(prose)
        if ":" in prose:
            for hint in _ADVICE.findall(prose.replace("\r", "\n")):
                self.recovery.add("hint" if hint else "warning")
                if hint:
                    self.hints += 1

    def _read_text(self, text: str, nesting: int) -> bool:
        """Read the JSON, the tables and the named lines of a text. Return whether it reads as an error."""
        text = without_colour(text)
        values, rest = _split_json(text)
        if values:
            self._read_json(values, text, nesting)
        self.help |= help_names(rest)
        columns, rest = table_columns(rest)
        for key, cells in columns:
            self._add_column(key, cells)
        for key, cells in named_lines(rest):
            if is_label(key):
                self.labels.add(key)
            elif key.lower() != "hint":  # Such a line is counted as prose.
                self._add_column(key, cells)
        return text_is_error(text) or (len(values) == 1 and json_is_error(values[0]))

    def _read_json(self, values: list[Any], source: str, nesting: int) -> None:
        """`source` is the text of the values, which shows quickly whether any string in them can hold more JSON."""
        may_nest = nesting < _MOST_NESTING and any(mark in source for mark in ('"{', '"[', "'{", "'["))
        for key, scalars in scalar_columns(values):
            if may_nest and type(scalars[0]) is str:
                scalars = self._without_nested_json(scalars, nesting)
            self._add_column(key, scalars)

    def _without_nested_json(self, strings: list[str], nesting: int) -> list[str]:
        """Read the strings that are JSON themselves, and return the others."""
        plain, nested = [], []
        for string in strings:
            values, rest = _split_json(string) if string.startswith(_MAY_BE_JSON) else ([], string)
            if values and not rest.strip():
                nested += values
            else:
                plain.append(string)
        if nested:
            self._read_json(nested, '"{', nesting + 1)
        return plain

    def _add_column(self, key: str, values: list[Any]) -> None:
        name = field_name(key)
        if not name or not any(map(is_present, values)):
            return
        plain = plain_name(name)
        if plain in _RECOVERY_NAMES:
            self.recovery.add(_RECOVERY_NAMES[plain])
            if plain == "hint":
                self.hints += sum(map(is_present, values))
            return
        self.fields.add(name)
        if name.lower() in REF_KEYS:
            self.refs += refs_as_text(values)


def without_colour(text: str) -> str:
    """Return a text without its colour codes."""
    return COLOUR.sub("", text) if "\x1b" in text else text


def prose_of(document: Document) -> str:
    """Return the text, or the strings of JSON, without colour and with an LF before every line."""
    return without_colour("\n".join(["", *document.strings()]) if document.columns else "\n" + document.text)


def _split_json(text: str) -> tuple[list[Any], str]:
    """Return the JSON values in a text, and the text around them."""
    if "{" not in text and "[" not in text:
        return [], text
    values, around, position = [], [], 0
    for value, span in find_values(text):
        values.append(value)
        around.append(text[position : span.start])
        position = span.stop
    return values, "".join(around) + text[position:]


def _resource_texts(document: Document) -> Iterable[str]:
    """Return the text of each resource that an MCP block embeds, or that a read of a resource gives."""
    tree = document.tree
    if not isinstance(tree, dict) or ("resource" not in tree and "contents" not in tree):
        return ()
    resources = tree["contents"] if isinstance(tree.get("contents"), list) else [tree.get("resource")]
    texts = [each.get("text") for each in resources if isinstance(each, dict) and "uri" in each]
    # A text that is JSON has been read already, as any such string is.
    return [text for text in texts if isinstance(text, str) and not text.startswith(_MAY_BE_JSON)]
