"""The fixes for data that is wrapped or sent twice: a Python repr, JSON in a string, a structured copy."""

import json
from typing import Any

from ..metrics.forms.parse import read_values
from ..metrics.views import wraps_text
from .pieces import Cost, Piece, as_json, join_pieces, parse_container


def without_reprs(pieces: list[Piece], cost: Cost) -> list[Piece]:
    """Write each Python repr of a list or a dict as JSON."""
    rewritten = []
    for piece in pieces:
        if piece.form == "repr":
            piece = _repr_as_json(piece)
        rewritten.append(piece)
    return rewritten


def _repr_as_json(piece: Piece) -> Piece:
    # The round trip refuses what strict JSON cannot hold, such as nan.
    values = parse_container(json.dumps(read_values(piece.text)))
    if not values:
        return piece
    return piece._replace(text=as_json(values[0]), form="json")


def without_json_strings(value: Any, cost: Cost) -> Any:
    """Return a value in which each string that is a JSON object or array has become one."""
    if isinstance(value, str) and value.endswith(("}", "]", "\n")):
        value = parse_container(value) or value
    if isinstance(value, dict):
        return {key: without_json_strings(item, cost) for key, item in value.items()}
    if isinstance(value, list):
        return [without_json_strings(item, cost) for item in value]
    return value


def without_wrapped_text(pieces: list[Piece], cost: Cost) -> list[Piece]:
    """Drop a `structuredContent` whose only member is the text again. Nothing is lost with its output schema."""
    if _is_wrapped_string(_structured(pieces), _text_blocks(pieces)):
        return _without_structured(pieces)
    return pieces


def without_copy(pieces: list[Piece], cost: Cost) -> list[Piece]:
    """Drop any other `structuredContent` whose data the text blocks also hold. This loses a real output schema."""
    structured = _structured(pieces)
    blocks = _text_blocks(pieces)
    if structured is None or _is_wrapped_string(structured, blocks):
        return pieces
    if wraps_text(structured, blocks):
        return _without_structured(pieces)
    for block in blocks:
        if structured in read_values(block):
            return _without_structured(pieces)
    return pieces


def _is_wrapped_string(structured: Any, blocks: list[str]) -> bool:
    return wraps_text(structured, blocks) and all(isinstance(member, str) for member in structured.values())


def _structured(pieces: list[Piece]) -> Any:
    for piece in pieces:
        if piece.label == "structured":
            return json.loads(piece.text)
    return None


def _without_structured(pieces: list[Piece]) -> list[Piece]:
    return [piece for piece in pieces if piece.label != "structured"]


def _text_blocks(pieces: list[Piece]) -> list[str]:
    return list(join_pieces(piece for piece in pieces if piece.label == "text").values())
