"""One output as the agent gets it: with no scrubs or placeholders, so that its refs can be passed back."""

from collections.abc import Iterator
from typing import Any

from ..metrics.document import Document, read
from ..metrics.facts import find_refs
from ..metrics.measurement import Measurement
from ..metrics.path_placeholders import NO_PLACEHOLDERS
from ..metrics.refs import canonical_ref
from ..metrics.sample import Sample
from ..metrics.selectors import select


class StepOutput:
    """`retires` select the refs that it withdraws, and `retired` has their canonical forms."""

    def __init__(self, sample: Sample, retires: tuple[str, ...]) -> None:
        self.documents: list[Document] = [read(part, NO_PLACEHOLDERS) for part in sample.parts]
        self.retired = frozenset(map(canonical_ref, find_refs(self.documents, retires)))

    def refs(self, measurement: Measurement) -> dict[str, str]:
        """Return each ref as it was really written, by its canonical form. `measurement` is this output's."""
        selectors, refs = measurement.definition.refs, measurement.handles
        is_altered = [each.text for each in self.documents] != [part.content for part in measurement.parts]
        if is_altered and (refs or selectors):
            refs = find_refs(self.documents, selectors)
        return dict(zip(map(canonical_ref, refs), refs, strict=True))

    def select(self, selector: str) -> Iterator[Any]:
        for document in self.documents:
            yield from select(selector, document)
