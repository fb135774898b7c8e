"""Whether an output that leaves items out tells the agent so."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from ..metrics.definition import Definition
from ..metrics.document import read
from ..metrics.path_placeholders import NO_PLACEHOLDERS
from ..metrics.selectors import select
from .growth import SizePoint

# A cursor, a flag or a hint, as `name: value` in JSON or in text.
_FIELD = re.compile(
    r"""
    (?<![a-z_-]) (?P<name> [a-z_-]{0,20}
      (?: cursor | next | more | truncat | omitted | remaining | partial | complete | capped | limited | last_?page
        | is_?last | pages | page_?count | continuation | page_?token | marker | after | last_?evaluated
        | hint | warning )
    [a-z_-]{0,20} )
    ["']? [ ]? [:=] [ ]* (?P<value> (?:\{\s*)? [^\n,}]{0,200} )
    """,
    re.VERBOSE,
)
# "Showing 20 results" is not among these, since there may be no more than that.
_PROSE = re.compile(
    r"""
    \b\d[\d,]*[ ](?:more|other|further|additional|remaining|hidden|[a-z]+[ ](?:skipped|hidden|elided|left[ ]out))\b
    | \b(?:refine|narrow)[ ](?:your|the)\b
    | \b(?:truncated|omitted|not[ ]shown|next[ ]page|has[ ]more|limit[ ]reached|too[ ]many)\b
    | \bmore[ ](?:\w+[ ]){0,2}(?:available|remain|exist)
    | \bmore[ ](?:results|items|rows|matches|entries|pages)\b
    | \b(?:first|last|latest|newest|top|limited[ ]to|capped[ ]at)[ ]\d+ | \bpage[ ]\d+[ ]?(?:of|/)[ ]?\d+
    | --(?:cursor|page|offset|after)[ =]\S+
    """,
    re.VERBOSE,
)
_EMPTY = re.compile(r"""(?:null|none|0|""|''|\[\]|\{|)\s*""")
_LAST_WORD = re.compile(r"[^\W\d]+(?=[\W\d]*\Z)")


def says_it_is_partial(points: Sequence[SizePoint], definition: Definition) -> bool:
    """Whether the largest output gives its number of items, or has a mark or a keep that the smallest does not."""
    smallest = points[0]
    before, largest = points[-2:]
    # Two things look like the total 1000 and are not: "limit 1000", which the smaller output has as well, and
    # "item 1000", which stands beside "item 999".
    others = _words_before(largest.items, before) | _words_before(largest.items - 1, largest)
    if _words_before(largest.items, largest) - others:
        return True
    if _marks(largest) - _marks(smallest):
        return True
    for selector in definition.keep.values():
        kept = _first(selector, largest)
        if kept is not None and kept != _first(selector, smallest):
            return True
    return False


def _text(point: SizePoint) -> str:
    """The text in lower case, with the line ends and quotes in JSON's strings as they would be read."""
    return point.measurement.shown_text.replace("\\n", "\n").replace('\\"', '"').lower()


def _words_before(number: int, point: SizePoint) -> set[str]:
    """Return the last word on the line before each place where the output has the number."""
    text = _text(point)
    words = set()
    for match in re.finditer(rf"(?<!\w)(?<!\d\.)(?:{number}|{number:,}|{number:_})(?!\w|\.\d)", text):
        line = text[max(match.start() - 80, 0) : match.start()].rpartition("\n")[2]
        word = _LAST_WORD.search(line)
        words.add(word[0] if word else "")
    return words


def _marks(point: SizePoint) -> set[tuple[str, str]]:
    """Return the cursors, flags, hints and phrases that speak of more, each as its name and its value."""
    text = _text(point)
    marks = []
    for field in _FIELD.finditer(text):
        if not _EMPTY.fullmatch(field["value"]):
            marks.append((field["name"], field["value"]))
    for phrase in _PROSE.findall(text):
        marks.append((re.sub(r"[\d,]+", "", phrase), phrase))
    # What comes again and again belongs to the items, as `completed` does in a list of tasks.
    times = Counter(name for name, _ in marks)
    most_times = 2 * len(point.measurement.parts)
    return {(name, value) for name, value in marks if times[name] <= most_times}


def _first(selector: str, point: SizePoint) -> object:
    # The measured text is scrubbed, so a time does not differ by chance.
    for part in point.measurement.parts:
        for value in select(selector, read(replace(part, is_json=False), NO_PLACEHOLDERS)):
            return value
    return None
