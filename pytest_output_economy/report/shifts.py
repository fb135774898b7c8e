"""Say where the bytes of one surface moved: by tool, file or JSON path, and in words where there are samples."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import msgspec

from ..gate.entry import Entry
from ..gate.samples import SampleSection, SampleText
from ..metrics.json_schema import DEFINITION_KEYS
from ..wording import clip, count, listing
from .edits import Path, SampleEdit, member_edit, section_edits

SamplePair = tuple[SampleText, SampleText]

_MOST_EDITS = 2


@dataclass(frozen=True)
class Shift:
    """How many bytes were gained or lost in one place, or by one edit that was made in many."""

    delta: int
    where: str
    note: str = ""
    #: The largest edits there, in words.
    edits: tuple[str, ...] = ()


def shifts(base: Entry, head: Entry, samples: SamplePair | None, most: int = 5) -> list[Shift]:
    """Return the `most` largest shifts, with the rest summed in a last one."""
    if samples is None:
        found = _by_shape(base, head, {}, {})
    elif "parts" in head and "parts" in base:
        found = _by_part(base, head, samples)
    else:
        found = _by_edit(samples)
    sign = -1 if head["bytes"] >= base["bytes"] else 1
    found.sort(key=lambda shift: (sign * shift.delta, shift.where))
    if len(found) <= most + 1:
        return found
    rest = found[most:]
    noun = "change" if samples else "tool" if "other_bytes" in head else "part"
    return [*found[:most], Shift(sum(shift.delta for shift in rest), count(len(rest), f"more {noun}"))]


def shift_lines(found: list[Shift]) -> Iterator[str]:
    """Lay shifts out in columns."""
    digits = max((len(f"{shift.delta:+,}") for shift in found), default=0)
    width = max((len(clip(shift.where, 80)) for shift in found if shift.note), default=0)
    for shift in found:
        where = f"{clip(shift.where, 80):<{width}}  {shift.note}" if shift.note else clip(shift.where, 200)
        yield f"{shift.delta:>+{digits},}  {where}"
        yield from (f"{'':{digits}}    {edit}" for edit in shift.edits)


def paired_sections(samples: SamplePair) -> Iterator[tuple[str, SampleSection | None, SampleSection | None]]:
    """Yield each section's name, with what each sample has for it. Blocks that share a name pair up in order."""
    old, new = map(_numbered, samples)
    if len(old) == len(new) == 1 and samples[1].kind not in ("tools", "files"):
        old = dict(zip(new, old.values(), strict=True))  # It may have moved to another stream.
    for key in {**old, **new}:
        yield key[0], old.get(key), new.get(key)


def _numbered(sample: SampleText) -> dict[tuple[str, int], SampleSection]:
    numbered = {}
    taken: dict[str, int] = {}
    for section in sample.sections:
        taken[section.name] = taken.get(section.name, 0) + 1
        numbered[section.name, taken[section.name]] = section
    return numbered


def _by_shape(
    base: Entry, head: Entry, explained: Mapping[str, int], edits: Mapping[str, list[SampleEdit]]
) -> list[Shift]:
    """Return a shift for each row of the shape that moved by more than the bytes that are `explained` elsewhere."""
    old, new = base.get("shape", {}), head.get("shape", {})
    if not (old and new) and "parts" not in head:
        return []
    found = []
    for row in old.keys() | new.keys():
        delta = new.get(row, 0) - old.get(row, 0) - explained.get(row, 0)
        if delta or edits.get(row):
            note = _note(row, base, head, with_words=row not in edits)
            largest = sorted(_grouped(edits.get(row, [])), key=lambda alike: -abs(_delta_of(alike)))
            is_list = "other_bytes" in head
            said = tuple(_edit_text(alike, is_list) for alike in largest[:_MOST_EDITS])
            found.append(Shift(delta, row, note, said))
    return found


def _note(row: str, base: Entry, head: Entry, with_words: bool) -> str:
    if row not in base.get("shape", {}):
        return "new"
    if row not in head.get("shape", {}):
        return "gone"
    if "other_bytes" not in head:
        return ""
    from ..metrics.lists.losses import item_gains

    part = head["parts"][row]
    if "parts" not in base:  # Version 1 knew only the names of the parameters.
        held = set(base.get("keeps", ()))
        new = [name for name in part.get("parameters", ()) if name.isidentifier() and f"{row}({name})" not in held]
        return f"new {'parameters' if len(new) > 1 else 'parameter'}: {listing(new)}" if new and held else ""
    old = base["parts"][row]
    # The words themselves say more than their count.
    compared = old if with_words else {**old, "description_words": part.get("description_words", 0)}
    return "; ".join(item_gains(compared, part))


def _by_part(base: Entry, head: Entry, samples: SamplePair) -> list[Shift]:
    """One edit that is made in several parts gets a shift of its own, and is taken out of theirs."""
    is_list = "other_bytes" in head
    found = []
    explained: dict[str, int] = {}
    own: dict[str, list[SampleEdit]] = {}
    for made in _edits_of_parts(samples, is_list):
        names, alike = {name for name, _ in made}, [edit for _, edit in made]
        for name, edit in made:
            if len(names) > 1:
                explained[name] = explained.get(name, 0) + edit.delta
            elif name in base["parts"] and not _is_new_parameter(edit):
                own.setdefault(name, []).append(edit)
        if len(names) > 1:
            noun = next(iter(head["parts"].values()))["type"] if is_list else "file"
            text = _edit_text(alike, is_list, count(len(names), noun))
            found.append(Shift(_delta_of(alike), text + _unused_note(alike[0].path, names, samples[1])))
    return found + _by_shape(base, head, explained, own)


def _edits_of_parts(samples: SamplePair, is_list: bool) -> list[list[tuple[str, SampleEdit]]]:
    """Return each kind of edit, as the parts in which it was made and the edit in each."""
    places: dict[tuple[object, ...], list[tuple[str, SampleEdit]]] = {}
    for name, old, new in paired_sections(samples):
        edits: Iterable[SampleEdit] = ()
        if old and new:
            edits = section_edits(old, new)
        elif new and is_list:
            edits = _shared_members(msgspec.json.decode(new.body))
        for edit in edits:
            places.setdefault(edit.likeness, []).append((name, edit))
    return list(places.values())


def _shared_members(tool: object) -> Iterator[SampleEdit]:
    """A generator copies the same definitions into every tool, the new ones too."""
    for schema in ("inputSchema", "outputSchema"):
        members = tool.get(schema) if isinstance(tool, dict) else None
        for key in DEFINITION_KEYS:
            if isinstance(members, dict) and key in members:
                yield member_edit(members[key], (schema, key), is_new=True)


def _unused_note(path: Path, names: set[str], sample: SampleText) -> str:
    if len(path) != 2 or path[1] not in DEFINITION_KEYS:
        return ""
    users = 0
    for section in sample.sections:
        schema = msgspec.json.decode(section.body).get(path[0]) if section.name in names else None
        if isinstance(schema, dict):
            if schema.pop(path[1], None) is None:
                return ""
            users += b'"$ref"' in msgspec.json.encode(schema)
    return f", of which {users:,} use them" if users else ", which no parameter refers to"


def _is_new_parameter(edit: SampleEdit) -> bool:
    """The note beside a tool names these already."""
    return edit.kind == "member" and not edit.old and edit.path[-2:-1] == ("properties",)


def _by_edit(samples: SamplePair) -> list[Shift]:
    found = []
    sections = list(paired_sections(samples))
    for name, old, new in sections:
        for alike in _grouped(section_edits(old, new)):
            shift = Shift(_delta_of(alike), _edit_text(alike, is_list=False))
            found.append(replace(shift, where=f"{name} {shift.where}") if len(sections) > 1 else shift)
    return found


def _grouped(edits: list[SampleEdit]) -> list[list[SampleEdit]]:
    groups: dict[tuple[object, ...], list[SampleEdit]] = {}
    for edit in edits:
        groups.setdefault(("space",) if edit.kind == "space" else edit.likeness, []).append(edit)
    if list(groups) == [("space",)]:
        return [[SampleEdit(_delta_of(edits), "only", "", "space")]]
    return list(groups.values())


def _delta_of(edits: list[SampleEdit]) -> int:
    return sum(edit.delta for edit in edits)


def _edit_text(alike: list[SampleEdit], is_list: bool, places: str = "") -> str:
    """Say one edit, once for all the `places` in which it was made."""
    first = alike[0]
    if not places and len(alike) > 1:
        places = count(len(alike), "place")
    if first.kind == "space":
        return "only white space moved" if first.old else f"white space moved in {places or '1 place'}"
    is_same = all((edit.old, edit.new) == (first.old, first.new) for edit in alike)
    where = _path_text(first.path, is_list) or f"line {first.line:,}"
    if not places:
        return f"{where}: {_change_text(first)}"
    if first.kind == "words":
        return f"{'the same edit' if is_same else 'a like edit'} in {places}: {_change_text(first)}"
    if first.old and not first.new:
        return f"{where} is gone from {places}"
    # A large value says less than its name does.
    example = "" if len(first.new) > 300 else f"{':' if is_same else ', as in'} {_change_text(first)}"
    return f"{'the same ' if is_same else ''}{where} in {places}{example}"


def _change_text(edit: SampleEdit) -> str:
    width = 60 if edit.old and edit.new else 110
    old, new = clip(edit.old, width), clip(edit.new, width)
    if edit.kind == "words":
        old, new = f'"{old}"', f'"{new}"'
    if edit.old and edit.new:
        return f"{old} -> {new}"
    return f"+{new}" if edit.new else f"-{old}"


def _path_text(path: Path, is_list: bool) -> str:
    """Within a tool, the steps that every schema has are left out."""
    if not path:
        return ""
    if not is_list:
        return clip("$" + "".join(step if step == "[*]" else f".{step}" for step in path), 80)
    steps = [step for step in path[:-1] if step not in ("inputSchema", "properties", "[*]")]
    return clip(".".join(steps if path[-1] == "[*]" and steps else [*steps, path[-1]]), 80)
