"""Decide what is secret, and hide it: by its form, by its label, and by its value in the environment.

Every message passes through here. So each pattern is compiled only once a text has the literal that it starts with.
"""

import json
import os
import re
from collections.abc import Collection, Iterable

from .environment import hiding, is_secret_variable, secret_spellings, treat_as_secret
from .forms import LONGEST, Secret, find_by_form, occurrences
from .labels import find_by_label
from .looks import is_ordinary
from .names import is_secret_name

__all__ = [
    "LONGEST",
    "MASK",
    "Secret",
    "find_secrets",
    "has_secret",
    "hiding",
    "is_secret_name",
    "mask",
    "mask_json",
    "mask_name",
    "mask_slice",
    "merged_spans",
    "secret_spellings",
    "treat_as_secret",
    "with_env_placeholders",
]

#: What stands for every secret, whatever its kind and length.
MASK = "***"

_JSON_STRING = r'"(?:[^"\\]++|\\.)*+"'
_JSON_STRING_OR_MEMBER = rf"({_JSON_STRING})(?:(\s*:\s*)({_JSON_STRING}))?"


def mask(text: str) -> str:
    """Return `text` with `***` in place of each secret."""
    return _mask(text, secret_spellings(os.environ))


def mask_slice(text: str, start: int, end: int) -> str:
    """Return `text[start:end]`, masked. A secret that the cut runs through is still known by its other part."""
    offset = max(start - LONGEST, 0)
    near = text[offset : end + LONGEST]
    return _without(find_secrets(near, secret_spellings(os.environ)), near, start - offset, end - offset)


def mask_name(name: str) -> str:
    """Mask a name that gets stored, such as a JSON key or an enum's value. An ordinary word is never changed."""
    if is_ordinary(name):
        return name
    return mask(name)


def has_secret(text: str) -> bool:
    """Whether `mask` would hide any of `text`."""
    return bool(find_secrets(text, secret_spellings(os.environ)))


def mask_json(document: str) -> str:
    """Mask the strings of a JSON document, its keys included. It stays valid, and keeps its layout."""
    values = secret_spellings(os.environ)
    if "\\" not in document and not find_secrets(document, values):
        return document
    done: dict[str, str] = {}

    def masked(match: re.Match[str]) -> str:
        if match[0] not in done:
            done[match[0]] = _mask_member(match, values)
        return done[match[0]]

    return re.sub(_JSON_STRING_OR_MEMBER, masked, document)


def with_env_placeholders(word: str) -> str:
    """Return a word of a command or a URL, with `{env:NAME}` in place of each secret of this environment."""
    names = secret_spellings(os.environ)
    if names:
        longest_first = sorted(names, key=len, reverse=True)
        word = re.sub("|".join(map(re.escape, longest_first)), lambda match: f"{{env:{names[match[0]]}}}", word)
    # An ordinary value, such as postgres, is a secret only in a secret's place.
    ordinary = {value: name for name, value in os.environ.items() if is_secret_variable(name, value)}
    for start, end in reversed(merged_spans(find_secrets(word, ()))):
        if word[start:end] in ordinary:
            word = f"{word[:start]}{{env:{ordinary[word[start:end]]}}}{word[end:]}"
    return word


def find_secrets(text: str, values: Collection[str]) -> list[Secret]:
    """Return the secrets of `text` in order of their labels. They may overlap. `values` are known to be secret."""
    found = [*find_by_form(text), *find_by_label(text)]
    for value in values:
        for start in occurrences(value, text):
            found.append(Secret(start, start, start + len(value)))
    return sorted(found)


def merged_spans(secrets: Iterable[Secret]) -> list[tuple[int, int]]:
    """Return the start and end of each stretch that `secrets` cover, in order."""
    spans: list[tuple[int, int]] = []
    for start, end in sorted((secret.start, secret.end) for secret in secrets):
        if spans and start < spans[-1][1]:
            spans[-1] = (spans[-1][0], max(spans[-1][1], end))
        else:
            spans.append((start, end))
    return spans


def _mask(text: str, values: Collection[str]) -> str:
    return _without(find_secrets(text, values), text, 0, len(text))


def _without(secrets: Iterable[Secret], text: str, start: int, end: int) -> str:
    kept = []
    position = start
    for secret_start, secret_end in merged_spans(secrets):
        if secret_end > start and secret_start < end:
            kept.append(text[position:secret_start])
            position = secret_end
    return MASK.join([*kept, text[position:end]])


def _mask_member(match: re.Match[str], values: Collection[str]) -> str:
    """Mask a JSON string, or a key with the string that is its value."""
    key, colon, value = match.groups()
    masked_key = _mask_string(key, values)
    if value is None:
        return masked_key
    for secret in find_by_label(match[0]):
        if secret.label < len(key) <= secret.start:
            return f'{masked_key}{colon}"{MASK}"'
    return masked_key + colon + _mask_string(value, values)


def _mask_string(literal: str, values: Collection[str]) -> str:
    text = json.loads(literal)
    masked = _mask(text, values)
    if masked == text:
        return literal
    return json.dumps(masked, ensure_ascii=literal.isascii())
