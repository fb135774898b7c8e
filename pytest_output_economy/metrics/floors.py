"""Read the floors of an output from its documents."""

from collections.abc import Mapping
from typing import Any

from .definition import Definition
from .document import RECOVERY_KEYS, Document
from .facts import Facts
from .measurement import Floors
from .refs import distinct_refs, selected_refs
from .sample import Sample
from .selectors import select
from .tool_keeps import tool_keeps
from .version_1 import version_1_floors
from .views import PartReading, views_of


def read_floors(
    sample: Sample,
    documents: list[Document],
    scrubbed: list[Document],
    definition: Definition,
    version_1: Mapping[str, Any] | None,
) -> Floors:
    """Return the floors of a sample. Selectors search its `documents`, and words are counted in the `scrubbed` ones.

    `version_1` has that version's figures, where it read the output otherwise and they are known already.
    """
    readings = [_reading(sample, *pair, definition) for pair in zip(documents, scrubbed, strict=True)]
    refs: list[str] = []
    keeps: set[str] = set()
    selector_only: set[str] = set()
    missing = dict(definition.keep)
    hints = 0
    for reading in readings:
        refs += reading.refs
        keeps.update(map(reading.document.keep_name, reading.keeps))
        for name in reading.selected:
            missing.pop(name, None)
            if name in RECOVERY_KEYS and not (reading.facts and name in reading.facts.recovery):
                selector_only.add(reading.document.keep_name(name))
        if reading.facts:
            hints += reading.facts.hints
    if sample.kind == "tools":
        keeps.update(tool_keeps(documents[0].tree))
    if version_1 is None and sample.has_default_floors:
        version_1 = version_1_floors(readings, has_own_refs=definition.refs is not None)
    return Floors(
        handles=distinct_refs(refs),
        hints=hints,
        keeps=tuple(sorted(keeps)),
        missing=tuple(missing),
        selector_only_keeps=tuple(sorted(selector_only)),
        views={} if sample.has_parts else views_of(readings),
        version_1=version_1 or {},
    )


def _reading(sample: Sample, document: Document, scrubbed: Document, definition: Definition) -> PartReading:
    facts = Facts(document) if sample.has_default_floors else None
    refs = facts.refs if facts else []
    if definition.refs is not None:
        refs = selected_refs(document, definition.refs)
    selected = set()
    for name, selector in definition.keep.items():
        if next(select(selector, document), None) is not None:
            selected.add(name)
    return PartReading(document, scrubbed, facts, refs, selected)
