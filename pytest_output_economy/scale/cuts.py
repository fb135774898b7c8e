"""The number of items at which each host would cut an output."""

from collections.abc import Sequence
from typing import NamedTuple

from ..hosts.cuts import sizer
from ..hosts.limits import channel_of, hosts_for, unscrubbed
from ..hosts.table import HOSTS
from ..hosts.views import shown_texts
from ..metrics.tokens import tokenizer_for
from ..recorder import Recorder
from ..wording import count
from .growth import SizePoint, is_bounded

_TITLES = {"claude-code": "Claude Code", "codex": "Codex", "gemini-cli": "Gemini CLI"}


class HostCut(NamedTuple):
    host: str
    #: None where the output levels off below the limit.
    items: int | None
    #: The output's size at the limit. A host may count another unit, and may show only a part of the output.
    bytes: int


def host_cuts(recorder: Recorder, name: str, points: Sequence[SizePoint]) -> list[HostCut]:
    """Return the limit that the surface `name` meets first in each of the project's hosts, or else in every host."""
    settings = recorder.settings
    tokenizer = tokenizer_for(settings)
    as_sent = [unscrubbed(point.sample, point.measurement, recorder.placeholders) for point in points]
    cuts = []
    for host in hosts_for(settings) or hosts_for(settings, list(HOSTS)):
        limits = []
        for limit in host.limits.get(channel_of(host, name, as_sent[-1], None), ()):
            size = sizer(limit.unit, tokenizer)
            if size is None:
                continue  # Tokens are never estimated.
            figures = []
            for measurement in as_sent:
                figures.append(max([size(text) for _, text in shown_texts(host.host, measurement)], default=0))
            if figures[-1]:
                items = _items_at(limit.most, points, figures)
                title = _TITLES.get(host.name, host.name)
                limits.append(HostCut(title, items, limit.most * points[-1].bytes // figures[-1]))
        if limits:
            cuts.append(min(limits, key=lambda cut: cut.bytes))
    return cuts


def cuts_sentence(cuts: Sequence[HostCut]) -> str:
    """Return, for example, `Claude Code cuts it at about 380 items, Codex at about 360. `"""
    reached = [cut for cut in cuts if cut.items is not None]
    if not reached:
        return ""
    first, *others = reached
    phrases = [f"{first.host} cuts it at about {count(first.items or 0, 'item')}"]
    phrases += [f"{cut.host} at about {cut.items:,}" for cut in others]
    return ", ".join(phrases) + ". "


def _items_at(most: int, points: Sequence[SizePoint], figures: Sequence[int]) -> int | None:
    """Return, to two digits, where the line through the points' `figures` passes `most`. None if it never does."""
    if figures[0] > most:
        return points[0].items
    if max(figures) <= most and (is_bounded(points) or figures[-1] <= figures[-2]):
        return None
    # Find the first point past the limit. If there is none, extend the line through the last two.
    end = 1
    while figures[end] <= most and end < len(figures) - 1:
        end += 1
    per_item = (figures[end] - figures[end - 1]) / (points[end].items - points[end - 1].items)
    items = points[end - 1].items + (most - figures[end - 1]) / per_item
    return round(float(f"{items:.2g}"))
