"""The figures of one output."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from .definition import Definition
from .sample import Kind, Part
from .server_values import ListKind
from .table import figures_of
from .views import View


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
    selector_only_keeps: tuple[str, ...]
    #: `text` piece by piece; the content of each is text.
    parts: tuple[Part, ...]
    kind: Kind
    #: Whether the output is an error, or None where the value cannot tell.
    failed: bool | None
    definition: Definition
    #: The floors that hold meaning, by view: `text`, and `structured` for an MCP result that has that content.
    views: Mapping[str, View]
    #: In their place, for a list or a context: what the baseline holds of each tool or file.
    part_facts: dict[str, dict[str, Any]] | None
    list_kind: ListKind | None
    #: Whether a tool that declares an `outputSchema` sent no `structuredContent`.
    lacks_structured: bool
    #: Some of the same figures, as version 1 of the baseline counted them.
    version_1: Mapping[str, Any]
    #: Exact, or None where no tokenizer is set.
    tokens: int | None = None
    #: The name of the tokenizer that counted them.
    tokenizer: str | None = None

    @property
    def shown_text(self) -> str:
        """The text as a model reads it: a command's streams run on into each other, and blocks each start a line."""
        return self.text if self.kind == "command" else "\n".join(part.content for part in self.parts)

    def __repr__(self) -> str:
        figures = "".join(f"{name}={figure}, " for name, figure in figures_of(self).items())
        return f"Measurement({figures}keeps={self.keeps!r})"
