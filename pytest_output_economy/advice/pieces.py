"""An output cut into pieces of one form each, so that a fix touches only what it understands."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

import msgspec

from ..metrics.columns import encode
from ..metrics.forms.parse import find_values
from ..metrics.mcp import mcp_sample
from ..metrics.sample import Part, Sample

#: No fix touches a piece that is "opaque".
Form = Literal["text", "json", "repr", "tools", "opaque"]
#: What a text costs: its tokens, or its bytes where there is no tokenizer.
Cost = Callable[[str], int]

_REPR_START = re.compile(r"[\[{(\s]++'")

#: Decode JSON, and keep each fraction as it is written: a float would round a long one.
decode_exactly = msgspec.json.Decoder(float_hook=msgspec.Raw).decode


class Piece(NamedTuple):
    text: str
    form: Form
    #: The position of its part in the output, and that part's label.
    part: int
    label: str


Rewrite = Callable[[list[Piece], Cost], list[Piece]]


def split_sample(sample: Sample) -> list[Piece]:
    """Return the pieces of an output. The content of each of its parts is text."""
    pieces = []
    for number, part in enumerate(sample.parts):
        piece = Piece(part.content, _form_of_part(part, sample), number, part.label)
        if piece.form == "text":
            pieces += split_text(piece)
        else:
            pieces.append(piece)
    return pieces


def split_text(piece: Piece) -> list[Piece]:
    """Return the documents in a piece of text, and the text between them."""
    body = piece.text.removesuffix("\n")
    if parse_container(body) is not None:
        return [piece._replace(text=body, form="json"), piece._replace(text=piece.text[len(body) :])]
    pieces = []
    end = 0
    for _, span in find_values(piece.text):
        document = piece.text[span]
        pieces.append(Piece(piece.text[end : span.start], "text", piece.part, piece.label))
        pieces.append(Piece(document, _form_of(document), piece.part, piece.label))
        end = span.stop
    pieces.append(piece._replace(text=piece.text[end:]))
    return pieces


def join_pieces(pieces: Iterable[Piece]) -> dict[int, str]:
    """Return the text of each part by its position. A part that a fix has dropped is absent."""
    texts: dict[int, list[str]] = {}
    for piece in pieces:
        texts.setdefault(piece.part, []).append(piece.text)
    return {number: "".join(each) for number, each in texts.items()}


def parse_container(text: str) -> Any:
    """Return the JSON object or array that a text is, or None."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        value = decode_exactly(text)
        # Of two members with one name, decoding keeps only the last, and to write it again would lose the first.
        has_doubles = msgspec.json.format(text, indent=-1).count('":') > encode(value).count(b'":')
    except (ValueError, RecursionError):
        return None
    return None if has_doubles else value


def as_json(value: object) -> str:
    """Return a value as compact JSON."""
    return encode(value).decode()


def for_text(**changes: Callable[[str], str]) -> Rewrite:
    """Return a rewrite that passes each piece to the function that is named for its form."""

    def rewrite(pieces: list[Piece], cost: Cost) -> list[Piece]:
        rewritten = []
        for piece in pieces:
            if piece.form in changes:
                piece = Piece(changes[piece.form](piece.text), piece.form, piece.part, piece.label)
            rewritten.append(piece)
        return rewritten

    return rewrite


def for_values(change: Callable[[Any, Cost], Any]) -> Rewrite:
    """Return a rewrite that passes the value of each JSON piece to `change`, and keeps what costs less."""

    def rewrite(pieces: list[Piece], cost: Cost) -> list[Piece]:
        rewritten = []
        for piece in pieces:
            if piece.form == "json":
                text = as_json(change(decode_exactly(piece.text), cost))
                if text != piece.text and cost(text) < cost(piece.text):
                    piece = piece._replace(text=text)
            rewritten.append(piece)
        return rewritten

    return rewrite


def _form_of_part(part: Part, sample: Sample) -> Form:
    if sample.kind == "tools":
        return "tools"
    if not part.is_json:
        return "text"
    # MCP prescribes the form of its other lists, blocks and messages, so no server could send them as a table.
    if sample.list_kind or part.label in ("block", "error"):
        return "opaque"
    if sample.kind == "output" and mcp_sample(parse_container(part.content)):
        return "opaque"
    return "json"


def _form_of(document: str) -> Form:
    if parse_container(document) is not None:
        return "json"
    # What is left is nearly JSON, as with NaN, and could not be written again exactly.
    return "repr" if _REPR_START.match(document) else "opaque"
