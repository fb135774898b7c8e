"""Compare several runs of one output, to find what varies and the scrubs that hide it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from ..capture.volatile import Difference, find_differences
from ..gate.entry import entry_of
from ..gate.staleness import settled
from ..metrics.definition import define
from ..metrics.measurement import Measurement
from ..metrics.measuring import measure_sample
from ..metrics.path_placeholders import PathPlaceholders
from ..metrics.sample import Sample
from ..metrics.values import to_sample
from ..secrets import mask, mask_json

#: The PYTHONHASHSEED of each run. The gate always sets 0, which hides an order that varies between users' processes.
SEEDS = ("0", "0", "1")


@dataclass(frozen=True)
class Trial:
    """What the runs of one surface showed."""

    #: The first run, with every scrub applied.
    measurement: Measurement
    #: What differs between the runs. Those that no scrub hides have none.
    differences: list[Difference]
    #: Whether the gate would take its own runs for the same.
    is_steady: bool
    #: Whether the gate would take them for the same, but for the order of a list.
    only_order_varies: bool
    #: Whether a difference that no scrub hides came only with another hash seed.
    seed_matters: bool

    @property
    def scrubs(self) -> list[str]:
        return list(self.measurement.definition.scrub)


def compare_runs(values: Sequence[object], placeholders: PathPlaceholders, scrubs: Sequence[str] = ()) -> Trial:
    """Compare the `values` of an output, one for each of the `SEEDS`. `scrubs` are those known to be wanted."""
    samples = [to_sample(value) for value in values]
    # A scrub quotes the words beside a value, and a difference is printed, so both come from masked text.
    first, again, reseeded = [_masked(sample, placeholders) for sample in samples]

    differences = _differences([first, again], scrubs, placeholders)
    scrubs = [*scrubs, *_scrubs_of(differences)]
    seed_matters = False
    if all(each.scrub for each in differences):
        later = _differences([first, reseeded], scrubs, placeholders)
        seed_matters = not all(each.scrub for each in later)
        scrubs += _scrubs_of(later)
        differences += later

    one, other = [measure_sample(sample, define(scrub=scrubs), placeholders) for sample in samples[:2]]
    is_steady = _are_alike(one, other, ordered=True)
    return Trial(one, differences, is_steady, not is_steady and _are_alike(one, other, ordered=False), seed_matters)


def _masked(sample: Sample, placeholders: PathPlaceholders) -> Sample:
    parts = []
    for part in measure_sample(sample, define(), placeholders).parts:
        content = json.loads(mask_json(part.content)) if part.is_json else mask(part.content)
        parts.append(replace(part, content=content))
    return Sample(tuple(parts))


def _differences(pair: list[Sample], known: Sequence[str], placeholders: PathPlaceholders) -> list[Difference]:
    def scrubbed(scrubs: Sequence[str]) -> list[str]:
        definition = define(scrub=[*known, *scrubs])
        return [measure_sample(sample, definition, placeholders).text for sample in pair]

    return find_differences(scrubbed)


def _scrubs_of(differences: list[Difference]) -> list[str]:
    return [each.scrub for each in differences if each.scrub]


def _are_alike(one: Measurement, other: Measurement, *, ordered: bool) -> bool:
    stored = entry_of(one, ordered=ordered)
    return settled(stored, entry_of(other, ordered=ordered)) == stored
