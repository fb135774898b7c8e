"""Replace volatile parts by fixed-width placeholders that keep distinct values distinct."""

import re
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from .document import Document, read
from .path_placeholders import NO_PLACEHOLDERS
from .selectors import regex, value_group

Span = tuple[int, int]


class Scrubber:
    """Scrubs the parts of one sample. Equal values get equal placeholders in all of them."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = [regex(pattern) for pattern in patterns]
        self._quoting = [pattern for pattern in self._patterns if '"' in pattern.pattern]
        self._placeholders: dict[str, str] = {}
        self._keys: dict[str, str] = {}

    def scrub(self, document: Document) -> Document:
        # JSON is scrubbed value by value: on the encoded text, `\S+` would swallow the members that follow.
        content = self._tree(document.tree, "") if document.part.is_json else self._text(document.text)
        return read(replace(document.part, content=content), NO_PLACEHOLDERS)

    def _tree(self, value: Any, key: str) -> Any:
        if isinstance(value, dict):
            return {self._key(name): self._tree(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self._tree(item, key) for item in value]
        if isinstance(value, str):
            return self._text(value, _member_spans(self._quoting, key, value, '"') if self._quoting else ())
        if value is None or isinstance(value, bool):
            return value
        number = repr(value)
        return self._placeholder(number) if _member_spans(self._patterns, key, number, "") else value

    def _key(self, key: str) -> str:
        if key not in self._keys:
            self._keys[key] = self._text(key)
        return self._keys[key]

    def _text(self, text: str, known: Iterable[Span] = ()) -> str:
        spans = [*known, *_spans(self._patterns, text)]
        if not spans:
            return text
        # One pass over all the patterns' matches, so that none matches another's placeholder.
        merged: list[list[int]] = []
        for start, end in sorted(spans):
            if merged and start < merged[-1][1]:
                merged[-1][1] = max(merged[-1][1], end)
            elif start < end:
                merged.append([start, end])
        pieces: list[str] = []
        position = 0
        for start, end in merged:
            pieces += (text[position:start], self._placeholder(text[start:end]))
            position = end
        return "".join(pieces) + text[position:]

    def _placeholder(self, value: str) -> str:
        return self._placeholders.setdefault(value, f"<{len(self._placeholders) + 1:06x}>")


def _spans(patterns: list[re.Pattern[str]], text: str) -> list[Span]:
    return [match.span(value_group(match)) for pattern in patterns for match in pattern.finditer(text)]


def _member_spans(patterns: list[re.Pattern[str]], key: str, value: str, quote: str) -> list[Span]:
    """Match against `"key":value`, as the member reads in the output, and return the spans within the value."""
    prefix = f'"{key}":{quote}'
    spans = _spans(patterns, prefix + value + quote)
    return [
        (max(start - len(prefix), 0), min(end - len(prefix), len(value))) for start, end in spans if end > len(prefix)
    ]
