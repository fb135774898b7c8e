"""The edits between two samples, in words."""

from ..wording import clip, count
from .edits import Path, SampleEdit

#: A larger value than this says less than its name does.
_LONGEST_EXAMPLE = 300


def edit_text(alike: list[SampleEdit], is_list: bool, places: str = "") -> str:
    """Say once what each of the `alike` edits did.

    `is_list` is set for edits within the items of a server's list. `places` says where they were made, as in
    `22 tools`. Without it they are counted.
    """
    first = alike[0]
    if not places and len(alike) > 1:
        places = count(len(alike), "place")
    if first.kind == "only space":
        return "only white space moved"
    if first.kind == "space":
        return f"white space moved in {places or '1 place'}"
    where = _path_text(first.path, is_list) or f"line {first.line:,}"
    if places:
        return _repeated_text(alike, where, places)
    return f"{where}: {_change_text(first)}"


def _repeated_text(alike: list[SampleEdit], where: str, places: str) -> str:
    first = alike[0]
    is_same = all(edit.old == first.old and edit.new == first.new for edit in alike)
    if first.kind == "words":
        subject = "the same edit" if is_same else "a like edit"
        return f"{subject} in {places}: {_change_text(first)}"
    if first.old and not first.new:
        return f"{where} is gone from {places}"
    if is_same:
        text = f"the same {where} in {places}"
        example = f": {_change_text(first)}"
    else:
        text = f"{where} in {places}"
        example = f", as in {_change_text(first)}"
    if len(first.new) > _LONGEST_EXAMPLE:
        return text
    return text + example


def _change_text(edit: SampleEdit) -> str:
    if edit.old and edit.new:
        return f"{_shown(edit.old, edit, 60)} -> {_shown(edit.new, edit, 60)}"
    if edit.new:
        return f"+{_shown(edit.new, edit, 110)}"
    return f"-{_shown(edit.old, edit, 110)}"


def _shown(text: str, edit: SampleEdit, width: int) -> str:
    if edit.kind == "words":
        return f'"{clip(text, width)}"'
    return clip(text, width)


def _path_text(path: Path, is_list: bool) -> str:
    if not path:
        return ""
    if is_list:
        # Within a tool, the steps that every schema has are left out.
        steps = [step for step in path[:-1] if step not in ("inputSchema", "properties", "[*]")]
        if path[-1] != "[*]" or not steps:
            steps.append(path[-1])
        return clip(".".join(steps), 80)
    text = "$"
    for step in path:
        if step != "[*]":
            text += "."
        text += step
    return clip(text, 80)
