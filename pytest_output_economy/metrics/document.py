"""One part of a sample, normalised and parsed once for everything that searches it."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import msgspec
from msgspec import Struct

from ..errors import MeasureError
from .columns import MAX_BYTES, TOO_DEEP, TOO_LARGE, Columns, encode
from .path_placeholders import PathPlaceholders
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


class Document(Struct, frozen=True):
    """`tree` and `columns` are set for JSON, and for text that is a JSON document."""

    part: Part
    text: str
    size: int
    tree: Any = None
    columns: Columns | None = None

    def keep_name(self, name: str) -> str:
        """Return the name of a keep that this document holds. In an MCP result it starts with the channel."""
        return f"{self.part.channel}:{name}" if self.part.channel else name

    def strings(self) -> Iterator[str]:
        """Yield the string values of JSON. Plain text has none."""
        return chain.from_iterable(self.columns.strings if self.columns else ())


def read_all(parts: Iterable[Part], placeholders: PathPlaceholders) -> list[Document]:
    """Read the parts of one output, which share its limit of size."""
    documents, size = [], 0
    for part in parts:
        documents.append(read(part, placeholders))
        size += documents[-1].size
        if size > MAX_BYTES:
            raise MeasureError(TOO_LARGE)
    return documents


def read(part: Part, placeholders: PathPlaceholders) -> Document:
    """Return the part with LF line ends, and with placeholders for this machine's folders."""
    try:
        return _read_json(part, placeholders) if part.is_json else _read_text(part, placeholders)
    except UnicodeEncodeError as error:
        surrogate = error.object[error.start]
        raise MeasureError(f"the output holds the lone surrogate {surrogate!a}, which UTF-8 cannot encode.") from None
    except RecursionError:
        raise MeasureError(TOO_DEEP) from None
    except MeasureError:
        raise
    except (TypeError, ValueError) as error:
        raise MeasureError(f"the output is not JSON: {error}") from None


def _read_text(part: Part, placeholders: PathPlaceholders) -> Document:
    if len(part.content) > MAX_BYTES:
        raise MeasureError(TOO_LARGE)
    text = placeholders.hide(part.content.replace("\r\n", "\n") if "\r" in part.content else part.content)
    if _JSON_START.match(text):
        try:
            document = _with_escaped_lf(text)
            tree = msgspec.json.decode(document)
            return Document(part, document, _size(document), tree, Columns(tree, _WATCHED))
        except (ValueError, RecursionError):
            pass  # It only looked like JSON.
    return Document(part, text, _size(text))


def _read_json(part: Part, placeholders: PathPlaceholders) -> Document:
    tree = part.content
    columns = Columns(tree, _WATCHED)
    raw = encode(tree).decode()
    text = placeholders.hide(_with_escaped_lf(raw))
    if text != raw:
        tree = msgspec.json.decode(text)
        columns = Columns(tree, _WATCHED)
    elif not columns.plain:
        tree = msgspec.json.decode(text)
    return Document(part, text, _size(text), tree, columns)


def _with_escaped_lf(json: str) -> str:
    """Turn CRLF into LF within the strings of JSON."""
    return _ESCAPE.sub(r"\1\2", json) if "\\r\\n" in json else json


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())
