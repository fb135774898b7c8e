"""Figures, lists and users' text, as every message words them."""

import re
from collections.abc import Sequence

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_RUNNER_COMMAND = re.compile(r"^([^\S\n]*):(?=:)|#(?=#(?:vso)?\[)", re.MULTILINE | re.IGNORECASE)


def inert(text: str) -> str:
    """Return text that neither a terminal nor a CI runner takes for a command."""
    text = _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
    return _RUNNER_COMMAND.sub(lambda match: match[0] + "\\", text)


def clip(text: str, width: int = 120) -> str:
    """Return users' text as one line of bounded length."""
    text = " ".join(text.splitlines())
    return text if len(text) <= width else text[: width - 3] + "..."


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: Sequence[str], most: int = 5) -> str:
    shown = ", ".join(clip(name, 80) for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def first(lines: Sequence[str], most: int = 10, indent: str = "") -> list[str]:
    """Return the first lines, and one more that counts the rest."""
    rest = [f"{indent}and {len(lines) - most:,} more"] if len(lines) > most else []
    return [*lines[:most], *rest]


def movement(metric: str, before: int, after: int) -> str:
    """Return, for example, `431 -> 470 bytes (+39, +9.0%)`."""
    share = f", {(after - before) / before:+.1%}" if before and metric in ("bytes", "media") else ""
    return f"{before:,} -> {after:,} {'media bytes' if metric == 'media' else metric} ({after - before:+,}{share})"
