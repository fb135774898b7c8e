"""Selectors: JSONPath if they start with `$`, else a regular expression."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from ..errors import MeasureError
from .columns import MAX_DEPTH
from .document import Document

if TYPE_CHECKING:
    from jsonpath_rfc9535 import JSONPathEnvironment, JSONPathQuery


def is_present(value: object) -> bool:
    """`null`, `""`, `[]` and `{}` are no match; `false` and `0` are."""
    return bool(value) or isinstance(value, int | float)


def check_selector(selector: str) -> None:
    """Raise MeasureError if the selector is malformed."""
    (_jsonpath if selector.startswith("$") else regex)(selector)


def select(selector: str, document: Document) -> Iterator[Any]:
    """Yield the values that a selector finds, lazily, so that a keep stops at the first."""
    if selector.startswith("$"):
        if document.columns:
            yield from filter(is_present, (node.value for node in _jsonpath(selector).finditer(document.tree)))
        return
    pattern = regex(selector)
    found = False
    if not document.part.is_json:
        for value in _values(pattern.finditer(document.text)):
            found = True
            yield value
    if not found:
        for string in filter(pattern.search, document.strings()):
            yield from _values(pattern.finditer(string))


def value_group(match: re.Match[str]) -> int:
    """The group that holds a match's value: the first, else the whole."""
    return 1 if match.lastindex and match.start(1) >= 0 else 0


@lru_cache(maxsize=1024)
def regex(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise MeasureError(f"{pattern[:200]!r} is not a valid regular expression: {error}.") from None


def _values(matches: Iterable[re.Match[str]]) -> Iterator[str]:
    return filter(None, (match[value_group(match)] for match in matches))


@lru_cache(maxsize=1024)
def _jsonpath(selector: str) -> "JSONPathQuery":
    from jsonpath_rfc9535 import JSONPathError

    try:
        return _environment().compile(selector)
    except (JSONPathError, RecursionError, OverflowError, ValueError) as error:
        raise MeasureError(
            f"{selector[:200]!r} is not valid JSONPath: {error}. For a regular expression, start with \\$."
        ) from None


@cache
def _environment() -> "JSONPathEnvironment":
    from jsonpath_rfc9535 import JSONPathEnvironment

    environment = JSONPathEnvironment()
    environment.max_recursion_depth = MAX_DEPTH + 2
    return environment
