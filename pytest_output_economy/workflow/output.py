"""One output as the agent gets it: with no scrubs or placeholders, so that its refs can be passed back."""

import re
from collections.abc import Iterator
from typing import Any

from ..metrics.columns import encode
from ..metrics.document import Document, read
from ..metrics.facts import find_refs
from ..metrics.measurement import Measurement
from ..metrics.path_placeholders import NO_PLACEHOLDERS, PathPlaceholders
from ..metrics.refs import canonical_ref
from ..metrics.sample import Sample
from ..metrics.selectors import select
from ..secrets import mask
from ..wording import around

# How far before a value a label such as `api_key:` may start.
_LABEL_REACH = 60


class StepOutput:
    """`retires` select the refs that it withdraws, and `retired` has their canonical forms."""

    def __init__(self, sample: Sample, retires: tuple[str, ...]) -> None:
        self.documents: list[Document] = [read(part, NO_PLACEHOLDERS) for part in sample.parts]
        self.retired = frozenset(map(canonical_ref, find_refs(self.documents, retires)))

    def refs(self, measurement: Measurement) -> dict[str, str]:
        """Return each ref as it was really written, by its canonical form. `measurement` is this output's."""
        selectors = measurement.definition.refs
        refs = measurement.handles
        real_texts = [document.text for document in self.documents]
        is_altered = real_texts != [part.content for part in measurement.parts]
        if is_altered and (refs or selectors):
            refs = find_refs(self.documents, selectors)
        return dict(zip(map(canonical_ref, refs), refs, strict=True))

    def is_private(self, ref: str, measurement: Measurement, placeholders: PathPlaceholders) -> bool:
        """Whether the output has `ref` where it reads as a secret, or where a scrub took it out of `measurement`."""
        written = encode(ref).decode()[1:-1]  # As JSON has it.
        for document in self.documents:
            for spelling in {ref, written}:
                at = document.text.find(spelling)
                if at < 0:
                    continue
                if measurement.definition.scrub and placeholders.hide(spelling) not in measurement.text:
                    return True
                if spelling not in mask(around(document.text, at, _LABEL_REACH, len(spelling) + 1)):
                    return True
        return False

    def has(self, text: str) -> bool:
        return any(text in document.text for document in self.documents)

    def words(self) -> Iterator[str]:
        for document in self.documents:
            yield from re.findall(r"[\w-]+", document.text)

    def first(self, selector: str) -> Any:
        """Return the first value that the selector finds, or None."""
        return next(self.select(selector), None)

    def select(self, selector: str) -> Iterator[Any]:
        for document in self.documents:
            yield from select(selector, document)
