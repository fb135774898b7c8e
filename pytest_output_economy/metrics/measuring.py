"""Measure a sample."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from .definition import Definition, Selectors, define
from .document import RECOVERY_KEYS, Document, read_all
from .facts import find_advice, find_refs
from .measurement import Measurement
from .path_placeholders import NO_PLACEHOLDERS, PathPlaceholders, placeholders_for
from .sample import Kind, Part, Sample
from .scrub import Scrubber
from .selectors import select
from .time_limit import time_limit
from .tools import tool_keeps, tool_shape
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
    # A committed file reads the same on every machine, even where it names this one's folders.
    documents = read_all(sample.parts, NO_PLACEHOLDERS if sample.kind == "files" else placeholders)
    if not (definition.refs or definition.keep or definition.scrub):
        return _measure_documents(sample, documents, definition)
    with time_limit(sum([document.size for document in documents])):
        return _measure_documents(sample, documents, definition)


def _measure_documents(sample: Sample, documents: list[Document], definition: Definition) -> Measurement:
    defaults = sample.kind not in ("tools", "files")
    handles = find_refs(documents, definition.refs) if defaults or definition.refs else ()

    hints = 0
    keeps = tool_keeps(documents[0].tree) if sample.kind == "tools" else set()
    for document in documents if defaults else ():
        count, names = find_advice(document)
        hints += count
        keeps.update(_keep_name(document, name) for name in names)

    missing, stand_ins = [], set()
    for name, selector in definition.keep.items():
        found = {_keep_name(each, name) for each in documents if next(select(selector, each), None) is not None}
        if not found:
            missing.append(name)
        if name in RECOVERY_KEYS or (sample.kind == "tools" and "(" in name):
            stand_ins |= found - keeps
        keeps |= found

    if definition.scrub:
        scrubber = Scrubber(definition.scrub)
        documents = [scrubber.scrub(document) for document in documents]
    text = "".join([document.text for document in documents])
    return Measurement(
        bytes=sum([document.size for document in documents]),
        # Streams run on into each other, where blocks and files each start a line.
        lines=count_lines(text) if sample.kind == "command" else sum([count_lines(each.text) for each in documents]),
        media=sample.media,
        refs=len(handles),
        hints=hints,
        keeps=tuple(sorted(keeps)),
        text=text,
        shape=_shape(sample.kind, documents),
        handles=handles,
        missing=tuple(missing),
        stand_ins=tuple(sorted(stand_ins)),
        parts=tuple([Part(each.text, each.part.is_json, each.part.label, each.part.channel) for each in documents]),
        kind=sample.kind,
        failed=sample.failed,
        definition=definition,
    )


def count_lines(text: str) -> int:
    """Count as an editor does: only LF ends a line, and a final LF starts no new one."""
    return text.count("\n") + (text[-1:] not in ("", "\n"))


def _keep_name(document: Document, name: str) -> str:
    return f"{document.part.channel}:{name}" if document.part.channel else name


def _shape(kind: Kind, documents: list[Document]) -> dict[str, int]:
    if kind == "tools":
        return tool_shape(documents[0].tree)
    if len(documents) == 1 and not documents[0].part.label:
        return _rows(documents[0])
    shape: Counter[str] = Counter()
    for document in documents:
        label = document.part.label
        rows = {} if kind == "files" else _rows(document)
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
