"""Compare two schemas' graphs. Nothing here recurses, and the work follows pairs of slots, not the paths to them."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from .differences import GONE, SchemaDifference, candidates, member_pairs, type_difference, variant_differences
from .model import Slot, Variant, fields_of

_Pair = tuple[Slot, Slot]
_MAX_PATHS = 20  # A shared definition's loss is reported at this many of the paths that lead to it.
_MAX_LOSSES = 200  # Past this many, at one path only.


class _Match(NamedTuple):
    """One new variant that might stand for an old one."""

    differences: list[SchemaDifference]
    members: list[tuple[str, _Pair]]
    #: Tells the two definitions that the members come from.
    definitions: tuple[int, int] = (0, 0)


def parameter_differences(old: Slot, new: Slot) -> Iterator[tuple[tuple[str, ...], SchemaDifference]]:
    """Yield each thing that the root `new` loses against the root `old`, after the steps that lead to it."""
    matches = _explore((old, new))
    lossy = _lossy_pairs(matches)
    visits: Counter[_Pair] = Counter()
    reported = 0
    pending: deque[tuple[_Pair, tuple[str, ...], tuple[object, ...]]] = deque([((old, new), (), ())])
    while pending:
        pair, steps, above = pending.popleft()
        most = _MAX_PATHS if reported < _MAX_LOSSES else 1
        if pair not in lossy or visits[pair] >= most:
            continue
        visits[pair] += 1
        for variant, choices in zip(pair[0].variants, matches[pair], strict=True):
            best = min(choices, key=lambda match: _distance(match, lossy))
            tags = _changed_tags(best, lossy)
            if tags and len(choices) < len(candidates(variant, pair[0])):
                best = _Match([], tags, best.definitions)  # The branch went, and its fields with it.
            # What the members of a definition within itself lose was reported further up.
            is_repeat = best.definitions in above
            for difference in best.differences:
                if not (is_repeat and difference.step):
                    reported += 1
                    yield steps, difference
            if not is_repeat:
                pending.extend((inner, (*steps, step), (*above, best.definitions)) for step, inner in best.members)


def _explore(root: _Pair) -> dict[_Pair, list[list[_Match]]]:
    """For each pair of slots that must be compared, return the possible matches of each old variant."""
    matches: dict[_Pair, list[list[_Match]]] = {}
    pending = [root]
    while pending:
        pair = pending.pop()
        if pair in matches:
            continue
        old, new = pair
        matches[pair] = []
        if any(variant.type == "unknown" for variant in old.variants + new.variants):
            continue
        for variant in old.variants:
            choices = _matches(variant, new)
            matches[pair].append(choices)
            for match in choices:
                pending.extend(inner for _, inner in match.members)
    return matches


def _matches(old: Variant, new: Slot) -> list[_Match]:
    union = candidates(old, new)
    narrowed = []
    if not union:
        narrowed = [type_difference(new)]
        # Giving a type to a schema that had only `properties` must not hide what those lose.
        if old.type == "any" and old.members:
            union = [variant for variant in new.variants if variant.members]
    matches = []
    for variant in _with_same_tags(old, union) or union:
        members = [(step, (before, after)) for step, before, after in member_pairs(old, variant)]
        differences = narrowed + variant_differences(old, variant, union)
        matches.append(_Match(differences, members, (id(old.members), id(variant.members))))
    return matches or [_Match(narrowed, [])]


def _with_same_tags(old: Variant, union: list[Variant]) -> list[Variant]:
    """Leave out the variants that refuse a tag of `old`, so a long tagged union is not compared each with each."""
    for step, slot in old.members.items():
        if len(union) > 1 and _is_tag(slot):
            union = [variant for variant in union if _may_take(variant.members.get(step), slot.variants[0])]
    return union


def _is_tag(slot: Slot) -> bool:
    """Whether a slot has one value, as the field that tells a union's branches apart does."""
    return len(slot.variants) == 1 and len(slot.variants[0].values or ()) == 1


def _may_take(slot: Slot | None, tag: Variant) -> bool:
    if slot is None:
        return False
    return any(variant.values is None or variant.values.issuperset(tag.values or ()) for variant in slot.variants)


def _lossy_pairs(matches: dict[_Pair, list[list[_Match]]]) -> set[_Pair]:
    """Return the pairs with an old variant whose every match loses something, itself or further down."""
    users: defaultdict[_Pair, set[_Pair]] = defaultdict(set)
    for pair, variants in matches.items():
        for choices in variants:
            for match in choices:
                for _, inner in match.members:
                    users[inner].add(pair)
    lossy: set[_Pair] = set()
    pending = set(matches)
    while pending:
        found = {pair for pair in pending if any(_all_lose(choices, lossy) for choices in matches[pair])}
        lossy |= found
        pending = set().union(*(users[pair] for pair in found)) - lossy
    return lossy


def _all_lose(choices: list[_Match], lossy: set[_Pair]) -> bool:
    return all(match.differences or any(inner in lossy for _, inner in match.members) for match in choices)


def _distance(match: _Match, lossy: set[_Pair]) -> tuple[int, int, int]:
    """Rank a match: first by its tags, then by the fields that it lacks, and then by all that it loses."""
    gone = [difference for difference in match.differences if difference.aspect == GONE]
    inner_losses = [inner for _, inner in match.members if inner in lossy]
    return len(_changed_tags(match, lossy)), len(gone), len(match.differences) + len(inner_losses)


def _changed_tags(match: _Match, lossy: set[_Pair]) -> list[tuple[str, _Pair]]:
    """Return the tags whose value a match does not accept."""
    tags = []
    for step, (old, new) in match.members:
        if _is_tag(old) and (old, new) in lossy and all(variant.values for variant in new.variants):
            tags.append((step, (old, new)))
    return tags


def missing_fields(old: Slot, new: Slot) -> list[str]:
    """Return the dotted path of each field of the root `old` that the root `new` lacks, but not of the fields in it."""
    missing = []
    seen: set[_Pair] = set()
    pending = deque([("", [old], [new])])
    while pending:
        prefix, before, after = pending.popleft()
        if any(variant.type == "unknown" for slot in after for variant in slot.variants):
            continue
        present = fields_of(after)
        for name, slots in sorted(fields_of(before).items()):
            if name not in present and name != "*":
                missing.append(prefix + name)
                continue
            pairs = {(slot, other) for slot in slots for other in present.get(name, [old])}
            if not pairs <= seen:
                seen |= pairs
                pending.append((f"{prefix}{name}.", slots, present.get(name, [])))
    return missing
