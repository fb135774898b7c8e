"""Say where the bytes of one surface moved: by tool, file or JSON path, and in words where there are samples."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import msgspec

from ..gate.entry import Entry, is_item_list
from ..gate.samples import SampleSection, SampleText
from ..metrics.json_schema import DEFINITION_KEYS
from ..wording import clip, count, listing
from .edit_wording import edit_text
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


def shifts(base: Entry, head: Entry, samples: SamplePair | None, most: int) -> list[Shift]:
    """Return the `most` largest shifts from `base` to `head`, with the rest summed in a last one.

    `samples` has the surface's text on both sides, if there is any. Without it, only the stored sizes are compared.
    """
    if samples is None:
        found = _by_shape(base, head, {}, {})
    elif "parts" in head and "parts" in base:
        found = _by_part(base, head, samples)
    else:
        found = _by_edit(samples)
    if head["bytes"] >= base["bytes"]:
        found.sort(key=lambda shift: (-shift.delta, shift.where))
    else:
        found.sort(key=lambda shift: (shift.delta, shift.where))
    if len(found) <= most + 1:
        return found
    rest = found[most:]
    if samples:
        noun = "change"
    elif is_item_list(head):
        noun = "tool"
    else:
        noun = "part"
    return [*found[:most], Shift(sum(shift.delta for shift in rest), count(len(rest), f"more {noun}"))]


def shift_lines(found: list[Shift]) -> Iterator[str]:
    """Lay the shifts out in columns: the bytes, the place, and a note. A shift's edits follow it, indented."""
    delta_width = 0
    where_width = 0
    for shift in found:
        delta_width = max(delta_width, len(f"{shift.delta:+,}"))
        if shift.note:
            where_width = max(where_width, len(clip(shift.where, 80)))
    for shift in found:
        delta = f"{shift.delta:+,}".rjust(delta_width)
        if shift.note:
            yield f"{delta}  {clip(shift.where, 80).ljust(where_width)}  {shift.note}"
        else:
            yield f"{delta}  {clip(shift.where, 200)}"
        for edit in shift.edits:
            yield f"{' ' * delta_width}    {edit}"


def paired_sections(samples: SamplePair) -> Iterator[tuple[str, SampleSection | None, SampleSection | None]]:
    """Yield each section's name, with what each sample has for it. Blocks that share a name pair up in order."""
    old, new = map(_numbered, samples)
    if len(old) == len(new) == 1 and samples[1].kind not in ("tools", "files"):
        old = dict(zip(new, old.values(), strict=True))  # It may have moved to another stream.
    for key in old | new:
        name, _ = key
        yield name, old.get(key), new.get(key)


def _numbered(sample: SampleText) -> dict[tuple[str, int], SampleSection]:
    """Return each section by its name and its number among those of that name."""
    numbered = {}
    seen: Counter[str] = Counter()
    for section in sample.sections:
        seen[section.name] += 1
        numbered[section.name, seen[section.name]] = section
    return numbered


def _by_shape(
    base: Entry, head: Entry, explained: Mapping[str, int], edits: Mapping[str, list[SampleEdit]]
) -> list[Shift]:
    """Return a shift for each tool, file or JSON path that has `edits`, or moved by more than is `explained`."""
    old, new = base.get("shape", {}), head.get("shape", {})
    if not (old and new) and "parts" not in head:
        return []
    found = []
    for name in old.keys() | new.keys():
        delta = new.get(name, 0) - old.get(name, 0) - explained.get(name, 0)
        if delta or edits.get(name):
            note = _note(name, base, head, has_edits=name in edits)
            largest = sorted(_grouped(edits.get(name, [])), key=lambda alike: -abs(_delta_of(alike)))
            texts = tuple(edit_text(alike, is_item_list(head)) for alike in largest[:_MOST_EDITS])
            found.append(Shift(delta, name, note, texts))
    return found


def _note(name: str, base: Entry, head: Entry, has_edits: bool) -> str:
    if name not in base.get("shape", {}):
        return "new"
    if name not in head.get("shape", {}):
        return "gone"
    if not is_item_list(head):
        return ""
    from ..metrics.lists.losses import item_gains

    new = head["parts"][name]
    if "parts" not in base:
        return _version_1_note(name, new.get("parameters", ()), set(base.get("keeps", ())))
    old = base["parts"][name]
    if has_edits:
        # The edits show the description's new words, so the note leaves out their count.
        old = {**old, "description_words": new.get("description_words", 0)}
    return "; ".join(item_gains(old, new))


def _version_1_note(tool: str, parameters: Iterable[str], base_keeps: set[str]) -> str:
    """Name a tool's new parameters. A version 1 base has only their names, as keeps."""
    new = []
    for name in parameters:
        if name.isidentifier() and f"{tool}({name})" not in base_keeps:
            new.append(name)
    if not new or not base_keeps:
        return ""
    noun = "parameters" if len(new) > 1 else "parameter"
    return f"new {noun}: {listing(new)}"


def _by_part(base: Entry, head: Entry, samples: SamplePair) -> list[Shift]:
    """An edit that was made in several parts gets one shift of its own, and its bytes are taken out of theirs."""
    found = []
    explained: Counter[str] = Counter()
    own_edits: dict[str, list[SampleEdit]] = {}
    for occurrences in _edits_of_parts(samples, is_item_list(head)):
        names = {name for name, _ in occurrences}
        if len(names) > 1:
            found.append(_shared_shift([edit for _, edit in occurrences], names, head, samples[1]))
            for name, edit in occurrences:
                explained[name] += edit.delta
        else:
            for name, edit in occurrences:
                # The note beside a tool names its new parameters already.
                if name in base["parts"] and not _is_new_parameter(edit):
                    own_edits.setdefault(name, []).append(edit)
    return found + _by_shape(base, head, explained, own_edits)


def _shared_shift(alike: list[SampleEdit], names: set[str], head: Entry, sample: SampleText) -> Shift:
    """Return the one shift for an edit that was made in each of the parts `names`."""
    noun = "file"
    if is_item_list(head):
        first_part = next(iter(head["parts"].values()))
        noun = first_part["type"]
    text = edit_text(alike, is_item_list(head), count(len(names), noun))
    return Shift(_delta_of(alike), text + _usage_note(alike[0].path, names, sample))


def _edits_of_parts(samples: SamplePair, is_list: bool) -> list[list[tuple[str, SampleEdit]]]:
    """Return the edits in groups that are alike, each edit after the name of its part."""
    groups: dict[tuple[object, ...], list[tuple[str, SampleEdit]]] = {}
    for name, old, new in paired_sections(samples):
        edits: Iterable[SampleEdit] = ()
        if old and new:
            edits = section_edits(old, new)
        elif new and is_list:
            edits = _definitions_added(msgspec.json.decode(new.body))
        for edit in edits:
            groups.setdefault(edit.likeness, []).append((name, edit))
    return list(groups.values())


def _definitions_added(tool: object) -> Iterator[SampleEdit]:
    """Yield the `$defs` of a new tool as edits, since a generator may copy the same ones into every tool."""
    if not isinstance(tool, dict):
        return
    for schema_key in ("inputSchema", "outputSchema"):
        schema = tool.get(schema_key)
        for key in DEFINITION_KEYS:
            if isinstance(schema, dict) and key in schema:
                yield member_edit(schema[key], (schema_key, key), is_new=True)


def _usage_note(path: Path, names: set[str], sample: SampleText) -> str:
    """If `path` is that of a schema's `$defs`, say how many of the tools `names` refer to them."""
    if len(path) != 2 or path[1] not in DEFINITION_KEYS:
        return ""
    schema_key, definitions_key = path
    users = 0
    for section in sample.sections:
        if section.name not in names:
            continue
        schema = msgspec.json.decode(section.body).get(schema_key)
        if not isinstance(schema, dict):
            continue
        if schema.pop(definitions_key, None) is None:
            return ""
        if b'"$ref"' in msgspec.json.encode(schema):
            users += 1
    if users:
        return f", of which {users:,} use them"
    return ", which no parameter refers to"


def _is_new_parameter(edit: SampleEdit) -> bool:
    return edit.kind == "member" and not edit.old and edit.path[-2:-1] == ("properties",)


def _by_edit(samples: SamplePair) -> list[Shift]:
    found = []
    sections = list(paired_sections(samples))
    for name, old, new in sections:
        for alike in _grouped(section_edits(old, new)):
            where = edit_text(alike, is_list=False)
            if len(sections) > 1:
                where = f"{name} {where}"
            found.append(Shift(_delta_of(alike), where))
    return found


def _grouped(edits: list[SampleEdit]) -> list[list[SampleEdit]]:
    """Group the edits that are alike. All edits of white space are."""
    if edits and all(edit.kind == "space" for edit in edits):
        return [[SampleEdit(_delta_of(edits), "", "", "only space")]]
    groups: dict[tuple[object, ...], list[SampleEdit]] = {}
    for edit in edits:
        key = ("space",) if edit.kind == "space" else edit.likeness
        groups.setdefault(key, []).append(edit)
    return list(groups.values())


def _delta_of(edits: list[SampleEdit]) -> int:
    return sum(edit.delta for edit in edits)
