"""Resume pack: a short brief from a checkpoint, which points at the work and does not quote it."""

import json
from collections.abc import Mapping
from typing import Any

from ..errors import InputError
from ..files import parse_json
from ..settings import Settings
from ..wording import one_line, whole_words
from .digests import utf8
from .fail_open import apply, in_force

MAX_LINES = 120
_OBJECTIVE_WIDTH = 1_000
_WIDTH = 200
_LISTS = {
    "open_threads": "Open threads",
    "next_steps": "Next steps",
    "decisions": "Decisions",
    "files": "Files",
    "artifacts": "Artifacts",
}
_POINTER_KEYS = ("id", "path", "line", "url", "text")
# A title and the pointer to what was cut: all that a list needs when it gets no room.
_LEAST_LINES = 2


def resume_pack(checkpoint: str | None, *, source: str = "the checkpoint", settings: Settings | None = None) -> str:
    """Return the brief for the JSON text `checkpoint`, or a `no-checkpoint` brief where there is none.

    `source` is where the brief says that the whole checkpoint is. `settings` defaults to the working directory's.
    """
    if checkpoint is None or not checkpoint.strip():
        return f"no-checkpoint: nothing to resume in {source}. Start from the user's request.\n"
    return apply(in_force(settings), "resume-pack", lambda text: _brief(text, source), checkpoint)


def _brief(text: str, source: str) -> str:
    checkpoint = parse_json(text, source)
    if not isinstance(checkpoint, dict) or not isinstance(checkpoint.get("objective"), str):
        raise InputError(f'{source}: a checkpoint is a JSON object with an "objective" string. Add it.')
    lists = _lists_by_title(checkpoint)
    lines = [f"Objective: {_clip(checkpoint['objective'], _OBJECTIVE_WIDTH)}"]
    for position, (title, items) in enumerate(lists.items(), start=1):
        for_later_lists = _LEAST_LINES * (len(lists) - position)
        room = MAX_LINES - len(lines) - for_later_lists - 2  # Two more for this title and the last line.
        if len(items) > room:
            items = [*items[: room - 1], f"[cut {len(items) - room + 1:,} of {len(items):,}]"]
        lines += [f"{title}:", *items]
    return "\n".join([*lines, f"In full: {source}"]) + "\n"


def _lists_by_title(checkpoint: dict[str, Any]) -> dict[str, list[str]]:
    lists = {}
    for key, title in _LISTS.items():
        if checkpoint.get(key):
            lists[title] = _items(checkpoint[key])
    for key, value in checkpoint.items():
        if value and key != "objective" and key not in _LISTS:
            lists.setdefault("Not shown", []).append(f"- {_clip(key, 60)} ({_size(value)})")
    return lists


def _items(value: Any) -> list[str]:
    if isinstance(value, Mapping):  # By name, as in {"src/app.py": "its content"}.
        return [f"- {_clip(key, _WIDTH)} [cut {_size(item)}]" for key, item in value.items()]
    if not isinstance(value, list):
        value = [value]
    return [f"- {_item(item)}" for item in value]


def _item(item: Any) -> str:
    if not isinstance(item, Mapping) or item.keys().isdisjoint(_POINTER_KEYS):
        return _clip(_as_text(item), _WIDTH)
    place = ":".join(str(item[key]) for key in ("path", "line") if item.get(key))
    words = []
    for reference in (item.get("id"), place, item.get("url")):
        if reference:
            # A reference that is cut short leads nowhere, so it gets more room than prose.
            words.append(_clip(str(reference), _OBJECTIVE_WIDTH))
    if item.get("text"):
        words.append(_clip(str(item["text"]), _WIDTH))
    rest = {key: item[key] for key in item if key not in _POINTER_KEYS}
    if rest:
        words.append(f"[cut {_size(rest)}: {_clip(', '.join(rest), 60)}]")
    return " ".join(words)


def _clip(text: str, width: int) -> str:
    text = one_line(text)
    head = whole_words(text, width)
    if head == text:
        return text
    return f"{head} [cut {_size(text[len(head) :])}]"


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _size(value: object) -> str:
    return f"{len(utf8(_as_text(value))):,} bytes"
