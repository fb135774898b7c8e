"""Bytes that tell the agent nothing. Each saving is found by making the fix and measuring again."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from ..metrics.columns import encode
from ..metrics.facts import COLOUR
from ..metrics.measurement import Measurement
from . import tool_waste

Form = Literal["text", "json", "tools"]

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_NULL_MEMBER = rf"\s*+{_STRING}\s*+:\s*+null"
# Each pattern also matches every string, to put it back, so that none looks inside one.
_LATER_NULL = re.compile(rf",{_NULL_MEMBER}|({_STRING})")
_FIRST_NULL = re.compile(rf"(\{{){_NULL_MEMBER}\s*+,?|({_STRING})")
_ESCAPES = re.compile(r"\\\\|((?:\\u[0-9a-fA-F]{4})++)")
_ESCAPED_COLOUR = re.compile(r"(\\\\)|\\u001[bB]\[[0-9;:]*m")
_GAP = re.compile(r"(?<=\S) {3,}")
_BLANK_LINES = re.compile(r"\n{3,}")
# It starts a word, and never at the letter of an escape such as \n.
_BASE64 = re.compile(r"(?:(?<![\w+/\\-])|(?<=\\n))[\w+/-]{200,}+={0,2}", re.ASCII)


@dataclass(frozen=True, slots=True)
class Waste:
    """`fix` is an imperative phrase, and `bytes` is what it saves when it is the only fix made."""

    kind: str
    fix: str
    bytes: int


@dataclass(frozen=True, slots=True)
class _Piece:
    text: str
    form: Form
    is_copy: bool = False


def find_waste(measurement: Measurement) -> list[Waste]:
    """Return each kind of waste that the output has, the largest first."""
    pieces = _pieces(measurement)
    found = [Waste(kind, fix, _saving(pieces, [kind])) for kind, (fix, _) in _FIXES.items()]
    return sorted((waste for waste in found if waste.bytes > 0), key=lambda waste: -waste.bytes)


def joint_saving(measurement: Measurement) -> int:
    """Return what all the fixes save together. They overlap, so it can be less than the sum."""
    return _saving(_pieces(measurement), _FIXES)


def top_hint(measurement: Measurement) -> str | None:
    """Return the best fix as one sentence, or None if no waste is found."""
    for waste in find_waste(measurement):
        return f"{waste.fix} to save {waste.bytes:,} of {measurement.bytes:,} bytes."
    return None


def _saving(pieces: list[_Piece], kinds: Iterable[str]) -> int:
    saved = 0
    for piece in pieces:
        text = piece.text
        for kind in kinds:
            if kind == "copy" and piece.is_copy:
                text = ""
            elif text and (rewrite := _FIXES[kind][1].get(piece.form)):
                text = rewrite(text)
        if text is not piece.text:
            saved += len(piece.text.encode()) - len(text.encode())
    return saved


def _pieces(measurement: Measurement) -> list[_Piece]:
    if measurement.kind == "tools":
        return [_Piece(measurement.text, "tools")]
    blocks = [part.content for part in measurement.parts if part.label == "text"]
    return [
        _Piece(
            part.content,
            "json" if part.is_json or _json_documents(part.content) else "text",
            is_copy=part.channel == "structured" and _repeats(msgspec.json.decode(part.content), blocks),
        )
        for part in measurement.parts
    ]


def _json_documents(text: str) -> list[str]:
    """Return the text as one JSON document, or as one to a line, each made compact. Other text gives none."""
    if text.lstrip().startswith(("{", "[")):
        for documents in ([text], filter(str.strip, text.split("\n"))):
            try:
                return [msgspec.json.format(each, indent=-1) for each in documents]
            except (ValueError, RecursionError):
                continue
    return []


def _repeats(structured: Any, blocks: list[str]) -> bool:
    """Whether the text blocks hold all of the structured content."""
    # SDKs wrap a value that is no object in one member, and give each item of a list a block.
    wrapped = list(structured.values()) if isinstance(structured, dict) and len(structured) == 1 else []
    values = list(map(_decoded, blocks))
    copies = [*blocks, *values, blocks, values] if blocks else []
    return any(payload in copies for payload in (structured, *wrapped))


def _decoded(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return text


def _only_groups(pattern: re.Pattern[str], text: str) -> str:
    """Replace each match by its groups, several times faster than `sub` with a template on Python 3.11."""
    return "".join(filter(None, pattern.split(text)))


def _compact(text: str) -> str:
    return "\n".join(_json_documents(text)) + "\n" * text.endswith("\n") if " " in text or "\n" in text else text


def _without_nulls(text: str) -> str:
    for pattern in (_LATER_NULL, _FIRST_NULL):
        if "null" in text:
            text = _only_groups(pattern, text)
    return text


def _unescaped(text: str) -> str:
    if "\\u" not in text:
        return text
    return _ESCAPES.sub(lambda match: encode(_decoded(f'"{match[1]}"'))[1:-1].decode() if match[1] else match[0], text)


def _without_colour(text: str) -> str:
    return COLOUR.sub("", text)


def _without_escaped_colour(text: str) -> str:
    return _only_groups(_ESCAPED_COLOUR, text) if "\\u001" in text else text


def _without_padding(text: str) -> str:
    """Indentation stays, since it often has meaning, and so do two spaces between columns."""
    trimmed = "\n".join([line.rstrip(" \t") for line in text.split("\n")])
    return _BLANK_LINES.sub("\n\n", _GAP.sub("  ", trimmed))


def _without_base64(text: str) -> str:
    return _BASE64.sub(lambda match: "" if _is_random(match[0]) else match[0], text)


def _is_random(run: str) -> bool:
    """Base64 of any length draws on most of its alphabet, where a rule, a path or hex digits do not."""
    return len(set(run)) > 40


_FIXES: dict[str, tuple[str, dict[Form, Callable[[str], str]]]] = {
    "copy": ("Drop the structuredContent that repeats the text", {}),
    "nulls": ("Leave out null members", {"json": _without_nulls, "tools": tool_waste.without_nulls}),
    "spacing": ("Write JSON without indentation or spaces", {"json": _compact}),
    "titles": ("Drop the title keywords from the schemas", {"tools": tool_waste.without_titles}),
    "$schema": ("Drop $schema from the schemas", {"tools": tool_waste.without_dialects}),
    "colour": ("Turn colour off", {"text": _without_colour, "json": _without_escaped_colour}),
    "escapes": ("Write characters in place of \\u escapes", {"json": _unescaped}),
    "padding": ("Trim the padding", {"text": _without_padding, "tools": tool_waste.without_padding}),
    "base64": ("Move base64 to a file or a media block", dict.fromkeys(("text", "json", "tools"), _without_base64)),
}
