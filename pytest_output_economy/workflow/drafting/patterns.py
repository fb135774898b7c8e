"""What ids look like, and regular expressions that find one by its label and its form, whatever its value."""

import re
from collections.abc import Iterator

from ...capture.volatile import literal
from .calls import snake_case

#: The pieces that text is searched by.
TOKEN = re.compile(r"\w+(?:-+\w+)*")
UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"

_GENERATED = re.compile(r"(?=\D*\d)[\w:+=-]{6,}|[0-9a-f]{6,}|[A-Z]+-\d+|(?:f\d+)?e\d+")
_ID_NAME = re.compile(r"(?:^|_)(?:u?u?ids?|number|num|no|refs?|key|pid|handle|cursor|token|session|sha|hash)$")
_PREFIX = re.compile(r"[A-Za-z]{1,12}[-_](?=\w)|e(?=\d{1,4}$)")
# A word and the marks after it, as in `id: `, `"id": "`, `[FILE] ` and `issue #`; or marks alone, as in `- `.
_LEAD = re.compile(r"(?P<word>(?<![\w-])[^\W\d][^\W\d]{0,24})?(?P<marks>[^\w\n]{1,5})\Z")
_REACH = 32


def looks_generated(token: str) -> bool:
    """Whether a token reads as an id that a program made, wherever it stands."""
    return bool(_GENERATED.fullmatch(token))


def names_an_id(name: str) -> bool:
    """Whether a key or a label with this name usually holds an id."""
    return bool(_ID_NAME.search(snake_case(name)))


def lead_of(text: str, start: int) -> str:
    """Return the word and marks just before `start`, on the same line. Empty if there are none."""
    lead = _LEAD.search(text, max(start - _REACH, 0), start)
    if lead is None:
        return ""
    if lead["word"] and looks_generated(lead["word"]):
        return lead["marks"]
    return lead[0]


def patterns_for(text: str, start: int, value: str) -> Iterator[tuple[str, str]]:
    """Yield the ways to find the `value` at `start` and others like it, steadiest first.

    Each is a pair of regular expressions: one for what leads up to the value, and one for the value.
    """
    lead = lead_of(text, start)
    lead_start = start - len(lead)
    lead_pattern = literal(lead).replace("\t", r"\t")
    if lead_start == 0 or text[lead_start - 1] == "\n":
        lead_pattern = "^" + lead_pattern
    elif lead[:1].isalpha():
        lead_pattern = r"\b" + lead_pattern

    by_lead = []
    if lead_pattern.strip():
        ends_line = text[start + len(value) : start + len(value) + 1] in ("", "\n")
        by_lead = [(lead_pattern, form) for form in _loose_forms(value, ends_line)]
    own_form = _own_form(value)
    by_form = [(r"\b", own_form)] if own_form else []
    # A label such as `id:` is steadier than the value's form, and a word of prose is less so.
    if re.search(r"[:=#\]@]", lead):
        yield from (*by_lead, *by_form)
    else:
        yield from (*by_form, *by_lead)


def _own_form(value: str) -> str:
    """Return a pattern for an id that can be told with no label, or nothing."""
    if re.fullmatch(UUID, value):
        return UUID
    prefix = _PREFIX.match(value)
    if prefix and value[prefix.end() :].isdigit():
        return rf"{prefix[0]}\d+\b"
    # A short run of hex digits may be a number, or an id in another alphabet, by chance.
    if re.fullmatch("[0-9a-f]{20,}", value):
        return rf"[0-9a-f]{{{len(value)}}}\b"
    if prefix and re.fullmatch(r"[^\W_]{6,}", value[prefix.end() :]) and looks_generated(value):
        return rf"{prefix[0]}[^\W_]+"
    return ""


def _loose_forms(value: str, ends_line: bool) -> list[str]:
    """Return patterns that need a lead to find the value, the plainest first."""
    if value.isdigit() and len(value) < 6:
        return [r"\d+\b"]
    if TOKEN.fullmatch(value):
        return [r"[\w-]+"]
    forms = [r"\S+", r"[\w./:@=+-]*[\w/=]", r'[^\n"\\]+']
    if ends_line:
        forms.insert(0, r"[^\n]+")
    return forms
