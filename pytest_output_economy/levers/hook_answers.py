"""Answer a hook's event with boot delta, the loop breaker and patch economy.

It never answers `allow`, which would skip the user's permission prompt.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from ..errors import InputError
from ..files import read_stream, read_text, state_folder
from ..settings import Settings, find_root, load
from .calls import CallLog, HookEvent, call_record, rewrite_in, start_folder
from .conversations import forget, forget_old
from .digests import utf8
from .fail_open import attempt
from .ledgers import HOOK_LIMIT, record_event, record_failure, record_saving
from .loops import Loop, call_signature, current_loop
from .switches import Lever, is_blocking, is_on, is_plausible

HookReply = dict[str, Any]


def answer(start: bytes, rest: IO[bytes], environment: Mapping[str, str]) -> HookReply | None:
    """Return the reply, if any, to the event that begins with `start` and goes on in the stream `rest`."""
    event: HookEvent = {}
    folder = Path(start_folder(event, environment))
    try:
        event = dict(json.loads(start + read_stream(rest, "the hook's event")))
        folder = Path(start_folder(event, environment))
        handler = _HANDLERS.get(event["hook_event_name"])
        if handler and folder.is_dir():
            return handler(event, _read_settings(folder))
    except Exception as error:
        record_failure(Settings(find_root(folder)), "hook", error)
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
            forget(settings.root, event["session_id"])
        _forget_calls(event, settings)
        forget_old(settings.root)
    context, problems = _boot_context(event["session_id"], fresh, settings)
    reply: HookReply = {}
    if context:
        reply = _output(event, additionalContext=context)
    if problems:
        reply["systemMessage"] = f"output-economy hook: {' '.join(problems)}"
    return reply


def _boot_context(conversation: str, fresh: bool, settings: Settings) -> tuple[str, list[str]]:
    from .delta import boot_delta

    whole = sent = ""
    problems = []
    for name in settings.section("levers").get("boot", ()):
        try:
            text = _read_boot_file(settings.root, name)
        except InputError as error:
            problems.append(str(error))
            continue
        whole += f"{name}:\n{text}"
        sent += f"{name}:\n" + boot_delta(text, conversation, source=name, fresh=fresh, settings=settings)
    if len(sent) > HOOK_LIMIT:  # The host shows only a preview, so none of it counts as sent.
        forget(settings.root, conversation)
    elif sent and is_on(settings, "boot-delta"):
        record_saving(settings, "boot-delta", len(utf8(whole)), len(utf8(sent)), HOOK_LIMIT)
    return sent, problems


def _read_boot_file(root: Path, name: str) -> str:
    from ..markdown import with_lf

    # No permission prompt guards this read, so a cloned repository's settings must not reach past it.
    if not (root / name).resolve().is_relative_to(root):
        raise InputError(f"levers.boot: {name} is outside the project, so it was not sent.")
    return with_lf(read_text(root / name, f"levers.boot: {name}")).rstrip("\n") + "\n"


def _before_tool(event: HookEvent, settings: Settings) -> HookReply | None:
    if is_blocking(settings):
        why = attempt(settings, "loop-breaker", lambda: _why_call_would_loop(event, settings), None)
        if why:
            return _objection(event, settings, "loop-breaker", why, deny=True)
    if event["tool_name"] != "Write":
        return None
    rewrite = attempt(settings, "patch-economy", lambda: rewrite_in(event), None)
    if rewrite is None:
        return None
    why = (
        f"this Write sends {rewrite.written:,} bytes to change {rewrite.changed:,}, wasting {rewrite.wasted:,}. "
        "Use Edit for a small change to an existing file."
    )
    return _objection(event, settings, "patch-economy", why, deny=is_blocking(settings))


def _after_tool(event: HookEvent, settings: Settings) -> HookReply | None:
    loop = attempt(settings, "loop-breaker", lambda: _note_call(event, settings), None)
    if loop is None:
        return None
    return _objection(event, settings, "loop-breaker", _describe(loop), deny=False)


def _note_call(event: HookEvent, settings: Settings) -> Loop | None:
    state_folder(settings.root)
    calls = CallLog(settings.root, event)
    calls.add(call_record(event))
    return current_loop(calls.read())


def _why_call_would_loop(event: HookEvent, settings: Settings) -> str | None:
    calls = CallLog(settings.root, event).read()
    loop = current_loop(calls)
    if loop and calls[-loop.period].startswith(call_signature(event["tool_name"], event["tool_input"])):
        return _describe(loop)
    return None


def _describe(loop: Loop) -> str:
    calls = "this call has"
    results = "result"
    if loop.period > 1:
        calls = f"the last {loop.period} calls have"
        results = "results"
    return f"{calls} run {loop.repeats:,} times in a row with the same {results}. Try something else, or ask the user."


def _forget_calls(event: HookEvent, settings: Settings) -> None:
    CallLog(settings.root, event).clear()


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
