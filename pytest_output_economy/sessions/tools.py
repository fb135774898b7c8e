"""Follow each tool from its call to its result, and reduce the pair to figures."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from .model import Call, ToolUse
from .shell import commits_made, may_commit
from .tool_kinds import CAUSE_OF_TOOL, PATCH, classify, path_in

_EDITORS = {name for name, cause in CAUSE_OF_TOOL.items() if cause == "edits"}
# These return a file's text. A notice in that was not sent to the agent, but only read by it.
_FILE_TOOLS = {name for name, cause in CAUSE_OF_TOOL.items() if cause in ("edits", "reads", "search")}
# Codex's `exec` tool takes JavaScript, which runs commands as `tools.exec_command({cmd: "..."})`.
_SCRIPTED_COMMAND = re.compile(r"""\bcmd["']?\s*:\s*(["'`])((?:(?!\1)[^\\]|\\.)*+)\1""", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update) File: (.*)\n((?:\+.*\n)*)", re.MULTILINE)


class Overwrite(NamedTuple):
    """A write over a whole file, with the old text or the lines of a unified diff where either is known."""

    after: str
    before: str | None = None
    patch: Sequence[str] = ()


#: Given a use, its arguments, its result and the files that it overwrote, fills in more of the use.
Inspector = Callable[[ToolUse, object, str, Sequence[Overwrite]], None]


class Options(NamedTuple):
    """What to look for in a transcript."""

    #: Fits a shell command, or a tool's name, that closes a unit of work when it succeeds. None stands for a commit.
    closes: re.Pattern[str] | None = None
    #: Fits the wrap-up notice.
    notice: re.Pattern[str] | None = None
    #: Set where `Call.tools` is wanted. It runs while the text is at hand, so that none of it is kept.
    inspect: Inspector | None = None
    #: Whether `Call.edited` is wanted.
    edits: bool = False
    #: Whether `ToolUse.signature` is wanted. It needs `inspect`.
    signatures: bool = False

    @property
    def commits_only(self) -> bool:
        """Whether a reader may pass over any tool call that lacks the word `commit`."""
        return not any(self)

    def is_notice(self, text: str) -> bool:
        return self.notice is not None and self.notice.search(text) is not None


class ToolLog:
    """The tools of one transcript. It sets `edited`, `closed` and `tools` on the calls that asked for them."""

    def __init__(self, options: Options, is_whole: bool = False) -> None:
        """`is_whole` says that no other file continues this transcript's threads, which makes reading quicker."""
        self._options = options
        self._signer = None
        if options.signatures:
            from .signatures import Signer

            self._signer = Signer(is_whole)
        # Telling whether a call edited needs no result.
        self._only_commit_results = options._replace(edits=False).commits_only
        self._started: set[tuple[str, str]] = set()
        self._written: dict[str, str] = {}
        #: The uses whose results are wanted and yet to come. A reader need not decode any other result.
        self.awaited: dict[str, tuple[Call, ToolUse, object, str]] = {}

    def start(self, call: Call, id: str, name: str, arguments: object, server: str = "") -> None:
        """Note that `call` asked for a tool. `arguments` is JSON, which may be left undecoded as `msgspec.Raw`.

        `server` names the MCP server of a tool that is not called `mcp__SERVER__TOOL`.
        """
        call.edited |= name in _EDITORS
        if self._only_commit_results and (name in _EDITORS or not self._may_matter(arguments)):
            return
        if (call.key, id) in self._started:
            return
        self._started.add((call.key, id))
        given = arguments
        if isinstance(arguments, msgspec.Raw):
            arguments = decoded(arguments)
        if name == "exec" and isinstance(arguments, str):
            command = _scripted_commands(arguments)
        else:
            command = shell_command(arguments)
        call.edited |= PATCH in command
        if self._only_commit_results and "commit" not in command:
            return
        use = ToolUse(id, name)
        self.awaited[id] = call, use, arguments, command
        if self._options.inspect:
            use.sent = len(given if isinstance(given, msgspec.Raw) else str(given))
            use.cause, use.subject = ("mcp", server) if server else classify(name, arguments, command)
            call.tools += (use,)

    def finish(self, id: str, result: str, ok: bool | None, overwrites: Sequence[Overwrite] | None = None) -> bool:
        """Note the `result` of the use with this `id`, and return whether it holds the wrap-up notice.

        `ok` is None where the transcript does not say whether the tool succeeded. `overwrites` are the files that it
        wrote over. Without them, a write is compared with the last one to that file in this transcript.
        """
        if id not in self.awaited:
            return False
        call, use, arguments, command = self.awaited.pop(id)
        call.closed += self._units_closed(use.name, command, result, ok)
        if self._options.inspect:
            use.ok = ok
            use.bytes = len(result.encode(errors="replace"))
            inferred = []
            if use.name in _EDITORS and ok is not False:
                inferred = self._overwrites(arguments)
            if overwrites is None:
                overwrites = inferred
            self._options.inspect(use, arguments, result, overwrites)
        if self._signer:
            self._signer.add(call.thread, use, arguments, result)
        return use.name not in _FILE_TOOLS and self._options.is_notice(result)

    def _may_matter(self, arguments: object) -> bool:
        """Whether the arguments may commit or patch, as far as that shows without decoding them."""
        if not isinstance(arguments, msgspec.Raw) or may_commit(arguments):
            return True
        return self._options.edits and PATCH.encode() in bytes(arguments)

    def _units_closed(self, name: str, command: str, result: str, ok: bool | None) -> int:
        pattern = self._options.closes
        if pattern is None:
            return commits_made(command, result, ok)
        if ok and (pattern.search(command) or pattern.search(name)):
            return 1
        return 0

    def _overwrites(self, arguments: object) -> list[Overwrite]:
        overwrites = []
        for path, text in _files_changed(arguments):
            before = self._written.pop(path, None)
            if text is not None:
                self._written[path] = text
                # A patch says when it adds a file; a plain write does not say whether one was there.
                if before is not None or not isinstance(arguments, str):
                    overwrites.append(Overwrite(text, before))
        return overwrites


def decoded(raw: msgspec.Raw | str) -> Any:
    """Return the value of some JSON, or None where there is none that can be read."""
    try:
        return msgspec.json.decode(raw)
    except (ValueError, RecursionError):
        if isinstance(raw, msgspec.Raw) and raw:
            # A tool may have printed a byte that is not UTF-8.
            return decoded(bytes(raw).decode(errors="replace"))
        return None


def text_of(content: object) -> str:
    """Return the text of a message's or a result's content: a string, or a list of blocks. Images have none."""
    if isinstance(content, msgspec.Raw):
        content = decoded(content)
    if isinstance(content, list):
        texts = []
        for block in content:
            text = block.get("text") if isinstance(block, dict) else block
            if isinstance(text, str):
                texts.append(text)
        return "\n".join(texts)
    if isinstance(content, dict):
        return msgspec.json.encode(content).decode()
    return content if isinstance(content, str) else ""


def shell_command(arguments: object) -> str:
    """Return the command line in a tool's decoded `arguments`, or an empty string if they have none."""
    if not isinstance(arguments, Mapping):
        return ""
    command = arguments.get("command") or arguments.get("cmd") or arguments.get("keystrokes")
    if isinstance(command, list):
        words = list(map(str, command))
        if len(words) == 3 and words[1] in ("-c", "-lc", "-Command"):
            return words[2]
        import shlex

        return shlex.join(words)
    return command if isinstance(command, str) else ""


def _scripted_commands(script: str) -> str:
    """Return the shell commands in a script, a line each."""
    commands = [_ESCAPE.sub(_unescaped, found[2]) for found in _SCRIPTED_COMMAND.finditer(script)]
    if PATCH in script:
        commands.append(f"# {PATCH}")
    return "\n".join(commands)


def _unescaped(escape: re.Match[str]) -> str:
    return {"n": "\n", "t": "\t"}.get(escape[1], escape[1])


def _files_changed(arguments: object) -> list[tuple[str, str | None]]:
    """Return each path that an editor changed, with its whole new text if it was given."""
    if isinstance(arguments, str):
        changed: list[tuple[str, str | None]] = []
        for action, path, lines in _PATCHED_FILE.findall(arguments):
            if action == "Add":
                changed.append((path, re.sub(r"(?m)^\+", "", lines)))
            else:
                changed.append((path, None))
        return changed
    if not isinstance(arguments, Mapping):
        return []
    content = arguments.get("content")
    return [(path_in(arguments), content if isinstance(content, str) else None)]
