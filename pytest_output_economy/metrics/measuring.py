"""Measure a sample."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .definition import Definition, Selectors, define
from .document import Document, count_lines, read_all
from .measurement import Floors, LazyFloors, Measurement
from .path_placeholders import NO_PLACEHOLDERS, PathPlaceholders, placeholders_for
from .sample import Part, Sample
from .values import to_sample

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

        with time_limit(_size_of(documents)):
            scrubbed, floors = _search(sample, documents, definition, placeholders)
    else:
        scrubbed, floors = _search(sample, documents, definition, placeholders)
    text = "".join([document.text for document in scrubbed])
    part_facts = None
    if sample.has_parts:
        from .parts import bytes_by_part, parts_of

        part_facts = parts_of(sample, scrubbed)
        shape = bytes_by_part(part_facts)
    else:
        shape = _shape(scrubbed)
    return Measurement(
        bytes=_size_of(scrubbed),
        # Streams run on into each other, where blocks and files each start a line.
        lines=count_lines(text) if sample.kind == "command" else sum([each.lines for each in scrubbed]),
        media=sample.media,
        text=text,
        shape=shape,
        parts=tuple([Part(each.text, each.part.is_json, each.part.label, each.part.channel) for each in scrubbed]),
        kind=sample.kind,
        failed=sample.failed,
        definition=definition,
        lazy_floors=LazyFloors(floors),
        part_facts=part_facts,
        list_kind=sample.list_kind,
        lacks_structured=sample.lacks_structured,
    )


def _search(
    sample: Sample, documents: list[Document], definition: Definition, placeholders: PathPlaceholders
) -> tuple[list[Document], Floors]:
    """Run the scrubs and the selectors, and return the scrubbed documents with the floors."""
    from .floors import read_floors  # A run in which nothing has changed does without it.

    scrubbed = documents
    if definition.scrub:
        from .scrub import Scrubber

        scrubbed = list(map(Scrubber(definition.scrub).scrub, documents))
    version_1: dict[str, Any] | None = None
    if sample.version_1:
        old = measure_sample(sample.version_1, definition, placeholders)
        version_1 = {**old.floors.version_1, "bytes": old.bytes, "media": old.media, "shape": old.shape}
    return scrubbed, read_floors(sample, documents, scrubbed, definition, version_1)


def _size_of(documents: list[Document]) -> int:
    return sum([document.size for document in documents])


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
