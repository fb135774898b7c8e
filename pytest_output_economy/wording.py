"""Figures, lists and users' text, as every message words them. Whatever prints or cuts text here masks it first."""

import re
from collections.abc import Sequence

from .secrets import mask, mask_json, mask_slice

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_RUNNER_COMMAND = re.compile(r"^([^\S\n]*):(?=:)|#(?=#(?:vso)?\[)", re.MULTILINE | re.IGNORECASE)
# The controls that JSON leaves as they are.
_CONTROL_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def escape_controls(text: str) -> str:
    """Return text that is safe to print: it holds no secret, and nothing that would be taken for a command."""
    return escape_commands(mask(text))


def escape_commands(text: str) -> str:
    """Return text that neither a terminal nor a CI runner takes for a command. The caller has masked it."""
    text = _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
    return _RUNNER_COMMAND.sub(lambda match: match[0] + "\\", text)


def escape_json_controls(json: str) -> str:
    """Do for a JSON document what `escape_controls` does for text. But for its secrets, it reads back the same."""
    json = mask_json(json).replace("##", "#\\u0023")
    if json.isascii() and "\x7f" not in json:
        return json
    return _CONTROL_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", json)


def one_line(text: str) -> str:
    """Return the words of a text with one space between them."""
    return " ".join(text.split())


def clip(text: str, width: int = 120) -> str:
    """Return users' text as one line of at most `width` characters."""
    text = " ".join(text.splitlines())
    if len(text) <= width:
        return mask(text)[:width]
    return mask_slice(text, 0, width - 3)[: width - 3] + "..."


def whole_words(text: str, width: int) -> str:
    """Return the start of a text, in at most `width` characters, without cutting a word if that can be avoided."""
    start = mask_slice(text, 0, width)[:width]
    if len(text) <= width:
        return start
    return start.rpartition(" ")[0] or start


def quote_ends(text: str, width: int = 300) -> str:
    """Quote a text, or only its first and last `width` characters if it is longer than both."""
    if len(text) <= 2 * width:
        return repr(mask(text))
    head = mask_slice(text, 0, width)
    tail = mask_slice(text, len(text) - width, len(text))
    return f"{head!r} ... {tail!r}"


def around(text: str, index: int, before: int, after: int) -> str:
    """Return the characters on both sides of `index`."""
    return mask_slice(text, max(index - before, 0), index + after)


def first_difference(one: Sequence[object], other: Sequence[object]) -> int:
    """Return the first index at which two texts or lists differ, or the length of the shorter."""
    for index, (mine, theirs) in enumerate(zip(one, other, strict=False)):
        if mine != theirs:
            return index
    return min(len(one), len(other))


def count(number: int, noun: str, plural: str = "") -> str:
    """Return, for example, `1 line` or `2,000 lines`. Give `plural` where adding an s is wrong."""
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"


def listing(names: Sequence[str], most: int = 5) -> str:
    """Return the first `most` names with commas between them, and count the rest."""
    shown = ", ".join(clip(name, 80) for name in names[:most])
    if len(names) > most:
        shown += f" and {len(names) - most:,} more"
    return shown


def first(lines: Sequence[str], most: int = 10, indent: str = "") -> list[str]:
    """Return the first `most` lines, and one more, after `indent`, that counts the rest."""
    shown = list(lines[:most])
    if len(lines) > most:
        shown.append(f"{indent}and {len(lines) - most:,} more")
    return shown


def movement(unit: str, before: int, after: int) -> str:
    """Return, for example, `431 -> 470 bytes (+39, +9.0%)`. Only a size in bytes or tokens gets the share."""
    if before == after:
        return f"still {after:,} {unit}"
    change = f"{after - before:+,}"
    if before and unit.endswith(("bytes", "tokens")):
        change += f", {(after - before) / before:+.1%}"
    return f"{before:,} -> {after:,} {unit} ({change})"


def suggestion(word: str, known: Sequence[str]) -> str:
    """Return the sentence that follows "unknown X": the nearest of the `known` words, or all of them."""
    from difflib import get_close_matches

    nearest = get_close_matches(word, known, n=1)
    if nearest:
        return f"Did you mean {nearest[0]!r}?"
    return f"Known: {', '.join(known)}."
