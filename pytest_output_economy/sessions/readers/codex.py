"""Codex's rollouts. A request's tool calls come first, and then an event with the running total of tokens."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec import Raw, Struct

from ...files import printable
from ..model import Call, Count, Ending, Session, seconds
from ..tools import Options, ToolLog, decoded, text_of
from .rows import SkippedRows, read_rows

ROW_TYPES = {
    *("session_meta", "turn_context", "event_msg", "response_item", "compacted", "token_usage_record"),
    *("world_state", "inter_agent_communication_metadata"),
}
_STANDARD_TIERS = (None, "auto", "default", "standard")
_TOOL_CALLS = {"function_call", "custom_tool_call", "local_shell_call"}
_TOOL_RESULTS = {"function_call_output", "custom_tool_call_output"}
_ENDINGS: dict[str, Ending] = {"task_started": "killed", "turn_aborted": "killed", "error": "crashed"}
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})\b", re.MULTILINE)
_STILL_RUNNING = re.compile(r"^(?:Process running with session|Script running with cell) ID (\d+)", re.MULTILINE)
# For each tool that polls a command which outlived its call, the argument that names the command.
_POLLS = {"write_stdin": "session_id", "wait": "cell_id"}
# A script prints what it likes, but most print a command's whole result, or its exit code.
_SCRIPTED_FAILURE = re.compile(r'(?:"exit_code": ?|exit=)-?[1-9]')
_FAILURE = re.compile(r"aborted|failed to|error\b|apply_patch verification failed|\w+ failed\b", re.IGNORECASE)


class _CodexUsage(Struct, frozen=True, gc=False):
    input_tokens: Count = 0
    cached_input_tokens: Count | None = 0
    cache_write_input_tokens: Count | None = 0
    output_tokens: Count = 0
    reasoning_output_tokens: Count | None = 0

    def since(self, earlier: "_CodexUsage") -> "_CodexUsage":
        pairs = zip(msgspec.structs.astuple(self), msgspec.structs.astuple(earlier), strict=True)
        return _CodexUsage(*[max((now or 0) - (before or 0), 0) for now, before in pairs])


class _Info(Struct, gc=False):
    total_token_usage: _CodexUsage | None = None
    last_token_usage: _CodexUsage | None = None


class _ThreadSettings(Struct, gc=False):
    service_tier: str | None = None


class _Payload(Struct, gc=False):
    type: str = ""
    info: _Info | None = None
    role: str | None = None
    content: Raw = Raw()
    name: str | None = None
    call_id: str | None = None
    arguments: str | dict[str, object] | None = None
    input: Raw = Raw()
    action: Raw = Raw()
    output: Raw = Raw()
    model: str | None = None
    response_id: str | None = None
    usage: _CodexUsage | None = None
    id: str | int | None = None
    forked_from_id: str | None = None
    parent_thread_id: str | None = None
    source: Raw = Raw()
    namespace: str | None = None
    thread_settings: _ThreadSettings | None = None


class _CodexRow(Struct, gc=False):
    timestamp: str | None = None
    type: str = ""
    payload: _Payload | None = None


_ROWS = msgspec.json.Decoder(_CodexRow)


def read(file: BinaryIO, options: Options, skipped: SkippedRows) -> list[Session]:
    """Return the one session in a rollout. This is a `TranscriptReader`."""
    rollout = _Rollout(printable(file.name), options)
    skipped.unknown += rollout.follow(read_rows(file, _ROWS, skipped))
    return [rollout.session()]


class _Rollout:
    def __init__(self, path: str, options: Options) -> None:
        self._options = options
        self._session = Session(Path(path).name.partition(".jsonl")[0], [], shows_notices=bool(options.notice))
        self._has_header = False
        self._tools = ToolLog(options, is_whole=True)
        self._model = ""
        self._tier = ""
        self._total = _CodexUsage()
        self._restarts = 0
        #: The request whose items are being written, and whose figures are yet to come.
        self._next = Call()
        self._last_tool = ""
        self._responses: set[str] = set()
        #: By their figures, the requests that only a total, or only a record, has told of so far.
        self._only_in_total: dict[tuple[int, int], Call] = {}
        self._only_in_record: dict[tuple[int, int], Call] = {}
        #: For each command that outlived its call: its process, and the call's id and output so far.
        self._running: dict[str, tuple[str, str]] = {}
        self._polls: dict[str, str] = {}

    def follow(self, rows: Iterable[_CodexRow]) -> int:
        """Return how many of the rows were unknown. The commonest kinds are tried first."""
        unknown = 0
        for row in rows:
            kind = row.type
            payload = row.payload
            if payload is None:
                unknown += 1
            elif kind == "response_item":
                self._add_item(payload)
            elif kind == "event_msg":
                info = payload.info
                if info is None:
                    self._add_event(payload)
                elif info.total_token_usage and info.total_token_usage != self._total:
                    self._add_total(info.total_token_usage, info.last_token_usage, row.timestamp)
            elif kind in ROW_TYPES:
                self._add_rare_row(row, payload)
            else:
                unknown += 1
        return unknown

    def _add_rare_row(self, row: _CodexRow, payload: _Payload) -> None:
        if row.type == "turn_context":
            self._model = payload.model or self._model
        elif row.type == "token_usage_record":
            self._add_record(payload, row.timestamp)
        elif row.type == "compacted":
            self._next.compacted = True
        elif row.type == "session_meta" and not self._has_header:  # A fork replays its parent's after its own.
            self._read_header(payload)

    def session(self) -> Session:
        session = self._session
        for call_id, output in self._running.values():
            self._tools.finish(call_id, output, None)
        if self._next.tools or self._next.closed:
            self._next.key = f"{session.id}/{self._last_tool}"
            self._next.requests = 0
            self._next.time = session.calls[-1].time if session.calls else None
            session.calls.append(self._next)
        if session.ended == "killed" and session.calls and session.calls[-1].closed:
            session.ended = "clean"
        return session

    def _read_header(self, meta: _Payload) -> None:
        self._has_header = True
        spawner = meta.parent_thread_id or _spawner(decoded(meta.source))
        self._session.id = str(meta.id or self._session.id)
        self._session.parent = meta.forked_from_id or spawner
        self._session.subagent = bool(spawner)

    def _add_event(self, event: _Payload) -> None:
        if event.type in _ENDINGS:
            self._session.ended = _ENDINGS[event.type]
        elif event.type == "task_complete" and self._session.ended != "crashed":
            self._session.ended = "clean"
        elif event.thread_settings:
            tier = event.thread_settings.service_tier
            self._tier = "" if tier in _STANDARD_TIERS else str(tier)

    def _add_total(self, total: _CodexUsage, step: _CodexUsage | None, stamp: str | None) -> None:
        before = self._total
        self._total = total
        if total.input_tokens < before.input_tokens:
            self._restarts += 1
            before = _CodexUsage()
        # Prefer the request's own figures, since a total may have been inherited or reset.
        if not step or not (step.input_tokens or step.output_tokens):
            step = total.since(before)
            if not (step.input_tokens or step.output_tokens):
                return
        figures = step.input_tokens, step.output_tokens
        call = self._only_in_record.pop(figures, None)
        if call is None:
            call = self._only_in_total[figures] = self._add_call(step, stamp)
        call.key = f"{self._session.id}/{self._restarts}/{total.input_tokens}/{total.output_tokens}/{call.cache_read}"

    def _add_record(self, record: _Payload, stamp: str | None) -> None:
        """Most records repeat a step of the total, but a compaction's request has only its record."""
        if record.usage is None or not record.response_id or record.response_id in self._responses:
            return
        self._responses.add(record.response_id)
        figures = record.usage.input_tokens, record.usage.output_tokens
        if any(figures) and self._only_in_total.pop(figures, None) is None:
            call = self._only_in_record[figures] = self._add_call(record.usage, stamp)
            call.key = f"{self._session.id}/{record.response_id}"

    def _add_call(self, usage: _CodexUsage, stamp: str | None) -> Call:
        call = self._next
        self._next = Call()
        call.time = seconds(stamp)
        call.model = self._model
        call.speed = self._tier
        call.split_prompt(usage.input_tokens, usage.cached_input_tokens or 0, usage.cache_write_input_tokens or 0)
        call.output = usage.output_tokens
        call.reasoning = usage.reasoning_output_tokens or 0
        self._session.calls.append(call)
        return call

    def _add_item(self, item: _Payload) -> None:
        if item.type in _TOOL_CALLS:
            self._session.ended = "killed"
            self._start_tool(item)
        elif item.type in _TOOL_RESULTS:
            if item.call_id in self._tools.awaited or item.call_id in self._polls:
                self._finish_tool(item.call_id or "", decoded(item.output))
        elif item.role == "assistant":
            self._session.ended = "clean"
            self._next.said += len(item.content)
        elif item.role:
            self._add_message(item)

    def _add_message(self, message: _Payload) -> None:
        if message.role == "user":
            self._next.prompted += len(message.content)
        else:
            self._next.injected += len(message.content)
        if self._options.notice and self._session.calls:
            self._next.nudged |= self._options.is_notice(text_of(message.content))

    def _start_tool(self, item: _Payload) -> None:
        self._last_tool = item.call_id or ""
        arguments: object = item.arguments or item.input or item.action
        if isinstance(arguments, str):
            arguments = Raw(arguments)
        if self._running and item.name in _POLLS:
            poll = decoded(str(item.arguments))
            if isinstance(poll, dict):
                self._polls[self._last_tool] = str(poll.get(_POLLS[item.name]))
        name = item.name or "shell"
        if item.namespace and item.namespace.startswith("mcp__"):
            name = f"{item.namespace.removesuffix('__')}__{name.removeprefix('__')}"
        self._tools.start(self._next, self._last_tool, name, arguments)

    def _finish_tool(self, call_id: str, output: object) -> None:
        result = text_of(output)
        process = self._polls.pop(call_id, None)
        running = _STILL_RUNNING.search(result, 0, 200)
        if running and process is None:
            # A commit with slow hooks ends in a later poll, so its call waits for that exit code.
            self._running[running[1]] = call_id, result
            return
        ok = None if running else _succeeded(result)
        self._next.nudged |= self._tools.finish(call_id, result, ok)
        if not running and process in self._running:
            self._tools.finish(*self._running.pop(process), ok)


def _succeeded(result: str) -> bool:
    code = _EXIT_CODE.search(result, 0, 200)
    if code:
        return code[1] == "0"
    if result.startswith("Script completed"):
        return not _SCRIPTED_FAILURE.search(result)
    if result.startswith('{"output"'):
        envelope = decoded(result)
        if isinstance(envelope, dict):
            metadata = envelope.get("metadata")
            return not (isinstance(metadata, dict) and metadata.get("exit_code"))
    return not _FAILURE.match(result)


def _spawner(source: object) -> str:
    for key in ("subagent", "thread_spawn", "parent_thread_id"):
        source = source.get(key) if isinstance(source, dict) else None
    return source if isinstance(source, str) else ""
