"""Find the edits between two samples: in words for text, and by key for JSON."""

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import msgspec

from ..diffs import changed_runs
from ..gate.samples import SampleSection
from ..metrics.columns import encode

Path = tuple[str, ...]


class SampleEdit(NamedTuple):
    """`old` and `new` are words, or else the JSON of a `member` that came or went. One of them may be empty."""

    delta: int
    old: str
    new: str
    kind: Literal["words", "member", "space"] = "words"
    #: Where it is: within JSON, or else at a line of text.
    path: Path = ()
    line: int = 0

    @property
    def likeness(self) -> tuple[object, ...]:
        """What it shares with the same edit made in another place."""
        if self.kind == "words":
            return _outline(self.old), _outline(self.new)
        return self.kind, self.path, bool(self.old), bool(self.new)


def section_edits(old: SampleSection | None, new: SampleSection | None) -> list[SampleEdit]:
    """Return the edits that turn one section of a sample into another. Either may be missing."""
    before, after = old.content if old else "", new.content if new else ""
    if before == after:
        return []
    old_value, new_value = _as_json(before), _as_json(after)
    if old_value is not None and new_value is not None:
        edits = list(json_edits(old_value, new_value))
        spacing = len(after.encode()) - _size(new_value) - len(before.encode()) + _size(old_value)
        return [*edits, SampleEdit(spacing, "", "", "space")] if spacing or not edits else edits
    return list(text_edits(before, after))


def text_edits(before: str, after: str, path: Path = ()) -> Iterator[SampleEdit]:
    """Yield the words that went and came. `path` is that of the JSON string that holds the text, if one does."""
    if "".join(before.split()) == "".join(after.split()):
        yield SampleEdit(len(after.encode()) - len(before.encode()), "", "", "space", path)
        return
    old, new = before.split("\n"), after.split("\n")
    for gone, come in changed_runs(old, new):
        if len(gone) == len(come):
            for old_line, new_line in zip(gone, come, strict=True):
                yield from _word_edits(old[old_line], new[new_line], path, new_line + 1)
        else:
            went, came = "\n".join(old[gone.start : gone.stop]), "\n".join(new[come.start : come.stop])
            yield from _word_edits(went, came, path, come.start + 1)


def json_edits(old: Any, new: Any, path: Path = ()) -> Iterator[SampleEdit]:
    """Yield the members that went and came, and the edits within each string. The items of a list share one path."""
    if old == new and type(old) is type(new):
        return
    if old == {} and isinstance(new, dict) and path:
        # Filling an empty object is the same change as adding it, which another place may have done.
        yield SampleEdit(_size(new) - _size(old), "", encode(new).decode(), "member", path)
    elif isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            if key in old and key in new:
                yield from json_edits(old[key], new[key], (*path, key))
            else:
                yield member_edit(old.get(key, new.get(key)), (*path, key), is_new=key in new)
    elif isinstance(old, list) and isinstance(new, list):
        yield from _list_edits(old, new, (*path, "[*]"))
    elif isinstance(old, str) and isinstance(new, str):
        yield from text_edits(old, new, path)
    else:
        yield SampleEdit(_size(new) - _size(old), encode(old).decode(), encode(new).decode(), "member", path)


def member_edit(value: Any, path: Path, *, is_new: bool) -> SampleEdit:
    """Return the edit that adds or removes a member or an item. Its size counts its key and a comma."""
    text = encode(value).decode()
    size = _size(value) + 1 + (0 if path[-1] == "[*]" else _size(path[-1]) + 1)
    return SampleEdit(size, "", text, "member", path) if is_new else SampleEdit(-size, text, "", "member", path)


def _list_edits(old: list[Any], new: list[Any], path: Path) -> Iterator[SampleEdit]:
    old_texts, new_texts = [encode(item).decode() for item in old], [encode(item).decode() for item in new]
    if sorted(old_texts) == sorted(new_texts):
        return
    for gone, come in changed_runs(old_texts, new_texts):
        for old_index, new_index in zip(gone, come, strict=False):
            yield from json_edits(old[old_index], new[new_index], path)
        yield from (member_edit(old[index], path, is_new=False) for index in gone[len(come) :])
        yield from (member_edit(new[index], path, is_new=True) for index in come[len(gone) :])


def _word_edits(before: str, after: str, path: Path, line: int) -> Iterator[SampleEdit]:
    old, new = before.split(), after.split()
    if old == new:
        yield SampleEdit(len(after.encode()) - len(before.encode()), "", "", "space", path)
        return
    runs = list(changed_runs(old, new))
    # A passage that was written anew shares a few small words with the old one, which would only cut it to bits.
    if len(runs) > 1 and 2 * sum(len(gone) + len(come) for gone, come in runs) > len(old) + len(new):
        runs = [(range(runs[0][0].start, runs[-1][0].stop), range(runs[0][1].start, runs[-1][1].stop))]
    for gone, come in runs:
        went, came = " ".join(old[gone.start : gone.stop]), " ".join(new[come.start : come.stop])
        delta = _with_space(came) - _with_space(went)
        yield SampleEdit(delta, went, came, "words", path, line)


def _with_space(words: str) -> int:
    return len(words.encode()) + 1 if words else 0


def _outline(words: str) -> str:
    """Return words without their numbers, or only the label if they start with one, as `assignee: bob` does."""
    label = re.match(r"[\w-]+[:=]", words)
    return label[0] if label else re.sub(r"\d+", "0", words)


def _as_json(text: str) -> Any:
    try:
        return msgspec.json.decode(text) if text.lstrip().startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return None


def _size(value: Any) -> int:
    return len(encode(value))
