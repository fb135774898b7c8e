"""Measure a sample."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .definition import Definition, Selectors, define
from .document import RECOVERY_KEYS, Document, count_lines, read_all
from .facts import Facts
from .measurement import Measurement
from .path_placeholders import NO_PLACEHOLDERS, PathPlaceholders, placeholders_for
from .refs import distinct_refs, selected_refs
from .sample import Part, Sample
from .selectors import select
from .values import to_sample
from .version_1 import version_1_floors
from .views import Reading, views_of

_MAX_SHAPE_ROWS = 200


def measure(
    value: object,
    *,
    refs: Selectors | None = None,
    keep: Mapping[str, str] | None = None,
    error: bool | None = None,
    scrub: Selectors | None = None,
) -> Measurement:
    """Measure a value as `output_economy.check` does, without pytest, and record and enforce nothing.

    The working directory stands for the project's root. A `keep` that does not match is listed in `.missing`.
    """
    return measure_sample(to_sample(value), define(refs, keep, scrub, error), placeholders_for(Path.cwd(), Path.home()))


def measure_sample(sample: Sample, definition: Definition, placeholders: PathPlaceholders) -> Measurement:
    """Measure a sample as `definition` says, after `placeholders` have taken the place of this machine's folders."""
    # A committed file reads the same on every machine, even where it names this one's folders.
    documents = read_all(sample.parts, NO_PLACEHOLDERS if sample.kind == "files" else placeholders)
    if definition.refs or definition.keep or definition.scrub:
        from .time_limit import time_limit

        with time_limit(sum([document.size for document in documents])):
            readings = _read(sample, documents, definition)
    else:
        readings = _read(sample, documents, definition)
    return _measurement(sample, readings, definition, _as_version_1(sample, readings, definition, placeholders))


def _read(sample: Sample, documents: list[Document], definition: Definition) -> list[Reading]:
    """Search each document, and then scrub it: selectors see the text as it was."""
    scrubbed = documents
    if definition.scrub:
        from .scrub import Scrubber

        scrubbed = list(map(Scrubber(definition.scrub).scrub, documents))
    readings = []
    for document, after in zip(documents, scrubbed, strict=True):
        facts = Facts(document) if sample.has_default_floors else None
        refs = facts.refs if facts else []
        if definition.refs is not None:
            refs = selected_refs(document, definition.refs)
        selected = set()
        for name, selector in definition.keep.items():
            if next(select(selector, document), None) is not None:
                selected.add(name)
        readings.append(Reading(document, after, facts, refs, selected))
    return readings


def _measurement(
    sample: Sample, readings: list[Reading], definition: Definition, version_1: dict[str, Any]
) -> Measurement:
    documents = [each.scrubbed for each in readings]
    text = "".join([document.text for document in documents])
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
    handles = distinct_refs(refs)
    part_facts = _part_facts(sample, documents)
    if part_facts is None:
        shape = _shape(documents)
    else:
        from .parts import bytes_by_part
        from .tool_keeps import tool_keeps

        shape = bytes_by_part(part_facts)
        keeps.update(tool_keeps(readings[0].document.tree) if sample.kind == "tools" else ())
    return Measurement(
        bytes=sum([document.size for document in documents]),
        # Streams run on into each other, where blocks and files each start a line.
        lines=count_lines(text) if sample.kind == "command" else sum([each.lines for each in documents]),
        media=sample.media,
        refs=len(handles),
        hints=hints,
        keeps=tuple(sorted(keeps)),
        text=text,
        shape=shape,
        handles=handles,
        missing=tuple(missing),
        selector_only_keeps=tuple(sorted(selector_only)),
        parts=tuple([Part(each.text, each.part.is_json, each.part.label, each.part.channel) for each in documents]),
        kind=sample.kind,
        failed=sample.failed,
        definition=definition,
        views=views_of(readings) if part_facts is None else {},
        part_facts=part_facts,
        list_kind=sample.list_kind,
        lacks_structured=sample.lacks_structured,
        version_1=version_1,
    )


def _part_facts(sample: Sample, documents: list[Document]) -> dict[str, dict[str, Any]] | None:
    if sample.list_kind is None and sample.kind != "files":
        return None
    from .parts import file_parts, list_parts

    if sample.list_kind:
        return list_parts(sample.list_kind, documents[0].tree)
    return file_parts(documents, sample.file_facts)


def _as_version_1(
    sample: Sample, readings: list[Reading], definition: Definition, placeholders: PathPlaceholders
) -> dict[str, Any]:
    if sample.version_1:
        old = measure_sample(sample.version_1, definition, placeholders)
        return {**old.version_1, "bytes": old.bytes, "media": old.media, "shape": old.shape}
    return version_1_floors(readings, has_own_refs=definition.refs is not None) if sample.has_default_floors else {}


def _shape(documents: list[Document]) -> dict[str, int]:
    """Return the bytes by JSON path, or else by stream or block."""
    if len(documents) == 1 and not documents[0].part.label:
        return _rows(documents[0])
    shape: Counter[str] = Counter()
    for document in documents:
        label = document.part.label
        rows = _rows(document)
        shape.update({f"{label} {row}": size for row, size in rows.items()} or {label: document.size})
    return dict(shape)


def _rows(document: Document) -> dict[str, int]:
    if not document.columns:
        return {}
    rows = document.columns.shape
    if spacing := document.size - sum(rows.values()):
        rows = rows | {"(spacing and escapes)": spacing}
    if len(rows) > _MAX_SHAPE_ROWS:
        ranked = sorted(rows.items(), key=lambda row: (-row[1], row[0]))
        rows = dict(ranked[:_MAX_SHAPE_ROWS]) | {"(smaller paths)": sum(size for _, size in ranked[_MAX_SHAPE_ROWS:])}
    return rows
