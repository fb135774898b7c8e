"""Know an output that has not changed at all, so that it need not be measured again.

An entry's checksum covers the output and the entry's own figures. One that does not match fails nothing: the output is
then measured in full, as one with ids that vary always is.
"""

from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from typing import Any

import msgspec
from msgspec.structs import replace

from ..metrics.columns import encode
from ..metrics.definition import Definition
from ..metrics.measurement import Floors, LazyFloors, Measurement
from ..metrics.measuring import measure_sample
from ..metrics.path_placeholders import NO_PLACEHOLDERS, PathPlaceholders
from ..metrics.sample import Part, Sample
from ..secrets import has_secret
from .entry import Entry

_encode_sorted = msgspec.json.Encoder(order="sorted").encode


def with_checksum(entry: Entry, measurement: Measurement, scope: dict[str, Any] | None) -> Entry:
    """Return the entry of a measurement with its checksum, if it can have one. `scope` is as for `entry_of`."""
    # The floors also read what a scrub hides. And one checksum over many parts would stop their changes from merging.
    if measurement.definition.scrub or measurement.part_facts is not None:
        return entry
    if has_secret(measurement.text):  # A checksum would let someone test guesses at it.
        return entry
    entry = entry.copy()
    entry["checksum"] = _checksum(entry, measurement, scope)
    return entry


def recall(
    stored: Entry, sample: Sample, definition: Definition, scope: dict[str, Any] | None, placeholders: PathPlaceholders
) -> Measurement | None:
    """Return the measurement of a sample if the `stored` entry was made from exactly that output, and else None."""
    if "checksum" not in stored or sample.has_parts:
        return None
    try:
        parts = _as_text(sample, placeholders)
        text = "".join([part.content for part in parts])
        measurement = Measurement(
            bytes=len(text.encode()),
            lines=stored.get("lines", 0),
            media=sample.media,
            text=text,
            shape=dict(stored.get("shape", ())),
            parts=parts,
            kind=sample.kind,
            failed=sample.failed,
            definition=definition,
            lazy_floors=LazyFloors(partial(_floors_of, parts, definition)),
            part_facts=None,
            list_kind=None,
            lacks_structured=sample.lacks_structured,
        )
    except (TypeError, ValueError, RecursionError):
        return None  # Measuring it in full gives a better error.
    if measurement.bytes == stored["bytes"] and stored["checksum"] == _checksum(stored, measurement, scope):
        return measurement
    return None


def _as_text(sample: Sample, placeholders: PathPlaceholders) -> tuple[Part, ...]:
    parts = []
    for part in sample.parts:
        text = encode(part.content).decode() if part.is_json else part.content
        parts.append(replace(part, content=placeholders.hide(text)))
    return tuple(parts)


def _floors_of(texts: Sequence[Part], definition: Definition) -> Floors:
    """Read the floors from the text, since the test may have changed its own value by now."""
    parts = []
    for part in texts:
        parts.append(replace(part, content=msgspec.json.decode(part.content)) if part.is_json else part)
    return measure_sample(Sample(tuple(parts)), definition, NO_PLACEHOLDERS).floors


def _checksum(entry: Entry, measurement: Measurement, scope: dict[str, Any] | None) -> str:
    # Whether a surface is optional is up to the settings, so it is no part of this.
    figures = {**entry, "definition": {**entry.get("definition", {}), "optional": None}, "checksum": None}
    layout = [(part.label, part.channel, part.is_json, len(part.content)) for part in measurement.parts]
    outcome = (measurement.kind, measurement.failed, measurement.media, measurement.lacks_structured)
    digest = sha256(_encode_sorted((figures, layout, outcome, measurement.definition.stored(), scope)))
    digest.update(measurement.text.encode())
    return digest.hexdigest()[:16]
