"""The floors: the refs, hints and recovery fields that an output holds."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import Any

from .columns import encode
from .document import RECOVERY_KEYS, REF_KEYS, Document
from .selectors import is_present, select

COLOUR = re.compile(r"\x1b\[[0-9;:]*m")
_AT_REF = re.compile(r"@(?<!\w@)e[0-9]++(?:~s[0-9]++|)\b")
_BRACKET_REF = re.compile(r"\[ref=((?:f\d+)?e\d+)\]")
_ELEMENT = re.compile(r"@?(e\d+)(?:~s\d+)?")
# The leading LF gives the search a literal to skip to; `^` would be tried at every position.
_ADVICE = re.compile(r"\n(?:([hH][iI][nN][tT])|[wW][aA][rR][nN][iI][nN][gG]):")


@lru_cache(maxsize=4096)
def canonical_ref(ref: str) -> str:
    """`e3`, `@e3` and `@e3~s14` are one ref."""
    match = _ELEMENT.fullmatch(ref)
    return match[1] if match else ref


def find_refs(documents: Iterable[Document], selectors: tuple[str, ...] | None) -> tuple[str, ...]:
    """Return each distinct ref as it was first written. `selectors` of None means the defaults."""
    refs: dict[str, Any] = {}
    for document in documents:
        found = _default_refs(document) if selectors is None else _selected_refs(document, selectors)
        refs |= dict.fromkeys(found)
    joined = "\n" + "\n".join(refs)
    if "~s" not in joined and not ("\n@e" in joined and "\ne" in joined):
        return tuple(refs)  # One spelling throughout, so they are distinct already.
    distinct: dict[str, str] = {}
    for ref in refs:
        distinct.setdefault(canonical_ref(ref), ref)
    return tuple(distinct.values())


def find_advice(document: Document) -> tuple[int, set[str]]:
    """Return the number of hints, and the names of the recovery fields that are present."""
    lines = _ADVICE.findall(_prose(document))
    hints = len(lines) - lines.count("")
    names = {"hint" if line else "warning" for line in lines}
    if document.columns:
        fields = document.columns.fields
        hints += sum(map(is_present, fields.get("hint", ())))
        names.update(RECOVERY_KEYS[key] for key in fields if key in RECOVERY_KEYS and any(map(is_present, fields[key])))
    return hints, names


def _prose(document: Document) -> str:
    """Return the text, or the strings of JSON, without colour and with an LF before every line."""
    text = "\n".join(chain([""], document.strings())) if document.columns else "\n" + document.text
    return COLOUR.sub("", text) if "\x1b" in text else text


def _default_refs(document: Document) -> list[str]:
    refs: list[str] = []
    # A search for one character is far quicker than any other, and spares most outputs the rest.
    if "@" in document.text or ("=" in document.text and "[ref=" in document.text):
        prose = _prose(document)
        refs += _AT_REF.findall(prose)
        if "=" in prose:
            refs += _BRACKET_REF.findall(prose)
    if document.columns:
        for key in REF_KEYS:
            values = document.columns.fields.get(key, ())
            refs += _as_text(value for value in values if not isinstance(value, dict | list | tuple))
    return refs


def _selected_refs(document: Document, selectors: tuple[str, ...]) -> list[str]:
    values = chain.from_iterable(select(selector, document) for selector in selectors)
    return _as_text(chain.from_iterable(value if isinstance(value, list) else (value,) for value in values))


def _as_text(values: Iterable[Any]) -> list[str]:
    return [
        value if type(value) is str else str(value) if type(value) is int else encode(value).decode()
        for value in values
        if value or is_present(value)
    ]
