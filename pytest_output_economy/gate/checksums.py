"""Know an output that has not changed at all, so that its floors need not be read again.

An entry's checksum covers the output and the entry's own figures. One that does not match fails nothing: the output is
then measured in full, as one with ids that vary always is.
"""

from hashlib import blake2b
from typing import Any

import msgspec

from ..metrics.measurement import Measurement
from ..secrets import has_secret
from .entry import Entry

_encode = msgspec.json.Encoder(order="sorted").encode


def with_checksum(entry: Entry, measurement: Measurement, scope: dict[str, Any] | None) -> Entry:
    """Return the entry of a measurement with its checksum, if it can have one. `scope` is as for `entry_of`."""
    # A checksum would let someone test guesses at a secret.
    if not _can_have_one(measurement) or has_secret(measurement.text):
        return entry
    entry = entry.copy()
    entry["checksum"] = _checksum(entry, measurement, scope)
    return entry


def is_measured_from(stored: Entry, measurement: Measurement, scope: dict[str, Any] | None) -> bool:
    """Whether the `stored` entry was made from exactly this output, and is as it was made."""
    if "checksum" not in stored or stored["bytes"] != measurement.bytes or not _can_have_one(measurement):
        return False
    return stored["checksum"] == _checksum(stored, measurement, scope)


def _can_have_one(measurement: Measurement) -> bool:
    """The floors also read what a scrub hides. And one checksum over many parts would stop their changes merging."""
    return not measurement.definition.scrub and measurement.part_facts is None


def _checksum(entry: Entry, measurement: Measurement, scope: dict[str, Any] | None) -> str:
    # Whether a surface is optional is up to the settings, so it is no part of this.
    definition = {**entry.get("definition", {}), "optional": None}
    figures = {**entry, "definition": definition, "checksum": None}
    output = (measurement.parts, measurement.kind, measurement.failed, measurement.media, measurement.lacks_structured)
    content = _encode((figures, output, measurement.definition.stored(), scope))
    return blake2b(content, digest_size=8).hexdigest()
