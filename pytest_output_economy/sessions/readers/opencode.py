"""opencode's sessions: a SQLite database, or in older versions a JSON file for each message and each of its parts."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Raw, Struct, field

from ..model import Call, Count, Dollars, Session
from ..tool_kinds import CAUSE_OF_TOOL
from ..tools import Options, ToolLog
from .rows import NoTokenCounts, SkippedRows, document_at

if TYPE_CHECKING:
    from sqlite3 import Connection

Record = TypeVar("Record")


class _CachedTokens(Struct):
    read: Count = 0
    write: Count = 0


class _OpencodeTokens(Struct):
    input: Count = 0
    output: Count = 0
    reasoning: Count = 0
    cache: _CachedTokens = field(default_factory=_CachedTokens)
    total: Count | None = None


class _Times(Struct):
    #: In milliseconds.
    created: Annotated[float, Meta(ge=0, le=2.5e14)] | None = None


class _OpencodeMessage(Struct):
    role: str
    id: str = ""
    session: str = field(default="", name="sessionID")
    model: str = field(default="", name="modelID")
    time: _Times = field(default_factory=_Times)
    tokens: _OpencodeTokens | None = None
    cost: Dollars | None = None
    error: dict[str, Any] | None = None
    #: True for the response that sums up a conversation to compact it.
    summary: Any = None


class _ToolState(Struct):
    status: str = ""
    input: Raw = Raw()
    output: str = ""
    error: str = ""
    metadata: dict[str, Any] | None = None


class _OpencodePart(Struct):
    type: str = ""
    text: str = ""
    tool: str = ""
    call_id: str = field(default="", name="callID")
    state: _ToolState | None = None
    tokens: _OpencodeTokens | None = None
    cost: Dollars | None = None


class _StoredSession(Struct):
    parent: str | None = field(default=None, name="parentID")


def read_database(path: Path, options: Options, skipped: SkippedRows) -> list[Session]:
    """Return nothing for a database that is not opencode's. It is opened read-only, so opencode may be running."""
    import sqlite3

    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            return list(_database_sessions(database, options, skipped))
    except sqlite3.Error as error:
        skipped.tear(f"it cannot be read as opencode's database: {error}")
        return []


def _database_sessions(database: "Connection", options: Options, skipped: SkippedRows) -> Iterator[Session]:
    seen = set()
    for id, parent, created in database.execute("SELECT id, parent_id, time_created FROM session ORDER BY 3, 1"):
        conversation = _Conversation(id, parent, options)
        rows = database.execute("SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id", [id])
        for message_id, data in rows:
            for message in _records([data], _OpencodeMessage, skipped):
                message.id = message_id
                parts = database.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", [message_id])
                conversation.add(message, _records([part for (part,) in parts], _OpencodePart, skipped))
        # A fork copies messages under new ids. They keep their times, which are from before the fork.
        for call in conversation.session.calls:
            figures = f"opencode/{call.time}/{call.prompt}/{call.output}"
            if call.time and (figures not in seen or call.time < created / 1_000):
                call.key = figures
            seen.add(figures)
        yield conversation.session


def read_document(document: bytes, path: Path, options: Options, skipped: SkippedRows) -> list[Session]:
    """Read `message/SESSION/ID.json`, with the parts and the session that lie beside it in the `storage` folder."""
    message = msgspec.json.decode(document, type=_OpencodeMessage)
    if message.role == "assistant" and message.tokens is None:
        raise NoTokenCounts
    storage = path.resolve().parent.parent.parent
    stored = [path for path in storage.glob("session/*") if (path / f"{message.session}.json").is_file()]
    sessions = _records([document_at(folder / f"{message.session}.json") for folder in stored], _StoredSession, skipped)
    conversation = _Conversation(message.session, sessions[0].parent if sessions else None, options)
    parts = sorted((storage / "part" / path.stem).glob("*.json"))
    conversation.add(message, _records(map(document_at, parts), _OpencodePart, skipped))
    return [conversation.session]


def _records(texts: Iterable[str | bytes], kind: type[Record], skipped: SkippedRows) -> list[Record]:
    records = []
    for text in texts:
        try:
            records.append(msgspec.json.decode(text, type=kind))
        except (ValueError, TypeError, RecursionError) as error:
            skipped.tear(f"a record does not fit the format: {error}")
    return records


class _Conversation:
    def __init__(self, id: str, parent: str | None, options: Options) -> None:
        self.session = Session(id, [], shows_notices=bool(options.notice), parent=parent or "", subagent=bool(parent))
        self._options = options
        self._tools = ToolLog(options)
        self._next = Call()

    def add(self, message: _OpencodeMessage, parts: list[_OpencodePart]) -> None:
        text = "".join(part.text for part in parts)
        if message.role != "assistant":
            self._next.prompted += len(text)
            self._next.nudged |= bool(self.session.calls) and self._options.is_notice(text)
            return
        # Older versions make several requests for one message, whose own figures are only those of the last.
        steps = [(part.tokens, part.cost) for part in parts if part.type == "step-finish"]
        if len(steps) < 2:
            steps = [(message.tokens, message.cost)]
        first = self._next
        first.said = len(text)
        for number, (tokens, cost) in enumerate(steps):
            if tokens and (tokens.input or tokens.output or tokens.cache.read or tokens.cache.write):
                self._add_call(f"{message.id}/{number}", message, tokens, cost)
        if first is not self._next:
            self._next.compacted = message.summary is True
            self._follow_tools(first, parts)
        if message.error:
            self.session.ended = "killed" if message.error.get("name") == "MessageAbortedError" else "crashed"

    def _add_call(self, key: str, message: _OpencodeMessage, tokens: _OpencodeTokens, cost: float | None) -> None:
        call = self._next
        self._next = Call()
        call.key = key
        call.model = message.model
        if message.time.created is not None:
            call.time = message.time.created / 1_000
        call.input = tokens.input
        call.cache_read = tokens.cache.read
        call.cache_write = tokens.cache.write
        call.output = tokens.output
        call.reasoning = tokens.reasoning
        # Only the total shows whether this version of opencode has counted the reasoning in the output already.
        if tokens.total != call.tokens:
            call.output += tokens.reasoning
        call.cost_usd = cost or None  # A subscription records a cost of zero.
        self.session.calls.append(call)

    def _follow_tools(self, call: Call, parts: list[_OpencodePart]) -> None:
        answered = True
        for part in parts:
            if part.type == "text":
                answered = True
            if part.type != "tool" or part.state is None:
                continue
            answered = False
            # An MCP tool is SERVER_TOOL.
            is_mcp = "_" in part.tool and part.tool not in CAUSE_OF_TOOL
            server = part.tool.partition("_")[0] if is_mcp else ""
            state = part.state
            self._tools.start(call, part.call_id, part.tool, state.input, server=server)
            if state.status in ("completed", "error"):
                ok = state.status == "completed" and not (state.metadata or {}).get("exit")
                self._next.nudged |= self._tools.finish(part.call_id, state.output or state.error, ok)
        self.session.ended = "clean" if answered or call.closed else "killed"
