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
    """One edit, and the bytes that it adds. `old` or `new` may be empty.

    For the kind `words` they hold words, and for `member` the JSON of a member or an item. `space` is an edit of white
    space, and `only space` stands for all of a section's edits where each is of that kind.
    """

    delta: int
    old: str
    new: str
    kind: Literal["words", "member", "space", "only space"] = "words"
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
    """Return the edits that turn the section `old` of a sample into `new`. Either may be missing."""
    before = old.content if old else ""
    after = new.content if new else ""
    if before == after:
        return []
    old_value, new_value = _as_json(before), _as_json(after)
    if old_value is None or new_value is None:
        return list(_text_edits(before, after))
    edits = list(_json_edits(old_value, new_value))
    old_space = len(before.encode()) - _size(old_value)
    new_space = len(after.encode()) - _size(new_value)
    if not edits or (new_space != old_space and not _is_indented_alike(before, after)):
        edits.append(SampleEdit(new_space - old_space, "", "", "space"))
    return edits


def member_edit(value: Any, path: Path, *, is_new: bool) -> SampleEdit:
    """Return the edit that adds the member or item `value` at `path`, or removes it unless it `is_new`."""
    text = encode(value).decode()
    size = _size(value) + len(",")
    if path[-1] != "[*]":
        size += _size(path[-1]) + len(":")
    if is_new:
        return SampleEdit(size, "", text, "member", path)
    return SampleEdit(-size, text, "", "member", path)


def _text_edits(before: str, after: str, path: Path = ()) -> Iterator[SampleEdit]:
    """Yield the words that were removed or added. If the text is a string in JSON, `path` leads to it."""
    if "".join(before.split()) == "".join(after.split()):
        yield _space_edit(before, after, path)
        return
    old, new = before.split("\n"), after.split("\n")
    for removed, added in changed_runs(old, new):
        if len(removed) == len(added):
            for old_line, new_line in zip(removed, added, strict=True):
                yield from _word_edits(old[old_line], new[new_line], path, new_line + 1)
        else:
            old_text = "\n".join(old[removed.start : removed.stop])
            new_text = "\n".join(new[added.start : added.stop])
            yield from _word_edits(old_text, new_text, path, added.start + 1)


def _json_edits(old: Any, new: Any, path: Path = ()) -> Iterator[SampleEdit]:
    """Yield the members that were removed or added, and the edits in each string. A list's items share one path."""
    if old == new and type(old) is type(new):
        return
    if old == {} and isinstance(new, dict) and path:
        # Filling an empty object is the same change as adding it, which another place may have done.
        yield SampleEdit(_size(new) - _size(old), "", encode(new).decode(), "member", path)
    elif isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            if key in old and key in new:
                yield from _json_edits(old[key], new[key], (*path, key))
            else:
                yield member_edit(old.get(key, new.get(key)), (*path, key), is_new=key in new)
    elif isinstance(old, list) and isinstance(new, list):
        yield from _list_edits(old, new, (*path, "[*]"))
    elif isinstance(old, str) and isinstance(new, str):
        yield from _text_edits(old, new, path)
    else:
        yield SampleEdit(_size(new) - _size(old), encode(old).decode(), encode(new).decode(), "member", path)


def _list_edits(old: list[Any], new: list[Any], path: Path) -> Iterator[SampleEdit]:
    old_texts = [encode(item).decode() for item in old]
    new_texts = [encode(item).decode() for item in new]
    if sorted(old_texts) == sorted(new_texts):
        return
    for removed, added in changed_runs(old_texts, new_texts):
        for old_index, new_index in zip(removed, added, strict=False):
            yield from _json_edits(old[old_index], new[new_index], path)
        for index in removed[len(added) :]:
            yield member_edit(old[index], path, is_new=False)
        for index in added[len(removed) :]:
            yield member_edit(new[index], path, is_new=True)


def _word_edits(before: str, after: str, path: Path, line: int) -> Iterator[SampleEdit]:
    old, new = before.split(), after.split()
    if old == new:
        yield _space_edit(before, after, path)
        return
    runs = list(changed_runs(old, new))
    changed_words = sum(len(removed) + len(added) for removed, added in runs)
    if len(runs) > 1 and 2 * changed_words > len(old) + len(new):
        # The passage was rewritten. It is shown as one edit, though a few small words are still the same.
        first_removed, first_added = runs[0]
        last_removed, last_added = runs[-1]
        runs = [(range(first_removed.start, last_removed.stop), range(first_added.start, last_added.stop))]
    for removed, added in runs:
        old_words = " ".join(old[removed.start : removed.stop])
        new_words = " ".join(new[added.start : added.stop])
        delta = _size_with_space(new_words) - _size_with_space(old_words)
        yield SampleEdit(delta, old_words, new_words, "words", path, line)


def _is_indented_alike(*documents: str) -> bool:
    """Whether texts of JSON have one usual layout, so that only their members account for their white space."""
    for indent in (0, 2, 4):
        if all(msgspec.json.format(each, indent=indent) == each.strip() for each in documents):
            return True
    return False


def _space_edit(before: str, after: str, path: Path) -> SampleEdit:
    return SampleEdit(len(after.encode()) - len(before.encode()), "", "", "space", path)


def _size_with_space(words: str) -> int:
    return len(words.encode()) + 1 if words else 0


def _outline(words: str) -> str:
    """Return words without their numbers, or only the label if they start with one, as `assignee: bob` does."""
    label = re.match(r"[\w-]+[:=]", words)
    if label:
        return label[0]
    return re.sub(r"\d+", "0", words)


def _as_json(text: str) -> Any:
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return None


def _size(value: Any) -> int:
    return len(encode(value))
