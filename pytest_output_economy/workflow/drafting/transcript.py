"""The calls of one MCP server, or of one program, in a transcript."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from ...errors import InputError
from ...metrics.forms.failure import text_is_error
from ...metrics.sample import Sample
from ...sessions import Options, Overwrite, ToolUse
from ...sessions.history import read_history
from ...sessions.tools import decoded, shell_command, text_of
from ...wording import listing
from .calls import RecordedCall, Recording

# Words that a shell passes on as they are: no pipe, redirection, variable, glob, comment or second command.
_PLAIN_COMMAND = re.compile(r"""(?:[\w@%+=:,./^ \t-]|(?<=\w)[~#]|'[^']*+'|"(?:[^"$`\\]|\\[^$`\n])*+"|\\.)++""")
# What a host puts before an output: Codex's header, or Claude Code's exit code.
_HEADER = re.compile(r"\A(?:(?:[A-Z][^\n]{0,80}\n){0,5}?Wall time.*\n(?:[A-Z].*\n){0,5}?Output:\n?|Exit code \d+\n?)")
_STOPPED_BY_HOST = re.compile(
    r"<tool_use_error>|The user doesn't want to|\[Request interrupted|Permission (?:to use|for this)"
    r"|Claude requested permissions|This command requires approval|PreToolUse:"
    r"|aborted\b|user (?:cancelled|rejected)|exec command rejected|unsupported call"
)
# Codex does not record whether an MCP result was an error.
_MCP_ERROR = re.compile(r"MCP error -?\d+: |Error executing tool |Input validation error|tool call error|Access denied")


class _Used(NamedTuple):
    """A tool's use. `turn` numbers the model's responses: the calls of one cannot see each other's results."""

    turn: int
    name: str
    #: The MCP server that has the tool; empty for one of the host's own.
    server: str
    arguments: Any
    result: str
    failed: bool


def server_calls(transcript: Path, server: str, tools: Sequence[Mapping[str, Any]]) -> Recording:
    """Return the calls of the MCP server that the host knew as `server`. `tools` is the list that it has now."""
    recording = Recording(tools={tool["name"]: tool for tool in tools})
    real_names = {_as_hosts_write(name): name for name in recording.tools}
    servers = set()
    for used in _uses(transcript):
        if used.server:
            servers.add(used.server)
        if _as_hosts_write(used.server) != _as_hosts_write(server):
            continue
        tool = used.name.removeprefix(f"mcp__{used.server}__")
        if tool not in recording.tools:
            tool = real_names.get(_as_hosts_write(tool), "")
        if not tool:
            recording.leave_out("a tool that the server no longer lists")
        elif _STOPPED_BY_HOST.match(used.result):
            recording.leave_out("stopped by the host")
        else:
            failed = used.failed or bool(_MCP_ERROR.match(used.result)) or text_is_error(used.result)
            result = _tool_result(used.result, failed)
            recording.calls.append(RecordedCall(tool, used.arguments or {}, result, used.turn, used.turn))
    if servers and not recording.calls and not recording.left_out:
        raise InputError(f"{transcript} has no call of the server {server!r}. It calls: {listing(sorted(servers))}.")
    return recording


def program_calls(transcript: Path, program: str) -> Recording:
    """Return the plain invocations of `program`, and count the other commands that run it."""
    recording = Recording()
    program = PurePath(program).name
    mention = re.compile(rf"(?:^|[\s|;&(`/]){re.escape(program)}(?![\w./-])")
    for used in _uses(transcript):
        script = _script(used)
        if not mention.search(script):
            continue
        words = plain_words(script)
        if not words or re.match(r"\w+=", words[0]) or used.arguments.get("run_in_background"):
            recording.leave_out("in a pipe or a script")
        elif PurePath(words[0]).name != program:
            recording.leave_out("named by another command")
        elif used.failed and _STOPPED_BY_HOST.match(used.result):
            recording.leave_out("stopped by the host")
        else:
            result = Sample.of_text(_command_output(used.result), failed=used.failed)
            cwd = str(used.arguments.get("workdir") or "")
            recording.calls.append(RecordedCall("", words, result, used.turn, used.turn, cwd))
    return recording


def plain_words(script: str) -> list[str]:
    """Return the words of a shell command that needs no shell, or else none."""
    # Both streams are measured anyway.
    script = script.strip().removesuffix(" 2>&1")
    return shlex.split(script) if _PLAIN_COMMAND.fullmatch(script) else []


def _uses(transcript: Path) -> Iterator[_Used]:
    turn = 0
    for session in read_history([transcript], Options(inspect=_keep_text)):
        for call in session.calls:
            turn += 1
            for use in call.tools:
                if use.signature:
                    arguments, result = json.loads(use.signature)
                    server = use.subject if use.cause == "mcp" else ""
                    yield _Used(turn, use.name, server, arguments, _HEADER.sub("", result), use.ok is False)


def _keep_text(use: ToolUse, arguments: object, result: str, overwrites: Sequence[Overwrite]) -> None:
    """A session keeps no text but each use's signature, so the whole call and its result are made the signature."""
    use.signature = json.dumps([arguments, result])


def _as_hosts_write(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "_", name)


def _script(used: _Used) -> str:
    if used.name == "exec" and isinstance(used.arguments, str):
        return "; " + used.arguments.replace('"', " ")  # Codex's JavaScript, which is only counted.
    if used.server or not isinstance(used.arguments, dict):
        return ""
    return shell_command(used.arguments)


def _tool_result(text: str, failed: bool) -> Sample:
    """Undo what a host does to a result: it shows `structuredContent` if there is one, and Codex lists the blocks."""
    match decoded(text):
        case {"result": str(inner), **others} | {"content": str(inner), **others} if not others:
            text = inner
        case [{"type": "text", "text": str()}, *_] as blocks:
            text = text_of(blocks)
    return Sample.of_text(text, failed=failed)


def _command_output(text: str) -> str:
    match decoded(text):
        case {"output": str(output), "metadata": {"exit_code": _}}:
            return output  # Early versions of Codex wrap it.
    return text
