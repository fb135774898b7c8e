"""Claude Code's transcripts. One response is written as a row for each of its blocks, all with its `message.id`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec import Raw, Struct

from ...files import printable
from ..model import Call, Count, Ending, Session, seconds
from ..shell import may_commit
from ..tools import Options, Overwrite, ToolLog, decoded, text_of
from .rows import NoTokenCounts, SkippedRows, read_rows

ROW_TYPES = {
    *("assistant", "user", "system", "progress", "attachment"),
    *("summary", "file-history-snapshot", "queue-operation", "custom-title", "ai-title", "last-prompt", "pr-link"),
    *("permission-mode", "agent-name", "tag", "mode", "worktree-state", "bridge-session", "file-history-delta"),
}
# These tell the user what a hook did. The model is not sent them.
_UNSENT_ATTACHMENTS = re.compile(rb'"hook_(?:success|system_message|cancelled|non_blocking_error)"')
# Unlike ordinary iterations, these are missing from the response's own figures.
_SEPARATE_ITERATIONS = ("advisor_message", "compaction")


class _CacheWrites(Struct, gc=False):
    ephemeral_1h_input_tokens: Count | None = 0


class _ClaudeUsage(Struct, gc=False):
    input_tokens: Count | None = 0
    cache_creation_input_tokens: Count | None = 0
    cache_read_input_tokens: Count | None = 0
    cache_creation: _CacheWrites | None = None
    output_tokens: Count | None = 0
    speed: str | None = None
    inference_geo: str | None = None
    iterations: "list[_ClaudeUsage] | None" = None
    type: str | None = None
    model: str | None = None

    @property
    def prompt(self) -> int:
        return (self.input_tokens or 0) + (self.cache_creation_input_tokens or 0) + (self.cache_read_input_tokens or 0)


class _Block(Struct, gc=False):
    type: str = ""
    id: str = ""
    name: str = ""
    input: Raw = Raw()
    tool_use_id: str = ""
    content: Raw = Raw()
    is_error: bool | None = None
    text: Raw = Raw()
    thinking: Raw = Raw()


class _Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    content: Raw = Raw()
    usage: _ClaudeUsage | None = None


class _Progress(Struct, gc=False, rename="camel"):
    message: "_ClaudeRow | str | None" = None
    agent_id: str | None = None


class _ClaudeRow(Struct, gc=False, rename="camel"):
    """The fields are in the order that Claude Code writes them, since msgspec then decodes fastest."""

    parent_uuid: str | None = None
    is_sidechain: bool | None = None
    session_id: str | None = None
    agent_id: str | None = None
    type: str = ""
    subtype: str | None = None
    message: _Message | str | None = None
    data: _Progress | str | None = None
    uuid: str | None = None
    timestamp: str | None = None
    tool_use_result: Raw = Raw()
    content: Raw = Raw()
    attachment: Raw = Raw()
    is_api_error_message: bool | None = None
    is_compact_summary: bool | None = None
    is_meta: bool | None = None


_ROWS = msgspec.json.Decoder(_ClaudeRow)
_BLOCKS = msgspec.json.Decoder(list[_Block])


def read(file: BinaryIO, options: Options, skipped: SkippedRows) -> list[Session]:
    """Return the sessions in one transcript. This is a `TranscriptReader`."""
    transcript = _Transcript(printable(file.name), options)
    skipped.unknown += transcript.follow(read_rows(file, _ROWS, skipped))
    sessions = transcript.sessions()
    if not sessions and transcript.has_uncounted_response:
        raise NoTokenCounts
    return sessions


class _Transcript:
    """Nearly all the time of `money` is spent here, so what can wait until the end of the file does."""

    def __init__(self, path: str, options: Options) -> None:
        self._path = path
        self._options = options
        self._tools = ToolLog(options, is_whole=True)
        self._every_tool = not options.commits_only
        self._calls: dict[str, Call] = {}
        #: For each call, the figures of its row with the most output.
        self._usage: dict[str, _ClaudeUsage] = {}
        self._by_session: dict[str | None, list[Call]] = defaultdict(list)
        #: For each session, the latest response of its main conversation, or None if that was an error.
        self._last: dict[str | None, _Message | None] = {}
        self._inline_threads: dict[str | None, str] = {}
        self._compacted: set[str] = set()
        self._nudged = False
        #: For each thread, the bytes that the user and the host have added since its last call.
        self._prompted: dict[str, int] = defaultdict(int)
        self._injected: dict[str, int] = defaultdict(int)
        #: The message ids that have been seen since the last row from the user or a tool.
        self._in_this_turn: set[str] = set()
        #: For each message id that a relay gave to several responses, the key of the latest.
        self._reused: dict[str, str] = {}
        self.has_uncounted_response = False

    def follow(self, rows: Iterable[_ClaudeRow]) -> int:
        """Return how many of the rows were unknown."""
        unknown = 0
        awaited = self._tools.awaited
        notice = self._options.notice
        inspect = self._options.inspect
        for row in rows:
            thread = ""
            if row.is_sidechain:
                thread = row.agent_id or (self._inline_thread(row) if inspect else "subagent")
            progress = row.data
            if type(progress) is _Progress and type(progress.message) is _ClaudeRow:
                progress.message.session_id = row.session_id
                row = progress.message
                thread = progress.agent_id or "subagent"
            if row.type == "assistant" and type(row.message) is _Message:
                self._add_response(row, row.message, thread)
            elif row.type not in ROW_TYPES:
                unknown += 1
            elif row.subtype == "compact_boundary":
                self._compacted.add(thread)
            else:
                if row.type == "user":
                    self._in_this_turn.clear()
                if awaited or notice or inspect:
                    self._add_input(row, thread)
        return unknown

    def sessions(self) -> list[Session]:
        sessions = []
        for session_id, calls in self._by_session.items():
            ended = self._ending(self._last[session_id]) if session_id in self._last else None
            counted = []
            for call in calls:
                counted.append(call)
                counted += _apply_usage(call, self._usage[call.key])
            name = session_id or Path(self._path).name.partition(".")[0]
            sessions.append(Session(name, counted, ended, shows_notices=bool(self._options.notice)))
        return sessions

    def _ending(self, last: _Message | None) -> Ending:
        if last is None:
            return "crashed"
        kinds = [block.type for block in _blocks(last.content)]
        answered = kinds[-1:] in ([], ["text"]) and "tool_use" not in kinds
        id = last.id or ""
        call = self._calls.get(self._reused.get(id, id), Call())
        return "clean" if answered or call.closed else "killed"

    def _inline_thread(self, row: _ClaudeRow) -> str:
        """Early versions mix the rows of all subagents in one file, and only their parents tell them apart."""
        thread = self._inline_threads.get(row.parent_uuid) or row.uuid or "subagent"
        if row.uuid:
            self._inline_threads[row.uuid] = thread
        return thread

    def _add_response(self, row: _ClaudeRow, message: _Message, thread: str) -> None:
        usage = message.usage
        if usage is None or message.model == "<synthetic>":
            if row.is_api_error_message and not thread:
                self._last[row.session_id] = None
            self.has_uncounted_response |= message.model != "<synthetic>"
            return
        key = message.id or row.uuid or f"{self._path}#{len(self._calls)}"
        if key in self._reused or (key in self._calls and key not in self._in_this_turn):
            key = self._key_of_repeated(key, row, usage, thread)
        self._in_this_turn.add(message.id or "")
        call = self._calls.get(key)
        if call is None:
            call = self._calls[key] = Call(key, seconds(row.timestamp), message.model or "")
            self._by_session[row.session_id].append(call)
            call.thread = thread
            if self._compacted or self._nudged or self._every_tool:
                self._note_what_came_before(call)
        output = usage.output_tokens or 0
        if output >= call.output:
            call.output = output
            self._usage[key] = usage
        if not thread:
            self._last[row.session_id] = message
        if self._every_tool or may_commit(message.content):
            self._add_blocks(call, message)

    def _key_of_repeated(self, id: str, row: _ClaudeRow, usage: _ClaudeUsage, thread: str) -> str:
        """Return the key of a row with a known id. A relay may reuse ids, so another size of prompt is another call."""
        key = self._reused.get(id, id)
        latest = self._calls[key]
        prompt = self._usage[key].prompt
        if not prompt or usage.prompt in (0, prompt) or len(usage.iterations or ()) > 1:
            return key
        if id not in self._reused:
            if latest.thread != thread:
                return key  # A side question replays its parent's response, with other figures.
            # Other files have this id too, so it cannot stay the key of the first response.
            latest.key = f"{id}/{latest.time}/{prompt}"
            self._calls[latest.key] = latest
            self._usage[latest.key] = self._usage[id]
        self._reused[id] = f"{id}/{seconds(row.timestamp)}/{usage.prompt}"
        return self._reused[id]

    def _add_blocks(self, call: Call, message: _Message) -> None:
        for block in _blocks(message.content):
            if block.type == "tool_use":
                self._tools.start(call, block.id, block.name, block.input)
            else:
                call.said += len(block.text) + len(block.thinking)

    def _note_what_came_before(self, call: Call) -> None:
        call.compacted = call.thread in self._compacted
        self._compacted.discard(call.thread)
        call.prompted = self._prompted.pop(call.thread, 0)
        call.injected = self._injected.pop(call.thread, 0)
        if not call.thread:
            call.nudged = self._nudged
            self._nudged = False

    def _add_input(self, row: _ClaudeRow, thread: str) -> None:
        content = row.message.content if isinstance(row.message, _Message) else Raw()
        blocks = _blocks(content)
        noticed = False
        said = 0 if blocks else len(content)
        for block in blocks:
            said += len(block.text)
            if block.type == "tool_result" and block.tool_use_id in self._tools.awaited:
                noticed |= self._finish_tool(block, row)
        if row.is_meta or row.is_compact_summary:
            self._injected[thread] += said
        elif said:
            self._prompted[thread] += said
        elif row.attachment and not _UNSENT_ATTACHMENTS.search(row.attachment, 0, 60):
            self._injected[thread] += len(row.attachment)
        # The opening prompt may explain the notice, and a compaction's summary may recall it.
        if self._options.notice and not thread and self._last and not row.is_compact_summary:
            sent = (content, row.content, row.attachment)
            self._nudged |= noticed or any(self._options.is_notice(text_of(each)) for each in sent if each)

    def _finish_tool(self, block: _Block, row: _ClaudeRow) -> bool:
        result = text_of(block.content)
        overwrites = None
        if self._options.inspect and self._tools.awaited[block.tool_use_id][1].name == "Write":
            overwrites = _overwrites(row, result)
        return self._tools.finish(block.tool_use_id, result, not block.is_error, overwrites)


def _blocks(content: Raw) -> list[_Block]:
    if not content:
        return []
    try:
        return _BLOCKS.decode(content)
    except (ValueError, RecursionError):
        return []  # It is plain text.


def _apply_usage(call: Call, usage: _ClaudeUsage) -> Sequence[Call]:
    """Give a call its figures, and return the other calls that they tell of."""
    call.input = usage.input_tokens or 0
    call.cache_write = written = usage.cache_creation_input_tokens or 0
    call.cache_read = usage.cache_read_input_tokens or 0
    if usage.cache_creation and usage.cache_creation.ephemeral_1h_input_tokens:
        for_an_hour = usage.cache_creation.ephemeral_1h_input_tokens
        call.cache_write_1h = for_an_hour if for_an_hour < written else written  # Faster than `min`.
    if usage.speed and usage.speed != "standard":
        call.speed = usage.speed
    call.us_only = usage.inference_geo == "us"
    if not usage.iterations:
        return ()
    separate = []
    for number, iteration in enumerate(usage.iterations):
        if iteration.type in _SEPARATE_ITERATIONS:
            key = f"{call.key}/{number}"
            extra = Call(key, call.time, iteration.model or call.model, output=iteration.output_tokens or 0, thread=key)
            separate += [extra, *_apply_usage(extra, iteration)]
        elif len(usage.iterations) > 1:
            # The response's own figures add up its iterations, and so overstate the prompt.
            call.context = iteration.prompt
    return separate


def _overwrites(row: _ClaudeRow, result: str) -> list[Overwrite] | None:
    """Return what a Write replaced, or None where its result does not say."""
    record = decoded(row.tool_use_result)
    if not isinstance(record, dict):
        record = {}
    if record.get("type") == "create" or result.startswith("File created"):
        return []
    after = record.get("content")
    before = record.get("originalFile")
    if not isinstance(after, str):
        return None
    if isinstance(before, str):
        return [Overwrite(after, before)]
    try:
        hunks = msgspec.convert(record.get("structuredPatch"), list[_Hunk])
    except msgspec.ValidationError:
        return None
    if not hunks:
        return None  # Early versions record an empty patch whatever changed.
    patch = []
    for hunk in hunks:
        patch += [*hunk.lines, " "]  # The unchanged line keeps two hunks apart.
    return [Overwrite(after, patch=patch)]


class _Hunk(Struct):
    lines: list[str]
