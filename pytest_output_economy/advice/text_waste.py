"""The fixes that change only how a text is spelled. Each leaves the rest of the layout as it is."""

import re

import msgspec

from ..metrics.facts import COLOUR
from .pieces import Cost, Piece, as_json, split_text

_STRING = r'"(?:[^"\\]++|\\.)*+"'
# A key that is no name, such as a path or an id, is itself data, and stays.
_NULL_MEMBER = r'\s*+"[A-Za-z_]\w*+"\s*+:\s*+null'
# Each pattern also matches every string, to put it back, so that none looks inside one.
_LATER_NULL = re.compile(rf",{_NULL_MEMBER}|({_STRING})")
_FIRST_NULL = re.compile(rf"(\{{){_NULL_MEMBER}\s*+,?|({_STRING})")
_ESCAPES = re.compile(r"\\\\|((?:\\u[0-9a-fA-F]{4})++)")
_ESCAPED_COLOUR = re.compile(r"(\\\\)|\\u001[bB]\[[0-9;:]*m")
_GAP = re.compile(r"(?<=\S) {2,}+(?=\S)")
_BLANK_LINES = re.compile(r"\n{4,}")
_DIFF_HUNK = re.compile(r"^@@+ -\d", re.MULTILINE)
# It starts a word, and never at the letter of an escape such as \n.
_BASE64 = re.compile(r"(?:(?<![\w+/\\-])|(?<=\\n))[\w+/-]{200,}+={0,2}", re.ASCII)


def without_spacing(json: str) -> str:
    """Remove the whitespace between the tokens of JSON."""
    return msgspec.json.format(json, indent=-1)


def without_nulls(json: str) -> str:
    """Remove the members of objects whose value is null."""
    for pattern in (_LATER_NULL, _FIRST_NULL):
        if "null" in json:
            json = _only_groups(pattern, json)
    return json


def without_escapes(json: str) -> str:
    """Write each character that JSON need not escape as itself."""
    if "\\u" not in json:
        return json
    return _ESCAPES.sub(_unescape, json)


def without_colour(pieces: list[Piece], cost: Cost) -> list[Piece]:
    """Remove terminal colour codes, from text and from the strings of JSON."""
    plain = []
    for piece in pieces:
        if piece.form == "json" and "\\u001" in piece.text:
            plain.append(piece._replace(text=_only_groups(_ESCAPED_COLOUR, piece.text)))
        elif piece.form == "text" and "\x1b" in piece.text:
            # The colour may have hidden JSON from the other fixes.
            plain += split_text(piece._replace(text=COLOUR.sub("", piece.text)))
        else:
            plain.append(piece)
    return plain


def without_padding(text: str) -> str:
    """Trim line ends, runs of blank lines, and the gaps that line up columns. In a diff, every space is data."""
    if _DIFF_HUNK.search(text):
        return text
    trimmed = "\n".join([line.rstrip(" \t") for line in text.split("\n")])
    paragraphs = []
    for paragraph in _BLANK_LINES.sub("\n\n", trimmed).split("\n\n"):
        if _is_aligned(paragraph):
            paragraph = _GAP.sub("  ", paragraph)
        paragraphs.append(paragraph)
    return "\n\n".join(paragraphs)


def _is_aligned(paragraph: str) -> bool:
    """Whether its gaps only pad cells to one width.

    Any other gap may mean something: an empty cell, the indentation after a line number, or the place of a caret.
    """
    lines = paragraph.strip("\n").split("\n")
    if all(line.startswith("|") and line.endswith("|") for line in lines):
        return True
    starts = set()
    ends = set()
    for line in lines:
        gaps = list(_GAP.finditer(line))
        if gaps:
            starts.add(tuple(gap.start() for gap in gaps))
            ends.add(tuple(gap.end() for gap in gaps))
    return len(ends) == 1 and len(starts) > 1


def without_base64(text: str) -> str:
    """Remove long runs of base64."""
    return _BASE64.sub(_drop_if_random, text)


def _drop_if_random(match: re.Match[str]) -> str:
    """Base64 of any length draws on most of its alphabet, where a rule, a path or hex digits do not."""
    return "" if len(set(match[0])) > 40 else match[0]


def _unescape(match: re.Match[str]) -> str:
    if match[1] is None:  # An escaped backslash.
        return match[0]
    return as_json(msgspec.json.decode(f'"{match[1]}"'))[1:-1]


def _only_groups(pattern: re.Pattern[str], text: str) -> str:
    """Replace each match by its groups, several times faster than `sub` with a template on Python 3.11."""
    return "".join(filter(None, pattern.split(text)))
