"""Find the JSON in a text: one document, JSON Lines, fenced or among prose, with NaN, or as a Python repr."""

import json
import re
from collections.abc import Iterator
from typing import Any

# The start of a line that opens an object, or a list of objects, lists or strings. `[INFO]` opens none.
_OPENING = re.compile(r"""\n[ \t]{0,4}(?=\{\s*+["'\d]|\[\s*+[{\[("'])""")
_REPR_START = re.compile(r"[\[{\s]*+['(]|\{\d")
_LINE_END = re.compile(r"[ \t,]*(?:\n|\Z)")
# Each failure can cost a pass over the text, so a text that keeps failing is taken for prose.
_MOST_FAILURES = 10
_PYTHON_STRING = r"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\""""
_PYTHON_TOKEN = re.compile(
    rf"(?P<string>{_PYTHON_STRING})"
    r"|(?P<object>\b[A-Za-z_][\w.]{0,80}+\([^()\n]{0,200}+\)|<[^<>\n]{0,200}+>)"
    r"|(?P<key>\b\d++(?=:))"
    r"|\b(?:None|True|False|nan|inf)\b|\(|,?\)"
)
_AS_JSON = {"None": "null", "True": "true", "False": "false", "nan": "NaN", "inf": "Infinity", "(": "["}
_DECODER = json.JSONDecoder(strict=False)


def read_values(text: str) -> list[Any]:
    """Return the JSON values in a text. One that only looks like JSON has none."""
    return [value for value, _ in find_values(text)]


def find_values(text: str) -> Iterator[tuple[Any, slice]]:
    """Yield each JSON value that has lines to itself, with the part of the text that it takes."""
    failures = position = 0
    text = "\n" + text  # The search is much quicker for a pattern that starts with a character.
    while failures < _MOST_FAILURES and (opening := _OPENING.search(text, position)):
        start = position = opening.end()
        found = _json_at(text, start) or _repr_at(text, start)
        if found is None:
            failures += 1
            continue
        value, position = found
        yield value, slice(start - 1, position - 1)


def _json_at(text: str, start: int) -> tuple[Any, int] | None:
    if _REPR_START.match(text, start):
        return None  # A failure counts the lines before it, which many reprs in one text must not each pay for.
    try:
        value, end = _DECODER.raw_decode(text, start)
    except (ValueError, RecursionError):
        return None
    return (value, end) if _LINE_END.match(text, end) else None


def _repr_at(text: str, start: int) -> tuple[Any, int] | None:
    """Try the line alone, and then with the indented lines below it, as `pprint` writes them."""
    for boundary in (r"\n|\Z", r"\n(?![ \]})])|\Z"):
        stop = re.compile(boundary).search(text, start)
        assert stop
        source = text[start : stop.start()].rstrip()
        if source.endswith(("]", "}")):
            try:
                return _DECODER.decode(_PYTHON_TOKEN.sub(_token_as_json, source)), stop.start()
            except (ValueError, SyntaxError, RecursionError):
                continue
    return None


def _token_as_json(token: re.Match[str]) -> str:
    """`ast.literal_eval` needs a hundred times the text's size in memory, and refuses a date or a Decimal."""
    source = token[0]
    if token.lastgroup is None:
        return _AS_JSON.get(source, "]")
    if token.lastgroup != "string":
        return json.dumps(source)
    if "\\" not in source and '"' not in source[1:-1]:
        return f'"{source[1:-1]}"'
    return json.dumps(source[1:-1].encode("latin-1", "backslashreplace").decode("unicode_escape"))
