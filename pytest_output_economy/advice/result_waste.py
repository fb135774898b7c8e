"""The fixes for data that is wrapped or sent twice: a Python repr, JSON in a string, a structured copy."""

import json
from typing import Any

from ..metrics.forms.parse import read_values
from .pieces import Cost, Piece, as_json, decode_exactly, join_pieces, parse_container


def without_reprs(pieces: list[Piece], cost: Cost) -> list[Piece]:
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
    """Drop a `structuredContent` whose only member is the text again. Its output schema says nothing either."""
    members = _wrapped(_structured(pieces))
    if members and members == _text_blocks(pieces):
        return _without_structured(pieces)
    return pieces


def without_copy(pieces: list[Piece], cost: Cost) -> list[Piece]:
    """Drop a `structuredContent` whose data the text blocks also hold."""
    structured = _structured(pieces)
    blocks = _text_blocks(pieces)
    if structured is None or not blocks or _wrapped(structured) == blocks:
        return pieces
    # SDKs wrap a value that is no object in one member, and give each item of a list a block.
    values = [_value_of(block) for block in blocks]
    copies = [*blocks, *values, blocks, values]
    for payload in (structured, *_wrapped(structured)):
        if payload in copies:
            return _without_structured(pieces)
    return pieces


def _structured(pieces: list[Piece]) -> Any:
    for piece in pieces:
        if piece.label == "structured":
            return decode_exactly(piece.text)
    return None


def _without_structured(pieces: list[Piece]) -> list[Piece]:
    return [piece for piece in pieces if piece.label != "structured"]


def _wrapped(structured: Any) -> list[Any]:
    if isinstance(structured, dict) and len(structured) == 1:
        return list(structured.values())
    return []


def _text_blocks(pieces: list[Piece]) -> list[str]:
    return list(join_pieces(piece for piece in pieces if piece.label == "text").values())


def _value_of(text: str) -> Any:
    try:
        return decode_exactly(text)
    except (ValueError, RecursionError):
        return text
