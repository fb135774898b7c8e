"""The figures of one output."""

from collections.abc import Mapping

from msgspec import Struct

from .definition import Definition
from .sample import Kind, Part
from .table import OUTPUT_METRICS


class Measurement(Struct, frozen=True):
    """What `check` and `measure` return."""

    bytes: int
    lines: int
    media: int
    refs: int
    hints: int
    #: The names of the facts that are present, sorted.
    keeps: tuple[str, ...]
    #: The measured text: normalised and scrubbed.
    text: str
    #: Bytes by JSON path, tool, stream or file.
    shape: Mapping[str, int]
    #: The refs themselves, as the output first wrote each.
    handles: tuple[str, ...]
    #: The keys of `keep` that did not match.
    missing: tuple[str, ...]
    #: The keeps that bear a recovery field's name while only a `keep` selector found them.
    stand_ins: tuple[str, ...]
    #: `text` piece by piece; the content of each is text.
    parts: tuple[Part, ...]
    kind: Kind
    #: Whether the output is an error, or None where the value cannot tell.
    failed: bool | None
    definition: Definition
    #: Exact, or None where no tokenizer is set.
    tokens: int | None = None
    #: The name of the tokenizer that counted them.
    tokenizer: str | None = None

    @property
    def shown_text(self) -> str:
        """The text as a model reads it: a command's streams run on into each other, and blocks each start a line."""
        return self.text if self.kind == "command" else "\n".join(part.content for part in self.parts)

    def __repr__(self) -> str:
        figures = (f"{name}={getattr(self, name)!r}" for name in (*OUTPUT_METRICS, "keeps"))
        return f"Measurement({', '.join(figures)})"
