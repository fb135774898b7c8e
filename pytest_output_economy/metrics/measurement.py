"""The figures of one output."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .definition import Definition
from .sample import Kind, Part


@dataclass(frozen=True, slots=True)
class Measurement:
    """What `check` and `measure` return."""

    bytes: int
    lines: int
    media: int
    refs: int
    hints: int
    #: The names of the facts that are present, sorted.
    keeps: tuple[str, ...]
    #: The measured text: normalised and scrubbed.
    text: str = field(repr=False)
    #: Bytes by JSON path, tool, stream or file.
    shape: Mapping[str, int] = field(repr=False)
    #: The refs themselves, as the output first wrote each.
    handles: tuple[str, ...] = field(repr=False)
    #: The keys of `keep` that did not match.
    missing: tuple[str, ...] = field(repr=False)
    #: The keeps that bear a recovery field's name while only a `keep` selector found them.
    stand_ins: tuple[str, ...] = field(repr=False)
    #: `text` piece by piece; the content of each is text.
    parts: tuple[Part, ...] = field(repr=False)
    kind: Kind = field(repr=False)
    #: Whether the output is an error, or None where the value cannot tell.
    failed: bool | None = field(repr=False)
    definition: Definition = field(repr=False)
    #: Exact, or None where no tokenizer is set.
    tokens: int | None = None
    #: The name of the tokenizer that counted them.
    tokenizer: str | None = None
