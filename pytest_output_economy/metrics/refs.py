"""Refs: the ids that an output gives an agent to pass back."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import Any

from .columns import encode
from .document import Document
from .selectors import is_present, select

_AT_REF = re.compile(r"@(?<!\w@)e[0-9]++(?:~s[0-9]++|)\b")
_BRACKET_REF = re.compile(r"\[ref=((?:f\d+)?e\d+)\]")
_ELEMENT = re.compile(r"@?(e\d+)(?:~s\d+)?")


@lru_cache(maxsize=4096)
def canonical_ref(ref: str) -> str:
    """`e3`, `@e3` and `@e3~s14` are one ref."""
    match = _ELEMENT.fullmatch(ref)
    return match[1] if match else ref


def distinct_refs(found: Iterable[str]) -> tuple[str, ...]:
    """Return each distinct ref as it was first written."""
    refs = dict.fromkeys(found)
    joined = "\n" + "\n".join(refs)
    if "~s" not in joined and not ("\n@e" in joined and "\ne" in joined):
        return tuple(refs)  # One spelling throughout, so they are distinct already.
    distinct: dict[str, str] = {}
    for ref in refs:
        distinct.setdefault(canonical_ref(ref), ref)
    return tuple(distinct.values())


def element_refs(prose: str) -> list[str]:
    """Return the refs in a text that are written as `@e12` or `[ref=e12]`."""
    refs = []
    # A search for one character is far quicker than any other, and spares most outputs the rest.
    if "@" in prose:
        refs += _AT_REF.findall(prose)
    if "=" in prose:
        refs += _BRACKET_REF.findall(prose)
    return refs


def selected_refs(document: Document, selectors: tuple[str, ...]) -> list[str]:
    """Return what the selectors find in a document. Each item of a list that one finds is a ref."""
    values = chain.from_iterable(select(selector, document) for selector in selectors)
    return refs_as_text(chain.from_iterable(value if isinstance(value, list) else (value,) for value in values))


def refs_as_text(values: Iterable[Any]) -> list[str]:
    """Return the values that are present, each as the text that an agent would pass back."""
    return [value if type(value) is str else _as_json(value) for value in values if value or is_present(value)]


def _as_json(value: Any) -> str:
    return str(value) if type(value) is int else encode(value).decode()
