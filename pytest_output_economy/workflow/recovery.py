"""The fields that let an agent retry after an error, in the same session."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..metrics.columns import Columns
from ..metrics.document import RECOVERY_KEYS
from ..metrics.facts import without_colour
from ..metrics.selectors import is_present, regex
from .output import StepOutput

DEFAULT_RECOVERY = ("code", "session", "refsGeneration", "retriable", "hint")
_WORD_BREAK = re.compile(r"(?<=[a-z\d])(?=[A-Z])|_")
# `check` keeps these lines by itself.
_ADVICE = ("hint", "warning")


def recovery_gaps(output: StepOutput, fields: Sequence[str]) -> list[str]:
    """Return a phrase for each field that an error lacks, and for a `retriable` that is not true."""
    gaps = []
    for field in fields:
        values = list(_values(output, field))
        if not values:
            gaps.append(f"lacks the recovery field {field!r}")
        elif field == "retriable" and any(str(value).lower() != "true" for value in values):
            gaps.append("has a 'retriable' that is not true")
    return gaps


def recovery_keeps(output: StepOutput, fields: Sequence[str]) -> dict[str, str]:
    """Return a keep for each field that an error carries in a form that `check` would not keep by itself."""
    keeps = {}
    for field in fields:
        selectors = []
        if field not in RECOVERY_KEYS:
            selectors += [f"$..[{json.dumps(key)}]" for key in _spellings(field)]
        if field not in _ADVICE:
            selectors.append(_line(field))
        for selector in selectors:
            if output.first(selector) is not None:
                keeps[field] = selector
                break
    return keeps


def _values(output: StepOutput, field: str) -> Iterator[Any]:
    for document in output.documents:
        text = document.text
        if document.columns:
            for values in Columns(document.tree, frozenset(_spellings(field))).fields.values():
                yield from filter(is_present, values)
            text = "\n".join(document.strings())
        yield from regex(_line(field)).findall(without_colour(text))


def _spellings(field: str) -> list[str]:
    """The field as it is written, in camel case and in snake case."""
    words = _WORD_BREAK.split(field)
    camel_case = words[0] + "".join(map(str.capitalize, words[1:]))
    snake_case = "_".join(words).lower()
    return list(dict.fromkeys([field, camel_case, snake_case]))


def _line(field: str) -> str:
    """The regex for the first word of the value in a `field: value` line."""
    name = "_?".join(map(re.escape, _WORD_BREAK.split(field)))
    return rf"(?i)^[ \t]*{name}:[ \t]*(\S+)"
