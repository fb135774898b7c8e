"""One part of a sample, normalised and parsed once for everything that searches it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import msgspec

from ..errors import MeasureError
from .columns import MAX_BYTES, MAX_DEPTH, TOO_LARGE, Columns, encode
from .places import Places
from .sample import Part

REF_KEYS = ("ref", "id", "uri")
RECOVERY_KEYS = {
    "code": "code",
    "session": "session",
    "refsGeneration": "refsGeneration",
    "refs_generation": "refsGeneration",
    "retriable": "retriable",
    "hint": "hint",
    "warning": "warning",
    "nextCursor": "nextCursor",
    "next_cursor": "nextCursor",
}
_WATCHED = frozenset((*REF_KEYS, *RECOVERY_KEYS))
_JSON_START = re.compile(r"\s*[\[{]")
_ESCAPE = re.compile(r"\\r(\\n)|(\\\\)")


@dataclass(frozen=True, slots=True)
class Document:
    """`tree` and `columns` are set for JSON, and for text that is a JSON document."""

    part: Part
    text: str
    size: int
    tree: Any = None
    columns: Columns | None = None

    def strings(self) -> Iterator[str]:
        return chain.from_iterable(self.columns.strings if self.columns else ())


def read(part: Part, places: Places) -> Document:
    """Return the part with LF line ends, and with placeholders for this machine's folders."""
    try:
        return _read_json(part, places) if part.is_json else _read_text(part, places)
    except UnicodeEncodeError as error:
        surrogate = error.object[error.start]
        raise MeasureError(f"the output holds the lone surrogate {surrogate!a}, which UTF-8 cannot encode.") from None
    except RecursionError:
        raise MeasureError(f"the output is nested over the limit of {MAX_DEPTH} levels, or contains itself.") from None
    except MeasureError:
        raise
    except (TypeError, ValueError) as error:
        raise MeasureError(f"the output is not JSON: {error}") from None


def _read_text(part: Part, places: Places) -> Document:
    if len(part.content) > MAX_BYTES:
        raise MeasureError(TOO_LARGE)
    text = places.hide(part.content.replace("\r\n", "\n") if "\r" in part.content else part.content)
    if _JSON_START.match(text):
        try:
            tree = msgspec.json.decode(text)
            return Document(part, text, _size(text), tree, Columns(tree, _WATCHED))
        except (ValueError, RecursionError):
            pass  # It only looked like JSON.
    return Document(part, text, _size(text))


def _read_json(part: Part, places: Places) -> Document:
    tree = part.content
    columns = Columns(tree, _WATCHED)
    raw = encode(tree).decode()
    text = places.hide(_ESCAPE.sub(r"\1\2", raw) if "\\r\\n" in raw else raw)
    if text != raw:
        tree = msgspec.json.decode(text)
        columns = Columns(tree, _WATCHED)
    elif not columns.plain:
        tree = msgspec.json.decode(text)
    return Document(part, text, _size(text), tree, columns)


def _size(text: str) -> int:
    size = len(text) if text.isascii() else len(text.encode())
    if size > MAX_BYTES:
        raise MeasureError(TOO_LARGE)
    return size
