"""Gemini CLI's chats: one JSON document, or JSON Lines in which a message is written again each time it changes."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
from msgspec import Raw, Struct, field

from ...files import printable
from ..model import Call, Count, Session, seconds
from ..tools import Options, ToolLog, text_of
from .rows import NoTokenCounts, SkippedRows, read_rows

_MESSAGE_TYPES = ("user", "gemini", "info", "warning", "error")
_FAILED_COMMAND = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE)


class _GeminiTokens(Struct):
    #: It includes `cached`. `thoughts` and `tool` are counted apart from `output` and `input`.
    input: Count | None = 0
    cached: Count | None = 0
    tool: Count | None = 0
    output: Count | None = 0
    thoughts: Count | None = 0


class _GeminiTool(Struct):
    id: str = ""
    name: str = ""
    args: Raw = Raw()
    result: Any = None
    status: str | None = None


class _GeminiRow(Struct, rename="camel"):
    """A message, the header, or a change to the header. The older form is one header that holds every message."""

    id: str = ""
    type: str = ""
    timestamp: str | None = None
    content: Raw = Raw()
    model: str | None = None
    tokens: _GeminiTokens | None = None
    tool_calls: list[_GeminiTool] | None = None
    session_id: str | None = None
    kind: str | None = None
    messages: "list[_GeminiRow]" = []
    change: "_GeminiRow | None" = field(default=None, name="$set")


_ROWS = msgspec.json.Decoder(_GeminiRow)


def read(file: BinaryIO, options: Options, skipped: SkippedRows) -> list[Session]:
    """Return the session in a chat of JSON Lines. This is a `TranscriptReader`."""
    return _sessions(read_rows(file, _ROWS, skipped), Path(printable(file.name)), options, skipped)


def read_document(document: bytes, path: Path, options: Options, skipped: SkippedRows) -> list[Session]:
    """Return the session in a chat that is one JSON `document`, read from `path`."""
    return _sessions([_ROWS.decode(document)], Path(printable(path)), options, skipped)


def _sessions(rows: Iterable[_GeminiRow], path: Path, options: Options, skipped: SkippedRows) -> list[Session]:
    session = Session(path.name.partition(".json")[0], [], shows_notices=bool(options.notice))
    messages: dict[str, _GeminiRow] = {}
    for row in rows:
        session.id = row.session_id or session.id
        # A subagent's chat lies in a folder that is named for the session which started it.
        if row.kind == "subagent" and path.parent.name not in ("", "chats"):
            session.parent = path.parent.name
            session.subagent = True
        for message in (row, *(row.change or row).messages):
            if message.type in _MESSAGE_TYPES:
                _keep(message, messages)
            elif message.type:
                skipped.unknown += 1
    _follow(messages.values(), session, options)
    if not session.calls and any(message.type == "gemini" for message in messages.values()):
        raise NoTokenCounts
    return [session]


def _keep(message: _GeminiRow, messages: dict[str, _GeminiRow]) -> None:
    """Keep the latest form of each message. One that the user rewound past stays, since it was paid for."""
    key = message.id = message.id or f"#{len(messages)}"
    if key in messages and message.tokens is None:
        message.tokens = messages[key].tokens
    messages[key] = message


def _follow(messages: Iterable[_GeminiRow], session: Session, options: Options) -> None:
    tools = ToolLog(options)
    upcoming = Call()
    for message in messages:
        if message.type == "user":
            text = text_of(message.content)
            upcoming.prompted += len(text)
            upcoming.nudged |= bool(session.calls) and options.is_notice(text)
        elif message.type == "error":
            session.ended = "crashed"
        elif message.type == "gemini":
            if message.tokens:
                upcoming.key = f"{session.id}/{message.id}"
                session.calls.append(_counted(upcoming, message, message.tokens))
                upcoming = Call()
            if session.calls:
                # A response's tools may be written as a message of their own, with no tokens.
                call = session.calls[-1]
                upcoming.nudged |= _follow_tools(message, call, tools)
                session.ended = "clean" if call.closed or not message.tool_calls else "killed"


def _counted(call: Call, message: _GeminiRow, tokens: _GeminiTokens) -> Call:
    call.time = seconds(message.timestamp)
    call.model = message.model or ""
    call.said = len(message.content)
    call.split_prompt((tokens.input or 0) + (tokens.tool or 0), tokens.cached or 0, 0)
    call.reasoning = tokens.thoughts or 0
    call.output = (tokens.output or 0) + call.reasoning
    return call


def _follow_tools(message: _GeminiRow, call: Call, tools: ToolLog) -> bool:
    """Return whether a result holds the wrap-up notice."""
    noticed = False
    for tool in message.tool_calls or ():
        tools.start(call, tool.id, tool.name, tool.args, server=_server_of(tool.name))
        if tool.result is not None and tool.id in tools.awaited:
            result = _result_text(tool.result)
            # A command that exits with an error still has the status "success".
            failed = tool.name == "run_shell_command" and _FAILED_COMMAND.search(result)
            noticed |= tools.finish(tool.id, result, tool.status == "success" and not failed)
    return noticed


def _server_of(name: str) -> str:
    """An MCP tool is `mcp_SERVER_TOOL`, or in older versions `SERVER__TOOL`."""
    if name.startswith("mcp_"):
        return name.split("_")[1]
    return name.rpartition("__")[0]


def _result_text(result: object) -> str:
    texts = []
    parts = result if isinstance(result, list) else [result]
    for part in parts:
        match part:
            case {"functionResponse": {"response": {"output": content} | {"error": content} | content}}:
                texts.append(text_of(content))
            case _:
                texts.append(text_of([part]))
    return "\n".join(texts)
