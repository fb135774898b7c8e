"""Guess, from one result, what will have another size in a replay: times, durations and ids."""

import json
import re
from collections.abc import Iterator

from ...capture.volatile import literal
from ...secrets import has_secret
from .calls import key_of, snake_case
from .patterns import TOKEN, UUID, lead_of, looks_generated, names_an_id, patterns_for
from .tracing import Result, is_quantity

_TIMES = (
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[.\d]*(?:Z|[+-]\d\d:?\d\d)?",
    r"\b[A-Z][a-z]{2} +\d\d? (?:\d{4} )?\d\d:\d\d:\d\d",
    r"\b\d+(?:\.\d+)? ?(?:[nuµm]?s|(?:milli)?seconds?)\b",
    r"\b(?:about |less than )?(?:\d+|an?) (?:second|minute|hour|day|week|month|year)s? ago\b",
)
_TIME_NAME = re.compile(r"(?:^|_)(?:elapsed|duration|took|latency|uptime|[mc]?time|timestamp|ts|at|[nm]s|seconds)$")
_LABELLED = re.compile(r"(?:(?<![\w-])([A-Za-z_]+)\"?[:=] ?\"?|#)(\w[\w-]*)")
_BASE64 = re.compile(r"(?=.*[A-Z])[A-Za-z0-9+/]{16,}=*|[A-Za-z0-9+/]+=+")
# These have one size, so leaving them in lets the gate see a change to a longer kind of id.
_STEADY = re.compile(rf"{UUID}|[0-9a-f]{{32}}|[0-9a-f]{{40}}|[0-9a-f]{{64}}|(?:f\d+)?e\d{{1,4}}")


def may_vary(value: str) -> bool:
    """Whether an id like this one may have another length next time."""
    is_id = value.isdigit() or looks_generated(value) or _BASE64.fullmatch(value)
    return bool(is_id) and not _STEADY.fullmatch(value)


def ids_in(result: Result) -> set[str]:
    """Return the values that a result labels as ids, and that may vary in length."""
    ids = set()
    for value, places in result.places.items():
        if may_vary(value) and any(names_an_id(key_of(place)) for place in places):
            ids.add(value)
    for label, value in _LABELLED.findall("\n".join(result.texts)):
        if may_vary(value) and (not label or names_an_id(label)):
            ids.add(value)
    return ids


def scrubs_for(result: Result, ids: set[str], passed: set[str]) -> list[str]:
    """Return the scrubs of a step. `ids` are the session's that may vary, and the step's call `passed` some of them."""
    text = "\n".join(result.texts)
    scrubs = [pattern for pattern in _TIMES if re.search(pattern, text)]
    scrubs += _member_scrubs(result, ids, passed)
    for each in result.texts:
        if each not in ids or each not in result.places:
            scrubs += _text_scrubs(each, ids, passed)
    return [scrub for scrub in dict.fromkeys(scrubs) if not has_secret(scrub)]


def _member_scrubs(result: Result, ids: set[str], passed: set[str]) -> Iterator[str]:
    members = {}
    for value, places in result.places.items():
        is_number = bool(re.fullmatch(r"-?\d[\d.e+-]*", value))
        if not is_number and value not in ids:
            continue
        for place in places:
            key = key_of(place)
            is_id = value in ids and (not value.isdigit() or _is_id_number(value, key, passed))
            if is_id or (is_number and _is_time(key)):
                members[key, isinstance(place[-1], int)] = value
    for (key, in_list), value in members.items():
        name = literal(json.dumps(key, ensure_ascii=False))
        if in_list:
            # The first alternative is for JSON that is sent as text, and the second for structured JSON.
            yield rf'{name}: ?(?:\[([^\]]*)\]|"?[^",]+)'
        elif any(f'"{value}"' in document.text for document in result.output.documents):
            yield rf'{name}: ?"([^"]+)"'
        else:
            yield rf"{name}: ?(-?\d[\d.e+-]*)"


def _text_scrubs(text: str, ids: set[str], passed: set[str]) -> Iterator[str]:
    for token in TOKEN.finditer(text):
        value = token[0]
        if value.isdigit() and _is_time(lead_of(text, token.start()).rstrip()):
            lead, _ = next(patterns_for(text, token.start(), value), ("", ""))
            yield rf"{lead}(\d[\d.]*)"
        elif value in ids and (not value.isdigit() or _is_id_number(value, lead_of(text, token.start()), passed)):
            for lead, form in patterns_for(text, token.start(), value):
                # After a mere word, a loose form would hide whatever follows that word elsewhere.
                if form == r"[\w-]+" and not re.search("[:=#]", lead):
                    form = r"(?=[\w-]*\d|[a-f]{6})[\w-]+"
                yield f"{lead}({form})"
                break


def _is_id_number(value: str, label: str, passed: set[str]) -> bool:
    """A small number that equals an id may be a count all the same."""
    if names_an_id(label) or label.endswith("#"):
        return True
    return (value in passed or len(value) > 3 or not label) and not is_quantity(label)


def _is_time(label: str) -> bool:
    # In prose, "at 3" is no time.
    return label != "at" and bool(_TIME_NAME.search(snake_case(label)))
