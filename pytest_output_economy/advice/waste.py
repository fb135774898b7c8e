"""Bytes that tell the agent nothing. Each saving is found by making the fix and measuring again."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import msgspec

from ..errors import MeasureError
from ..gate.changes import compare
from ..gate.entry import entry_of
from ..gate.losses import losses_between
from ..metrics.definition import Definition
from ..metrics.measurement import Measurement
from ..metrics.measuring import measure_sample
from ..metrics.path_placeholders import NO_PLACEHOLDERS
from ..metrics.sample import Sample
from ..metrics.tokens import Tokenizer
from .fixes import COMPACTING, LOSSLESS, WasteFix
from .pieces import Piece, join_pieces, split_sample


@dataclass(frozen=True, slots=True)
class Waste:
    """`fix` is an imperative phrase. `bytes` and `tokens` are what it saves; `tokens` is None with no tokenizer."""

    kind: str
    fix: str
    bytes: int
    tokens: int | None = None


class Version(NamedTuple):
    """An output after some fixes. `cost` is its tokens, or its bytes where there is no tokenizer."""

    pieces: list[Piece]
    bytes: int
    cost: int


class Cutter:
    """Tries fixes on one output.

    The content of each of the sample's parts is text. No fix may break a selector of `definition`.
    """

    def __init__(self, sample: Sample, definition: Definition, tokenizer: Tokenizer | None) -> None:
        self._sample = sample
        self._definition = replace(definition, scrub=())  # Scrubbing is done, or else not wanted.
        self._tokenizer = tokenizer
        self.original = self._version(split_sample(sample))

    @classmethod
    def of(cls, measurement: Measurement, tokenizer: Tokenizer | None = None) -> "Cutter":
        """Return the cutter of a measured output."""
        sample = Sample(
            measurement.parts, measurement.kind, measurement.failed, measurement.media, measurement.list_kind
        )
        return cls(sample, measurement.definition, tokenizer)

    def attempt(self, fix: WasteFix, version: Version) -> Version:
        """Return `version` with one more fix, or `version` itself unless that lowers both its bytes and its cost."""
        try:
            pieces = fix.rewrite(version.pieces, self._cost)
        except RecursionError:
            return version
        if pieces == version.pieces:
            return version
        fixed = self._version(pieces)
        if fixed.bytes < version.bytes and fixed.cost < version.cost:
            return fixed
        return version

    def cut(self, fixes: Iterable[WasteFix], start: Version | None = None) -> Version:
        """Return the output, or its version `start`, with each fix made that saves something and loses nothing."""
        fixes = list(fixes)
        start = start or self.original
        version = start
        for fix in fixes:
            version = self.attempt(fix, version)
        if version is start or self.passes_gate(version):
            return version
        # Losses are rare and slow to look for, so only now is each fix checked by itself.
        version = start
        for fix in fixes:
            fixed = self.attempt(fix, version)
            if fixed is not version and self.passes_gate(fixed):
                version = fixed
        return version

    def passes_gate(self, version: Version) -> bool:
        """Whether the gate would take this version in place of the output, with no waiver."""
        try:
            before = self._measured_original
            after = self._measure(version)
        except (MeasureError, msgspec.DecodeError):
            # A string's JSON, once nested, may be too deep or hold too large a number.
            return False
        rises = list(compare(entry_of(before), entry_of(after), ceilings_only=True))
        return not rises and not losses_between(before, after)

    def start_for(self, fix: WasteFix) -> Version:
        """Return the version from which a fix's own saving is counted."""
        return self._compact if fix.rewrites_json else self.original

    def saving(self, kind: str, phrase: str, before: Version, after: Version) -> Waste:
        """Return the difference between two versions, under this kind and phrase."""
        tokens = before.cost - after.cost if self._tokenizer else None
        return Waste(kind, phrase, before.bytes - after.bytes, tokens)

    @cached_property
    def _compact(self) -> Version:
        version = self.original
        for fix in COMPACTING:
            version = self.attempt(fix, version)
        return version

    @cached_property
    def _measured_original(self) -> Measurement:
        return self._measure(self.original)

    def _measure(self, version: Version) -> Measurement:
        parts = []
        for number, text in join_pieces(version.pieces).items():
            part = self._sample.parts[number]
            content = msgspec.json.decode(text) if part.is_json else text
            parts.append(msgspec.structs.replace(part, content=content))
        sample = msgspec.structs.replace(self._sample, parts=tuple(parts))
        return measure_sample(sample, self._definition, NO_PLACEHOLDERS)

    def _version(self, pieces: list[Piece]) -> Version:
        text = "".join([piece.text for piece in pieces])
        return Version(pieces, len(text.encode()), self._cost(text))

    def _cost(self, text: str) -> int:
        return self._tokenizer.count(text) if self._tokenizer else len(text.encode())


def find_waste(cutter: Cutter, most: int | None = None) -> list[Waste]:
    """Return each kind of waste that an output has, or the `most` largest, with what its fix saves by itself."""
    attempts = []
    for fix in LOSSLESS:
        before = cutter.start_for(fix)
        after = cutter.attempt(fix, before)
        if after is not before:
            attempts.append((fix, before, after))
    attempts.sort(key=lambda attempt: attempt[1].cost - attempt[2].cost, reverse=True)  # The largest saving first.
    found: list[Waste] = []
    for fix, before, after in attempts:
        if len(found) != most and cutter.passes_gate(after):
            found.append(cutter.saving(fix.kind, fix.phrase, before, after))
    return found


def top_hint(measurement: Measurement) -> str | None:
    """Return the fix that saves the most bytes as one sentence, or None if none saves 2%. It counts no tokens."""
    for waste in find_waste(Cutter.of(measurement), most=1):
        if 50 * waste.bytes >= measurement.bytes:
            return f"{waste.fix} to save {waste.bytes:,} of {measurement.bytes:,} bytes."
    return None
