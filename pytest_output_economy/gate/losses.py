"""Find what a surface has lost since the base: the figures that fell, and the named things that went."""

from collections.abc import Iterator
from typing import NamedTuple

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
    """Return the floors that fell from `base` to `head`, which must be of the same version."""
    found = []
    if head["bytes"] == 0 and base["bytes"] > 0:
        found.append(Fall("bytes", base["bytes"], 0))
    # Version 1 held media only where there was nothing else.
    holds_media = "version" in base or base["bytes"] == head["bytes"] == 0
    if holds_media and figure(head, "media") == 0 and figure(base, "media") > 0:
        found.append(Fall("media", figure(base, "media"), 0))
    for metric in (*FLOORS, "words"):
        if metric == "words" and head.get("parts"):
            continue  # Parts have their own counts of words.
        moves = {}
        for view in _VIEWS:
            moves[view] = (_figure_in(base, view, metric), _figure_in(head, view, metric))
        if moves["text"] == moves["structured"]:
            moves = {"": moves["text"]}
        for view, (before, after) in moves.items():
            if has_fallen(metric, before, after):
                found.append(Fall(metric, before, after, view))
    return found


def has_fallen(metric: str, before: int, after: int) -> bool:
    """Whether a floor's figure has fallen further than it may."""
    if METRICS[metric].role == "rough floor":
        return before >= FEWEST_WORDS and is_halved(before, after)
    return after < before


def named_losses(base: Entry, head: Entry) -> list[Loss]:
    """Return each named thing that `base` has and `head` lacks, the gravest first. Both must be of one version."""
    if "version" not in base:
        return _version_1_losses(base, head)
    losses = [
        *_success_losses(base, head),
        *_keep_losses(base, head),
        *_workflow_losses(base, head),
        *_field_losses(base, head),
        *_help_losses(base, head),
    ]
    if "parts" in base:
        from .part_losses import part_losses

        losses += part_losses(base["parts"], head.get("parts", {}))
    return losses


def keeps_gone(base: Entry, head: Entry) -> set[str]:
    """Return the keeps that `base` has and `head` lacks."""
    return set(base.get("keeps", ())).difference(head.get("keeps", ()))


def is_within(key: str, broader: str) -> bool:
    """Whether the loss `key` is part of the `broader` loss of a tool or parameter, as `find(id)` is of `find()`."""
    if broader.endswith("()"):
        return key.startswith(broader[:-1]) and key != broader
    return broader.endswith(")") and key.startswith((f"{broader} ", f"{broader[:-1]}."))


def view_of(entry: Entry, view: str) -> View:
    """Return the floors of the `view` "text" or "structured". With no `structuredContent`, both are the text's."""
    if "views" not in entry:
        return entry
    return entry["views"].get(view, entry["views"]["text"])


def _figure_in(entry: Entry, view: str, metric: str) -> int:
    floors = view_of(entry, view)
    if metric in floors:
        return figure(floors, metric)
    return figure(entry, metric)


def _fall_message(fall: Fall) -> str:
    return f"its {METRICS[fall.metric].unit} fell from {fall.before:,} to {fall.after:,}"


def _one_view(views: list[str]) -> str:
    return views[0] if len(views) == 1 else ""


def _success_losses(base: Entry, head: Entry) -> Iterator[Loss]:
    if head.get("definition", {}).get("error"):
        return
    failing_views = []
    for view in _VIEWS:
        if view_of(head, view).get("reads_as_error") and not view_of(base, view).get("reads_as_error"):
            failing_views.append(view)
    if failing_views:
        yield Loss("success", "it now reads as an error", view=_one_view(failing_views))
    if head.get("lacks_structured") and not base.get("lacks_structured"):
        yield Loss("structuredContent", "the tool declares an outputSchema, but returns no structuredContent")


def _keep_losses(base: Entry, head: Entry) -> Iterator[Loss]:
    keys = set()
    for view in _VIEWS:
        labels = set(map(plain_name, view_of(head, view).get("labels", ())))
        for name in _keeps_in(base, view) - _keeps_in(head, view):
            if name in RECOVERY_KEYS and name not in ("hint", "warning") and plain_name(name) in labels:
                continue  # Its line is still there, though no longer at the end.
            keys.add(_key_of_lost_keep(name, view, base, head))
    for key in sorted(keys):
        yield Loss(key, key, noun="keep")


def _key_of_lost_keep(name: str, view: str, base: Entry, head: Entry) -> str:
    """Return what a waiver lists for a keep that left a view. An MCP result's has its channel: `text:cursor`."""
    base_keeps = base.get("keeps", ())
    if name in base_keeps:
        return name
    if f"{view}:{name}" in base_keeps or name in _keeps_in(head, "text"):
        return f"{view}:{name}"
    if f"text:{name}" in base_keeps:
        return f"text:{name}"
    return f"structured:{name}"


def _keeps_in(entry: Entry, view: str) -> set[str]:
    return {keep.removeprefix("text:") for keep in view_of(entry, view).get("keeps", ())}


def _field_losses(base: Entry, head: Entry) -> Iterator[Loss]:
    if head.get("parts"):
        return  # The output is now measured as a list, and its parts have floors of their own.
    spellings: dict[str, str] = {}
    lost_from: dict[str, list[str]] = {}
    for view in _VIEWS:
        now = view_of(head, view)
        present = set(map(plain_name, (*now.get("fields", ()), *now.get("labels", ()))))
        for name in view_of(base, view).get("fields", ()):
            plain = plain_name(name)
            if plain not in present:
                spellings.setdefault(plain, name)
                lost_from.setdefault(plain, []).append(view)
    for plain, name in spellings.items():
        yield Loss(f"field {name}", name, noun="field", view=_one_view(lost_from[plain]))


def _help_losses(base: Entry, head: Entry) -> Iterator[Loss]:
    offered = set(view_of(head, "text").get("help", ()))
    for name in view_of(base, "text").get("help", ()):
        if name not in offered:
            noun = "flag" if name.startswith("-") else "subcommand"
            yield Loss(f"{noun} {name}", name, noun=noun)


def _workflow_losses(base: Entry, head: Entry) -> Iterator[Loss]:
    """A step that has gone is a surface that was removed, so only the steps that stay are looked at."""
    steps = set(head.get("steps", ()))
    for step, sources in base.get("uses", {}).items():
        if step not in steps:
            continue
        used_now = head.get("uses", {}).get(step, [])
        for source in sources:
            was_replaced = source not in steps and bool(used_now)
            if source not in used_now and not was_replaced:
                yield Loss(f"{step} uses {source}", f"the step {step} no longer uses a ref from {source}")


def _version_1_losses(base: Entry, head: Entry) -> list[Loss]:
    """A waiver lists every keep, but a message need not list the parameters of a tool that has gone."""
    lost = keeps_gone(base, head)
    losses = []
    for keep in sorted(lost):
        tool = keep.partition("(")[0] + "()"
        is_implied = tool in lost and is_within(keep, tool)
        losses.append(Loss(keep, "" if is_implied else keep, noun="keep"))
    return losses
