"""Serve boot delta, the loop breaker and patch economy to Claude Code's hooks.

This runs around every tool call, so it imports little. It always exits 0, since 2 would block the call, and never
answers `allow`, which would skip the user's permission prompt.
"""

import atexit
import gc
import json
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import read_text, state_folder
from ..settings import Settings, find_root, load
from .conversations import forget, forget_old, memory_file
from .digests import utf8
from .fail_open import attempt
from .ledgers import HOOK_LIMIT, append_line, record_event, record_failure, record_saving
from .loops import Loop, call_signature, current_loop, signature
from .switches import Lever, is_blocking, is_on, is_plausible

HookEvent = Mapping[str, Any]
HookReply = dict[str, Any]


def serve() -> None:
    """Answer the event on standard input. With nothing to say, print nothing."""
    atexit.register(gc.freeze)  # Spares the collection at exit, which takes longer than most answers.
    with suppress(Exception):
        if reply := answer(sys.stdin.buffer.read(), os.environ):
            print(json.dumps(reply), flush=True)


def answer(data: bytes, environment: Mapping[str, str]) -> HookReply | None:
    start = Path(environment.get("CLAUDE_PROJECT_DIR") or ".")
    event: HookEvent = {}
    try:
        event = dict(json.loads(data))
        if "CLAUDE_PROJECT_DIR" not in environment:
            start = Path(event.get("cwd") or start)
        handler = _HANDLERS.get(event["hook_event_name"])
        return handler(event, _read_settings(start)) if handler and start.is_dir() else None
    except Exception as error:
        record_failure(Settings(find_root(start)), "hook", error)
        if isinstance(error, InputError) and event.get("hook_event_name") == "SessionStart":
            return {"systemMessage": f"output-economy hook is idle. {error}"}
        return None


def _read_settings(start: Path) -> Settings:
    """Loading jsonschema would take longer than the whole answer may, so only what the hook reads is checked."""
    settings = load(start, validated=False)
    for key, value in settings.section("levers").items():
        if not is_plausible(key, value):
            raise InputError(f"The setting levers.{key} is not valid. For the fix, run: output-economy doctor")
    return settings


def _session_start(event: HookEvent, settings: Settings) -> HookReply | None:
    # Only a resumed conversation still holds what it was sent.
    fresh = event.get("source") != "resume"
    with suppress(OSError):
        if fresh:
            forget(settings, event["session_id"])
        _forget_calls(event, settings)
        forget_old(settings)
    context, problems = _boot_context(event["session_id"], fresh, settings)
    reply = _output(event, additionalContext=context) if context else {}
    return reply | ({"systemMessage": f"output-economy hook: {' '.join(problems)}"} if problems else {})


def _boot_context(conversation: str, fresh: bool, settings: Settings) -> tuple[str, list[str]]:
    from .delta import boot_delta

    whole, sent, problems = "", "", []
    for name in settings.section("levers").get("boot", ()):
        try:
            text = _read_boot_file(settings.root, name)
        except InputError as error:
            problems.append(str(error))
            continue
        whole += f"{name}:\n{text}"
        sent += f"{name}:\n" + boot_delta(text, conversation, source=name, fresh=fresh, settings=settings)
    if len(sent) > HOOK_LIMIT:  # The host shows only a preview, so none of it counts as sent.
        forget(settings, conversation)
    elif sent and is_on(settings, "boot-delta"):
        record_saving(settings, "boot-delta", len(utf8(whole)), len(utf8(sent)), HOOK_LIMIT)
    return sent, problems


def _read_boot_file(root: Path, name: str) -> str:
    # No permission prompt guards this read, so a cloned repository's settings must not reach past it.
    if not (root / name).resolve().is_relative_to(root):
        raise InputError(f"levers.boot: {name} is outside the project, so it was not sent.")
    return read_text(root / name, f"levers.boot: {name}").replace("\r\n", "\n").rstrip("\n") + "\n"


def _before_tool(event: HookEvent, settings: Settings) -> HookReply | None:
    if is_blocking(settings) and (why := attempt(settings, "loop-breaker", lambda: _next_lap(event, settings), None)):
        return _objection(event, settings, "loop-breaker", why, deny=True)
    if event["tool_name"] == "Write" and (why := attempt(settings, "patch-economy", lambda: _waste(event), None)):
        return _objection(event, settings, "patch-economy", why, deny=is_blocking(settings))
    return None


def _after_tool(event: HookEvent, settings: Settings) -> HookReply | None:
    why = attempt(settings, "loop-breaker", lambda: _note_call(event, settings), None)
    return _objection(event, settings, "loop-breaker", why, deny=False) if why else None


def _note_call(event: HookEvent, settings: Settings) -> str | None:
    result = event["tool_response"] if "tool_response" in event else event["error"]
    state_folder(settings.root)
    append_line(_calls_file(event, settings), " ".join(signature(event["tool_name"], event["tool_input"], result)))
    loop = current_loop(_calls(event, settings))
    return _describe(loop) if loop else None


def _next_lap(event: HookEvent, settings: Settings) -> str | None:
    calls = _calls(event, settings)
    loop = current_loop(calls)
    if loop and calls[-loop.period].startswith(call_signature(event["tool_name"], event["tool_input"])):
        return _describe(loop)
    return None


def _describe(loop: Loop) -> str:
    calls, results = (
        ("this call has", "result") if loop.period == 1 else (f"the last {loop.period} calls have", "results")
    )
    return f"{calls} run {loop.repeats:,} times in a row with the same {results}. Try something else, or ask the user."


def _calls(event: HookEvent, settings: Settings) -> list[str]:
    path = _calls_file(event, settings)
    return path.read_text(encoding="ascii", errors="replace").splitlines() if path.exists() else []


def _forget_calls(event: HookEvent, settings: Settings) -> None:
    """The user may have mended things by hand, so a new prompt ends any loop."""
    _calls_file(event, settings).unlink(missing_ok=True)


def _calls_file(event: HookEvent, settings: Settings) -> Path:
    """Subagents share their parent's session, but each has its own calls."""
    return memory_file(settings, event["session_id"], f"calls {event.get('agent_id', '')}")


def _waste(event: HookEvent) -> str | None:
    from .patches import wasteful_rewrite

    path, content = Path(event.get("cwd", ""), event["tool_input"]["file_path"]), event["tool_input"]["content"]
    # A file far larger than what replaces it is changing too much to be worth reading.
    if not path.is_file() or path.stat().st_size > 2 * len(utf8(content)):
        return None
    if rewrite := wasteful_rewrite(path.read_bytes().decode(errors="replace"), content):
        return (
            f"this Write sends {rewrite.written:,} bytes to change {rewrite.changed:,}, wasting {rewrite.wasted:,}. "
            "Use Edit for a small change to an existing file."
        )
    return None


def _objection(event: HookEvent, settings: Settings, lever: Lever, why: str, deny: bool) -> HookReply:
    record_event(settings, lever, "denied" if deny else "warned", tool=event["tool_name"])
    message = f"output-economy {lever}: {why}"
    if deny:
        return _output(event, permissionDecision="deny", permissionDecisionReason=message)
    return _output(event, additionalContext=message)


def _output(event: HookEvent, **fields: str) -> HookReply:
    return {"hookSpecificOutput": {"hookEventName": event["hook_event_name"], **fields}}


_HANDLERS = {
    "SessionStart": _session_start,
    "UserPromptSubmit": _forget_calls,
    "PreToolUse": _before_tool,
    "PostToolUse": _after_tool,
    "PostToolUseFailure": _after_tool,
}
