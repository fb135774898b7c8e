"""Compare two schemas' graphs. Nothing here recurses, and the work follows pairs of slots, not the paths to them."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from .differences import Difference, candidates, member_pairs, type_difference, variant_differences
from .model import Slot, Variant, fields_of

_Pair = tuple[Slot, Slot]
_MAX_PATHS = 20  # A shared definition's loss is reported at this many of the paths that lead to it.
_MAX_LOSSES = 200  # Past this many, at one path only.


class _Match(NamedTuple):
    """One new variant that might stand for an old one."""

    differences: list[Difference]
    members: list[tuple[str, _Pair]]


def parameter_differences(old: Slot, new: Slot) -> Iterator[tuple[tuple[str, ...], Difference]]:
    """Yield each thing that the root `new` loses against the root `old`, after the steps that lead to it."""
    matches = _explore((old, new))
    lossy = _lossy_pairs(matches)
    visits: Counter[_Pair] = Counter()
    reported = 0
    pending: deque[tuple[_Pair, tuple[str, ...], tuple[_Pair, ...]]] = deque([((old, new), (), ())])
    while pending:
        pair, steps, above = pending.popleft()
        most = _MAX_PATHS if reported < _MAX_LOSSES else 1
        if pair not in lossy or visits[pair] >= most or (visits[pair] and pair in above):
            continue
        visits[pair] += 1
        for choices in matches[pair]:
            best = min(choices, key=lambda match: _distance(match, lossy))
            if _repeats(best, above):
                continue
            for difference in best.differences:
                reported += 1
                yield steps, difference
            pending.extend((inner, (*steps, step), (*above, pair)) for step, inner in best.members)


def _repeats(match: _Match, above: tuple[_Pair, ...]) -> bool:
    """Whether a match is that of a definition within itself, whose losses were reported further up."""
    return any(inner in above for _, inner in match.members)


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
    if not union:
        return [_Match([type_difference(new)], [])]
    matches = []
    for variant in union:
        members = [(step, (before, after)) for step, before, after in member_pairs(old, variant)]
        matches.append(_Match(variant_differences(old, variant, union), members))
    return matches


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


def _distance(match: _Match, lossy: set[_Pair]) -> tuple[int, int]:
    """Rank a match. In a tagged union, the variant with the same tag is the nearest whatever else it lost."""
    inner_losses = [inner for _, inner in match.members if inner in lossy]
    changed_tags = sum(1 for old, _ in inner_losses if len(old.variants) == 1 and len(old.variants[0].values or ()) == 1)
    return changed_tags, len(match.differences) + len(inner_losses)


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
