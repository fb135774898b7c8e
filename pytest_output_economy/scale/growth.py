"""An output's size against its number of items."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..metrics.measurement import Measurement
from ..metrics.sample import Sample
from ..wording import count


@dataclass(frozen=True)
class SizePoint:
    """The output for one number of items."""

    items: int
    sample: Sample
    measurement: Measurement

    @property
    def bytes(self) -> int:
        """The text and the media together: one more image for each item is growth too."""
        return self.measurement.bytes + self.measurement.media


def is_bounded(points: Sequence[SizePoint]) -> bool:
    """Whether the last step, which has ten times the items, adds under a quarter."""
    before, largest = points[-2:]
    return largest.bytes <= before.bytes or 4 * (largest.bytes - before.bytes) < before.bytes


def bytes_per_item(points: Sequence[SizePoint]) -> str:
    """Return what each item adds in the last step, as in `131 bytes`."""
    before, largest = points[-2:]
    added = (largest.bytes - before.bytes) / (largest.items - before.items)
    return count(round(added), "byte") if added >= 1 else f"{added:.2g} bytes"
