"""Claude Code's transcripts. One response is written as a row for each of its blocks, all with its `message.id`."""

from pathlib import Path

import msgspec
from msgspec import Raw, Struct

from ..model import Call, Count, Ending, Session, seconds
from ..tools import Options, Overwrite, ToolLog, decoded, text_of
from .rows import Skipped, rows

ROW_TYPES = {
    *("assistant", "user", "system", "progress", "attachment"),
    *("summary", "file-history-snapshot", "queue-operation", "custom-title", "ai-title", "last-prompt", "pr-link"),
    *("permission-mode", "agent-name", "tag"),
}
# Unlike ordinary iterations, these are missing from the response's own figures.
_SEPARATE_ITERATIONS = ("advisor_message", "compaction")


class _CacheWrites(Struct, gc=False):
    ephemeral_1h_input_tokens: Count | None = 0


class _Usage(Struct, gc=False):
    input_tokens: Count | None = 0
    cache_creation_input_tokens: Count | None = 0
    cache_read_input_tokens: Count | None = 0
    cache_creation: _CacheWrites | None = None
    output_tokens: Count | None = 0
    speed: str | None = None
    iterations: "list[_Usage] | None" = None
    type: str | None = None
    model: str | None = None


class _Block(Struct, gc=False):
    type: str = ""
    id: str = ""
    name: str = ""
    input: Raw = Raw()
    tool_use_id: str = ""
    content: Raw = Raw()
    is_error: bool | None = None
    text: Raw = Raw()


class _Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    content: list[_Block | str] | str | None = None
    usage: _Usage | None = None


class _Progress(Struct, gc=False, rename="camel"):
    message: "_Row | str | None" = None
    agent_id: str | None = None


class _Row(Struct, gc=False, rename="camel"):
    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    parent_uuid: str | None = None
    session_id: str | None = None
    timestamp: str | None = None
    is_sidechain: bool | None = None
    agent_id: str | None = None
    message: _Message | str | None = None
    data: _Progress | str | None = None
    tool_use_result: Raw = Raw()
    content: Raw = Raw()
    attachment: Raw = Raw()
    is_api_error_message: bool | None = None
    is_compact_summary: bool | None = None


_ROWS = msgspec.json.Decoder(_Row)


def read(path: Path, options: Options, skipped: Skipped) -> list[Session]:
    transcript = _Transcript(path, options)
    for row in rows(path, _ROWS, skipped):
        if row.type in ROW_TYPES:
            transcript.add(row)
        else:
            skipped.unknown += 1
    return transcript.sessions()


class _Transcript:
    def __init__(self, path: Path, options: Options) -> None:
        self._path = path
        self._options = options
        self._tools = ToolLog(options)
        self._sessions: dict[str, Session] = {}
        self._calls: dict[str, Call] = {}
        self._tool_ids: set[str] = set()
        self._inline_threads: dict[str | None, str] = {}
        self._compacted: set[str] = set()
        self._nudged = False
        self._last_main_call: dict[str, Call] = {}

    def add(self, row: _Row) -> None:
        session_id = row.session_id or self._path.stem
        thread = (row.agent_id or self._inline_thread(row)) if row.is_sidechain else ""
        if row.type == "progress":
            progress = row.data
            if not isinstance(progress, _Progress) or not isinstance(progress.message, _Row):
                return
            row, thread = progress.message, progress.agent_id or "subagent"
        if row.type == "assistant":
            if isinstance(row.message, _Message):
                self._add_response(row, row.message, session_id, thread)
        elif row.subtype == "compact_boundary":
            self._compacted.add(thread)
        elif self._tools.awaited or self._options.notice:
            self._add_input(row, thread)

    def sessions(self) -> list[Session]:
        for session_id, call in self._last_main_call.items():
            if call.closed:
                self._sessions[session_id].ended = "clean"
        return list(self._sessions.values())

    def _inline_thread(self, row: _Row) -> str:
        """Early versions mix the rows of all subagents in one file, and only their chain of parents parts them."""
        thread = self._inline_threads.get(row.parent_uuid) or row.uuid or "subagent"
        if row.uuid:
            self._inline_threads[row.uuid] = thread
        return thread

    def _add_response(self, row: _Row, message: _Message, session_id: str, thread: str) -> None:
        session = self._sessions.get(session_id)
        if session is None:
            session = self._sessions[session_id] = Session(session_id, [], shows_notices=bool(self._options.notice))
        if message.model == "<synthetic>" or message.usage is None:
            if row.is_api_error_message and not thread:
                session.ended = "crashed"
                self._last_main_call.pop(session_id, None)
            return

        key = message.id or row.uuid or f"{self._path}#{len(self._calls)}"
        call = self._calls.get(key)
        if call is None:
            call = self._calls[key] = Call(key, seconds(row.timestamp), message.model or "", thread=thread)
            session.calls.append(call)
            if thread in self._compacted:
                self._compacted.remove(thread)
                call.compacted = True
            if not thread:
                call.nudged, self._nudged = self._nudged, False
                self._last_main_call[session_id] = call
            self._count(call, message.usage, session)
        elif (message.usage.output_tokens or 0) > call.output or message.usage.iterations:
            self._count(call, message.usage, session)

        ending: Ending = "clean"
        for block in message.content if isinstance(message.content, list) else ():
            if isinstance(block, _Block):
                ending = "clean" if block.type == "text" else "killed"
                if block.type == "tool_use" and (tool_id := key + block.id) not in self._tool_ids:
                    self._tool_ids.add(tool_id)
                    self._tools.start(call, block.id, block.name, block.input)
        if not thread:
            session.ended = ending

    def _count(self, call: Call, usage: _Usage, session: Session) -> None:
        if (usage.output_tokens or 0) < call.output:
            return
        call.input = usage.input_tokens or 0
        call.cache_write = usage.cache_creation_input_tokens or 0
        call.cache_read = usage.cache_read_input_tokens or 0
        call.output = usage.output_tokens or 0
        if usage.cache_creation:
            call.cache_write_1h = min(usage.cache_creation.ephemeral_1h_input_tokens or 0, call.cache_write)
        if usage.speed and usage.speed != "standard":
            call.speed = usage.speed
        for number, iteration in enumerate(usage.iterations or ()):
            if iteration.type not in _SEPARATE_ITERATIONS:
                # The response's own figures add up its iterations, and so overstate the prompt.
                parts = iteration.input_tokens, iteration.cache_creation_input_tokens, iteration.cache_read_input_tokens
                call.context = sum(part or 0 for part in parts)
                continue
            key = f"{call.key}/{number}"
            if key not in self._calls:
                self._calls[key] = Call(key, call.time, iteration.model or call.model, thread=key)
                session.calls.append(self._calls[key])
            self._count(self._calls[key], iteration, session)

    def _add_input(self, row: _Row, thread: str) -> None:
        content = row.message.content if isinstance(row.message, _Message) else None
        blocks = [block for block in content if isinstance(block, _Block)] if isinstance(content, list) else []
        noticed = False
        for block in blocks:
            if block.type == "tool_result" and (awaited := self._tools.awaited.get(block.tool_use_id)):
                result = text_of(block.content)
                is_write = self._options.inspect and awaited[1].name == "Write"
                overwrites = _overwrites(row, result) if is_write else None
                noticed |= self._tools.finish(block.tool_use_id, result, not block.is_error, overwrites)
        # The opening prompt may explain the notice, and a compaction's summary may recall it.
        if self._options.notice and not thread and self._last_main_call and not row.is_compact_summary:
            said = [content if isinstance(content, str) else "", row.content, row.attachment]
            said += [block.text for block in blocks]
            self._nudged |= noticed or any(self._options.is_notice(text_of(each)) for each in said if each)


def _overwrites(row: _Row, result: str) -> list[Overwrite] | None:
    """Return what a Write replaced, or None where its result does not say."""
    record = decoded(row.tool_use_result)
    record = record if isinstance(record, dict) else {}
    if record.get("type") == "create" or result.startswith("File created"):
        return []
    after, before = record.get("content"), record.get("originalFile")
    if not isinstance(after, str):
        return None
    if isinstance(before, str):
        return [Overwrite(after, before)]
    try:
        hunks = msgspec.convert(record.get("structuredPatch"), list[_Hunk])
    except msgspec.ValidationError:
        return None
    # Early versions record an empty patch whatever changed.
    return [Overwrite(after, patch=[line for hunk in hunks for line in (*hunk.lines, " ")])] if hunks else None


class _Hunk(Struct):
    lines: list[str]
