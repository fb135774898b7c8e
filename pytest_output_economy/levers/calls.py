"""The tool calls that a hook is told of, and the log in which it remembers them.

The hook loads this around every call, and cannot wait for pathlib.
"""

# ruff: noqa: PTH103, PTH110, PTH113, PTH118, PTH120, PTH123, PTH202

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from .conversations import memory_file
from .digests import utf8
from .loops import signature

if TYPE_CHECKING:
    from .patches import Rewrite

HookEvent = Mapping[str, Any]
AFTER_A_CALL = ("PostToolUse", "PostToolUseFailure")
# Where a call's result is: in Claude Code, in Copilot CLI, and after a failure in either.
_RESULT_KEYS = ("tool_response", "tool_result", "error")


def start_folder(event: HookEvent, environment: Mapping[str, str]) -> str:
    """Return the folder from which to look for the project: the session's own, wherever its shell has gone."""
    return environment.get("CLAUDE_PROJECT_DIR") or event.get("cwd") or "."


def rewrite_in(event: HookEvent) -> "Rewrite | None":
    """Return what a call of `Write` would waste, if it sends a whole file to change a little."""
    from .patches import wasteful_rewrite

    path = os.path.join(event.get("cwd", ""), event["tool_input"].get("file_path", ""))
    content = event["tool_input"].get("content", "")
    # A file far larger than what replaces it is changing too much to be worth reading.
    if not os.path.isfile(path) or os.path.getsize(path) > 2 * len(utf8(content)):
        return None
    with open(path, encoding="utf-8", errors="replace") as file:
        return wasteful_rewrite(file.read(), content)


def call_record(event: HookEvent) -> str:
    """Return the line that stands for a finished call and its result."""
    for key in _RESULT_KEYS:
        if key in event:
            return " ".join(signature(event["tool_name"], event["tool_input"], event[key]))
    raise KeyError(_RESULT_KEYS[0])


class CallLog:
    """The calls since the user's last prompt. Subagents share their parent's session, but each has its own log."""

    def __init__(self, root: str | os.PathLike[str], event: HookEvent) -> None:
        self._path = memory_file(root, event["session_id"], f"calls {event.get('agent_id', '')}")

    @classmethod
    def find(cls, folder: str, event: HookEvent) -> "CallLog | None":
        """Return the log that an earlier call began, in this folder or one above it."""
        folder = os.path.realpath(folder)
        while True:
            log = cls(folder, event)
            if os.path.exists(log._path):
                return log
            if folder == os.path.dirname(folder):
                return None
            folder = os.path.dirname(folder)

    def read(self) -> list[str]:
        if not os.path.exists(self._path):
            return []
        with open(self._path, encoding="utf-8", errors="replace") as file:
            return file.read().splitlines()

    def add(self, record: str) -> None:
        os.makedirs(os.path.dirname(self._path), exist_ok=True)
        with open(self._path, "a", encoding="utf-8") as file:
            file.write(f"{record}\n")

    def clear(self) -> None:
        if os.path.exists(self._path):
            os.truncate(self._path, 0)
