"""The floors of an output, as each kind of host shows it.

An MCP result has two views: its text, and its `structuredContent` if it has one. Any other output has one.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import msgspec
from msgspec import Struct

from .document import Document
from .facts import Facts, without_colour
from .forms.names import plain_name
from .measurement import View
from .refs import distinct_refs
from .words import count_distinct_words

_ESCAPE = re.compile(r"\\(?:u001[bB]\[[0-9;:]*m|[\\nrt])")


class PartReading(Struct, frozen=True):
    """One part of an output, with what was found in it. `facts` is None where the default floors do not apply."""

    document: Document
    scrubbed: Document
    facts: Facts | None
    refs: list[str]
    #: The names of the keeps that a `keep` selector found in it.
    selected: set[str]

    @property
    def keeps(self) -> set[str]:
        return self.selected | self.facts.recovery if self.facts else self.selected


def views_of(readings: Sequence[PartReading]) -> dict[str, View]:
    """Return the view `text`, and `structured` too if the output has a `structuredContent`."""
    structured = [each for each in readings if each.document.part.channel == "structured"]
    if not structured:
        return {"text": _view(readings)}
    texts = [each for each in readings if each.document.part.label == "text"]
    blocks = [each for each in readings if each.document.part.label == "block"]
    views = {"text": _view([*texts, *blocks])}
    if wraps_text(structured[0].document.tree, [each.document.text for each in texts]):
        views["structured"] = views["text"]
    else:
        views["structured"] = _view([*structured, *blocks])
    return views


def wraps_text(structured: Any, texts: list[str]) -> bool:
    """Whether the only member of a `structuredContent` repeats the text blocks, as SDKs do with a plain value."""
    if not texts or not isinstance(structured, dict) or len(structured) != 1:
        return False
    (member,) = structured.values()
    if member in ("\n".join(texts), texts, [{"type": "text", "text": text} for text in texts]):
        return True
    with suppress(ValueError, RecursionError):
        values = [msgspec.json.decode(text) for text in texts]
        return bool(member == values or [member] == values)
    return False


def _view(readings: Sequence[PartReading]) -> View:
    found = [each.facts for each in readings if each.facts]
    text = "\n".join([each.scrubbed.text for each in readings])
    view: View = {
        "refs": len(distinct_refs(chain.from_iterable([each.refs for each in readings]))),
        "hints": sum([facts.hints for facts in found]),
        "keeps": sorted(set().union(*[each.keeps for each in readings])),
        "words": _words(text),
    }
    fields: set[str] = set()
    labels: set[str] = set()
    offered: set[str] = set()
    for facts in found:
        fields |= facts.fields
        labels |= facts.labels
        offered |= facts.help
        if facts.reads_as_error:
            view["reads_as_error"] = True
    if any(each.scrubbed is not each.document for each in readings):
        # A name that a scrub hides is one that varies.
        fields = {name for name in fields if name in text or not name.isascii()}
        labels = {name for name in labels if name in text}
    if fields:
        view["fields"] = _one_spelling_each(fields)
    if labels:
        view["labels"] = _one_spelling_each(labels)
    if offered:
        view["help"] = sorted(offered)
    return view


def _one_spelling_each(names: set[str]) -> list[str]:
    return sorted({plain_name(name): name for name in sorted(names)}.values())


def _words(text: str) -> int:
    # In JSON, the letter of an escape such as \n would join the word after it.
    return count_distinct_words(without_colour(_ESCAPE.sub(" ", text) if "\\" in text else text))
