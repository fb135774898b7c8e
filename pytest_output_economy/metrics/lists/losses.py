"""What a changed tool, prompt or resource loses and gains, from the facts that the baseline stores."""

from typing import Any

from ...wording import clip, count, listing
from ..loss import Loss
from ..server_values import ListKind
from ..words import is_halved
from .comparison import missing_fields, parameter_differences
from .differences import NOW_OPTIONAL, NOW_REQUIRED, SchemaDifference
from .lines import read_lines
from .model import ITEMS, MAP_KEYS, Slot, fields_of, step_name

#: What MCP takes each annotation to be when it is not stated.
_ANNOTATION_DEFAULTS = {"read-only": False, "destructive": True, "idempotent": False, "open-world": True}


def item_losses(kind: ListKind, name: str, old_facts: dict[str, Any], new_facts: dict[str, Any]) -> list[Loss]:
    """Return what the item `name`, in a list of that kind, lost between two results of `item_facts`."""
    losses = []
    for problem in new_facts.get("problems", []):
        if problem not in old_facts.get("problems", []):
            losses.append(Loss(f"{name}() invalid: {problem}", f"{name} is no longer valid: {problem}"))
    address = new_facts.get("address", "")
    if old_facts.get("address", address) != address:
        losses.append(Loss(f"{name}() uri: {address}", f"{name} is no longer at {clip(old_facts['address'])}"))
    old, new = _root(old_facts, "parameters"), _root(new_facts, "parameters")
    for steps, difference in parameter_differences(old, new):
        # A prompt's argument cannot have a default.
        if kind == "tools" or difference.aspect != NOW_OPTIONAL:
            losses.append(_parameter_loss(name, steps, difference))
    losses += _description_losses(name, old_facts, new_facts, _words_moved(old, new))
    losses += _annotation_losses(name, _stated(old_facts), _stated(new_facts))
    output = _root(old_facts, "output")
    if not _is_one_string(output):
        for path in missing_fields(output, _root(new_facts, "output")):
            losses.append(Loss(f"{name}() output: {path}", f"{name}: its output schema no longer has {path}"))
    return list({loss.key: loss for loss in losses}.values())


def item_gains(old_facts: dict[str, Any], new_facts: dict[str, Any]) -> list[str]:
    """Return short phrases for what an item gained between two results of `item_facts`, to explain its growth."""
    gains = []
    for key, noun in (("parameters", "parameter"), ("output", "output field")):
        added = missing_fields(_root(new_facts, key), _root(old_facts, key))
        if added:
            plural = "s" if len(added) > 1 else ""
            gains.append(f"new {noun}{plural}: {listing(added)}")
    before, after = old_facts.get("description_words", 0), new_facts.get("description_words", 0)
    if after > before:
        gains.append(f"description: {before:,} -> {count(after, 'word')}")
    if _stated(new_facts).keys() - _stated(old_facts).keys():
        gains.append("new annotations")
    return gains


def has_parameter(facts: dict[str, Any], dotted_path: str) -> bool:
    """Whether the item with these facts has a parameter such as `rows.id`. A name may itself hold dots."""
    pending = [(dotted_path, [_root(facts, "parameters")])]
    while pending:
        path, slots = pending.pop()
        for name, inner in fields_of(slots).items():
            if path == name:
                return True
            if path.startswith(f"{name}."):
                pending.append((path[len(name) + 1 :], inner))
    return False


def _root(facts: dict[str, Any], key: str) -> Slot:
    return read_lines(facts.get(key, {}))


def _parameter_loss(name: str, steps: tuple[str, ...], difference: SchemaDifference) -> Loss:
    if difference.step:
        steps = (*steps, difference.step)
    names = []
    inside: list[str] = []  # The steps after the last name, which a dotted path does not show.
    for step in steps:
        if step.startswith("[") or step == MAP_KEYS:
            inside.append(step)
        else:
            names.append(step_name(step))
            inside = []
    path = ".".join(names)
    subject = f"{name}({path})"
    if difference.aspect == NOW_REQUIRED:
        return Loss(f"{subject} required", f"{name} now requires {path}")
    if inside == [ITEMS] and difference.aspect.startswith("value: "):
        inside = []
    subject = " ".join([subject, *map(_inner_name, inside)])
    return Loss(f"{subject} {difference.aspect}" if difference.aspect else subject, f"{subject} {difference.text}")


def _inner_name(step: str) -> str:
    if step == MAP_KEYS:
        return "key"
    if step == ITEMS:
        return "item"
    return f"item {int(step[1:-1]) + 1}"


def _description_losses(name: str, old: dict[str, Any], new: dict[str, Any], moved: int) -> list[Loss]:
    key = f"{name}() description"
    if "description_words" not in old:
        return []
    if "description_words" not in new:
        return [Loss(key, f"{name} lost its description")]
    before, after = old.get("description_own_words", 0), new.get("description_own_words", 0)
    # Words also stop being a description's own when a parameter starts to say them, so it must have been cut as well.
    cut = old["description_words"] - new["description_words"]
    if is_halved(before, after + moved) and is_halved(before, before - cut):
        message = f"{name}: its description fell from {count(before, 'word')} to {after:,}"
        if after != new["description_words"]:
            message += ", besides those that its parameters say"
        return [Loss(key, message, halved=True)]
    return []


def _words_moved(old: Slot, new: Slot) -> int:
    """Return the words gained by the descriptions of the parameters that both have."""
    gained = 0
    after = fields_of([new])
    for name, slots in fields_of([old]).items():
        if name in after:
            gained += max(slot.words for slot in after[name]) - max(slot.words for slot in slots)
    return max(gained, 0)


def _stated(facts: dict[str, Any]) -> dict[str, bool]:
    stated = {}
    for phrase in facts.get("annotations", "").split("; "):
        if phrase:
            stated[phrase.removeprefix("not ")] = not phrase.startswith("not ")
    return stated


def _annotation_losses(name: str, old: dict[str, bool], new: dict[str, bool]) -> list[Loss]:
    effective = _ANNOTATION_DEFAULTS | new
    losses = []
    for annotation, value in old.items():
        # MCP gives these two no meaning for a tool that only reads.
        if effective["read-only"] and annotation in ("destructive", "idempotent"):
            continue
        if value and not effective[annotation]:
            losses.append(Loss(f"{name}() {annotation}: false", f"{name} is no longer marked {annotation}"))
        elif effective[annotation] and not value:
            verb = "is now marked" if annotation in new else "now counts as"
            losses.append(Loss(f"{name}() {annotation}: true", f"{name} {verb} {annotation}"))
    return losses


def _is_one_string(output: Slot) -> bool:
    """Whether an output schema only wraps the result's text, as FastMCP's `{result: string}` does."""
    fields = [slot for slots in fields_of([output]).values() for slot in slots]
    return len(fields) == 1 and [variant.type for variant in fields[0].variants] == ["string"]
