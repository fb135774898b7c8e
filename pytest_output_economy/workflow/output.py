"""One output as the agent gets it: with no scrubs or placeholders, so that its refs can be passed back."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ..metrics.document import Document, read
from ..metrics.facts import canonical_ref, find_refs
from ..metrics.places import NOWHERE
from ..metrics.sample import Sample
from ..metrics.selectors import select


class Output:
    """`refs` are the selectors of its refs, or None for the defaults. `retires` select the refs that it withdraws."""

    def __init__(self, sample: Sample, refs: tuple[str, ...] | None, retires: tuple[str, ...]) -> None:
        self.documents: list[Document] = [read(part, NOWHERE) for part in sample.parts]
        self._has_refs = refs is not None or sample.kind not in ("tools", "files")
        self._refs = refs
        self._retires = retires

    @cached_property
    def refs(self) -> dict[str, str]:
        """Each ref as it was written, by its canonical form."""
        return {canonical_ref(ref): ref for ref in find_refs(self.documents, self._refs)} if self._has_refs else {}

    @cached_property
    def retired(self) -> frozenset[str]:
        """The canonical form of each ref that it withdraws."""
        return frozenset(map(canonical_ref, find_refs(self.documents, self._retires)))

    def select(self, selector: str) -> Iterator[Any]:
        for document in self.documents:
            yield from select(selector, document)
