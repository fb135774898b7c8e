"""The floors: what a surface said at the base, and says no more."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..metrics.document import RECOVERY_KEYS
from ..metrics.forms.names import plain_name
from ..metrics.loss import Loss
from ..metrics.measurement import Measurement, View
from ..metrics.table import FLOORS, METRICS
from ..metrics.words import FEWEST_WORDS, is_halved
from .entry import Entry, entry_of, figure

_VIEWS = ("text", "structured")


class Fall(NamedTuple):
    """A figure that fell too far. `view` names the one view of an MCP result that it fell in, if it is not both."""

    metric: str
    before: int
    after: int
    view: str = ""


def losses_between(before: Measurement, after: Measurement) -> list[Loss]:
    """Return all that the gate would call a loss, if the output `before` became `after`."""
    base, head = entry_of(before), entry_of(after)
    fallen = [Loss(fall.metric, _fall_message(fall), view=fall.view) for fall in falls(base, head)]
    return fallen + named_losses(base, head)


def falls(base: Entry, head: Entry) -> list[Fall]:
    """Return the floors that fell. Both entries must be of one version, here and in `named_losses`."""
    found = []
    if head["bytes"] == 0 < base["bytes"]:
        found.append(Fall("bytes", base["bytes"], 0))
    # Version 1 held media only where there was nothing else.
    holds_media = "version" in base or base["bytes"] == head["bytes"] == 0
    if holds_media and figure(head, "media") == 0 < figure(base, "media"):
        found.append(Fall("media", figure(base, "media"), 0))
    for metric in (*FLOORS, "words"):
        moves = {view: (_figure_in(base, view, metric), _figure_in(head, view, metric)) for view in _VIEWS}
        if moves["text"] == moves["structured"]:
            moves = {"": moves["text"]}
        found += [Fall(metric, *move, view) for view, move in moves.items() if has_fallen(metric, *move)]
    if head.get("parts"):  # Parts have their own counts of words.
        return [fall for fall in found if fall.metric != "words"]
    return found


def has_fallen(metric: str, before: int, after: int) -> bool:
    """Whether a floor's figure has fallen further than it may."""
    if METRICS[metric].role == "rough floor":
        return before >= FEWEST_WORDS and is_halved(before, after)
    return after < before


def named_losses(base: Entry, head: Entry) -> list[Loss]:
    """Return each thing with a name that has gone, the gravest first."""
    if "version" not in base:
        return _version_1_losses(base, head)
    losses = [*_success_losses(base, head), *_keep_losses(base, head), *_workflow_losses(base, head)]
    losses += _field_losses(base, head)
    offered = set(view_of(head, "text").get("help", ()))
    for name in view_of(base, "text").get("help", ()):
        if name not in offered:
            noun = "flag" if name.startswith("-") else "subcommand"
            losses.append(Loss(f"{noun} {name}", name, noun=noun))
    if "parts" in base:
        from .part_losses import part_losses

        losses += part_losses(base["parts"], head.get("parts", {}))
    return losses


def is_within(key: str, broader: str) -> bool:
    """Whether a loss is part of the loss of a whole tool or parameter, as `search(query)` is of `search()`."""
    if broader.endswith("()"):
        return key.startswith(broader[:-1]) and key != broader
    return broader.endswith(")") and key.startswith((f"{broader} ", f"{broader[:-1]}."))


def view_of(entry: Entry, view: str) -> View:
    """Return the floors of one view. An output with no `structuredContent` shows its text to every host."""
    if "views" not in entry:
        return entry
    return entry["views"].get(view, entry["views"]["text"])


def _figure_in(entry: Entry, view: str, metric: str) -> int:
    floors = view_of(entry, view)
    return figure(floors if metric in floors else entry, metric)


def _fall_message(fall: Fall) -> str:
    return f"its {METRICS[fall.metric].unit} fell from {fall.before:,} to {fall.after:,}"


def _one_view(views: list[str]) -> str:
    return views[0] if len(views) == 1 else ""


def _success_losses(base: Entry, head: Entry) -> Iterator[Loss]:
    if head.get("definition", {}).get("error"):
        return
    spoilt = [
        v for v in _VIEWS if view_of(head, v).get("reads_as_error") and not view_of(base, v).get("reads_as_error")
    ]
    if spoilt:
        yield Loss("success", "it now reads as an error", view=_one_view(spoilt))
    if head.get("lacks_structured") and not base.get("lacks_structured"):
        yield Loss("structuredContent", "the tool declares an outputSchema, but returns no structuredContent")


def _keep_losses(base: Entry, head: Entry) -> Iterator[Loss]:
    """A keep of an MCP result is named with its channel, as in `text:cursor`."""
    held = set(base.get("keeps", ()))
    keys = set()
    for view in _VIEWS:
        labels = set(map(plain_name, view_of(head, view).get("labels", ())))
        for name in _keeps_in(base, view) - _keeps_in(head, view):
            if name in RECOVERY_KEYS and name not in ("hint", "warning") and plain_name(name) in labels:
                continue  # Its line is still there, though no longer at the end.
            if name in held:
                keys.add(name)
            elif f"{view}:{name}" in held or name in _keeps_in(head, "text"):
                keys.add(f"{view}:{name}")
            else:
                keys.add(f"text:{name}" if f"text:{name}" in held else f"structured:{name}")
    for key in sorted(keys):
        yield Loss(key, key, noun="keep")


def _keeps_in(entry: Entry, view: str) -> set[str]:
    return {keep.removeprefix("text:") for keep in view_of(entry, view).get("keeps", ())}


def _field_losses(base: Entry, head: Entry) -> Iterator[Loss]:
    if head.get("parts"):
        return  # The same JSON is now known to be a list, whose parts are held from here on.
    lost: dict[str, tuple[str, list[str]]] = {}
    for view in _VIEWS:
        now = view_of(head, view)
        present = set(map(plain_name, (*now.get("fields", ()), *now.get("labels", ()))))
        for name in view_of(base, view).get("fields", ()):
            if plain_name(name) not in present:
                lost.setdefault(plain_name(name), (name, []))[1].append(view)
    for name, views in lost.values():
        yield Loss(f"field {name}", name, noun="field", view=_one_view(views))


def _workflow_losses(base: Entry, head: Entry) -> Iterator[Loss]:
    """A step that has gone is a surface that was removed, so only the steps that stay are looked at."""
    steps = set(head.get("steps", ()))
    for step, sources in base.get("uses", {}).items():
        still_used = head.get("uses", {}).get(step, [])
        for source in sources:
            if step in steps and source not in still_used and (source in steps or not still_used):
                yield Loss(f"{step} uses {source}", f"the step {step} no longer uses a ref from {source}")


def _version_1_losses(base: Mapping[str, Any], head: Mapping[str, Any]) -> list[Loss]:
    """A waiver lists every keep, but a message need not list the parameters of a tool that has gone."""
    lost = set(base.get("keeps", ())).difference(head.get("keeps", ()))
    losses = []
    for keep in sorted(lost):
        tool = keep.partition("(")[0] + "()"
        is_implied = tool in lost and is_within(keep, tool)
        losses.append(Loss(keep, "" if is_implied else keep, noun="keep"))
    return losses
