"""Try a command or a server, and draft the entry that gates it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..capture.excerpt import tail
from ..capture.process import CaptureFailed
from ..declared.sources import Declaration, server_of, value_of
from ..errors import InputError
from ..metrics.measuring import measure
from ..metrics.path_placeholders import PathPlaceholders
from ..secrets import has_secret, mask
from ..wording import clip
from .error_keeps import error_keeps
from .toml_file import is_read_only, required_arguments, slug
from .trial import SEEDS, Trial, compare_runs

_LISTINGS = ("tools", "instructions")
_SUFFIX = r"(?:[-+.]?\w)*"
#: A number of three parts that is no IP address, and one of two parts that is said to be a version.
_VERSIONS = (
    rf"(?<![\w.])v?\d+\.\d+\.\d++(?!\.\d){_SUFFIX}",
    rf"(?:\A\S+ |\bv|[Vv]ersion:? )(\d+\.\d+{_SUFFIX})",
)


@dataclass(frozen=True)
class EntryDraft:
    """An entry that is ready to be written, with what its trial showed."""

    name: str
    #: The entry's keys, other than its name and what it runs.
    options: dict[str, Any]
    #: By the name of the surface.
    trials: dict[str, Trial]
    #: A server's tools, the tables of the calls to make, and a sentence on each call that gets no table.
    tools: list[dict[str, Any]] = field(default_factory=list)
    calls: list[dict[str, Any]] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def draft_command(
    source: Declaration, name: str, folder: Path, placeholders: PathPlaceholders, *, error: bool
) -> EntryDraft:
    """Try the command of `source`, an entry of a file in `folder`. With `error`, it is meant to fail."""
    program = source["run"][0]
    runs: list[Any] = []
    for seed in SEEDS:
        done = value_of(_with_seed(source, seed), folder)
        when = " when it was run again" if runs else ""
        if bool(done.returncode) != error:
            advice = "Leave out --error." if error else "If that is the output to gate, add --error."
            said = tail("output", (done.stdout + done.stderr).encode())
            raise CaptureFailed(f"{program} exited with code {done.returncode}{when}. {advice}{said}")
        if not (done.stdout or done.stderr):
            advice = "If it is an MCP server, add --mcp."
            raise InputError(f"{program} printed nothing{when}, so there is nothing to gate. {advice}")
        runs.append(done)

    first = measure(runs[0])
    is_help = "--help" in source["run"] or bool(first.floors.views["text"].get("help"))
    version = version_scrub(first.text) if is_help else None
    trial = compare_runs(runs, placeholders, [version] if version else [])
    options = _scrub_option(trial)
    if error:
        options |= {"error": True, "keep": error_keeps(trial.measurement)}
    elif is_help:
        options["sample"] = True
    return EntryDraft(name, options, {name: trial})


def draft_server(
    source: Declaration, name: str | None, folder: Path, placeholders: PathPlaceholders, *, call_read_only: bool
) -> EntryDraft:
    """Try the server of `source`, an entry of a file in `folder`. With no `name`, it takes the server's own."""
    listings: dict[str, list[Any]] = {key: [] for key in _LISTINGS}
    replies: dict[str, list[Any]] = {}
    for seed in SEEDS:
        with server_of(_with_seed(source, seed), folder) as server:
            name = name or slug(mask(server.name)) or "server"
            tools = server.tools()
            listings["tools"].append(tools)
            listings["instructions"].append(server.instructions)
            if call_read_only:
                for tool in _safe_to_call(tools):
                    replies.setdefault(tool, []).append(server.call(tool))

    draft = EntryDraft(str(name), {}, {}, tools=listings["tools"][0])
    for key, values in listings.items():
        trial = draft.trials[f"{name}.{key}"] = compare_runs(values, placeholders)
        if trial.scrubs:
            draft.options[key] = _scrub_option(trial)
    for tool, values in replies.items():
        if why := _add_call(draft, tool, values, placeholders):
            draft.left_out.append(f"Left out {tool}, since {why}")
    if call_read_only and not replies:
        draft.left_out.append("Called no tool, since none is both marked read-only and free of required arguments.")
    return draft


def version_scrub(text: str) -> str | None:
    """Return a scrub for the version number in a help text, if it has one."""
    return next((pattern for pattern in _VERSIONS if re.search(pattern, text)), None)


def _with_seed(source: Declaration, seed: str) -> Declaration:
    return {**source, "env": {"PYTHONHASHSEED": seed}}


def _scrub_option(trial: Trial) -> dict[str, Any]:
    return {"scrub": trial.scrubs} if trial.scrubs else {}


def _safe_to_call(tools: list[dict[str, Any]]) -> list[str]:
    """A call goes by name, so where two tools share one, both must be safe."""
    unsafe = {tool["name"] for tool in tools if not _is_safe(tool)}
    return [name for name in dict.fromkeys(tool["name"] for tool in tools) if name not in unsafe]


def _is_safe(tool: Mapping[str, Any]) -> bool:
    return is_read_only(tool) and not required_arguments(tool) and not has_secret(tool["name"])


def _add_call(draft: EntryDraft, tool: str, replies: list[Any], placeholders: PathPlaceholders) -> str | None:
    """Add a call of `tool`, or else return why its `replies` cannot be gated."""
    for reply in replies:
        if reply.is_error or measure(reply).floors.views["text"].get("reads_as_error"):
            return f"it answers with an error: {clip(reply.text, 100)}"
    if len(replies) < len(SEEDS):
        return "the server does not always offer it."
    trial = compare_runs(replies, placeholders)
    if not trial.is_steady:
        return "its result varies between runs, and no scrub was found."
    name = f"{tool}.result" if tool in _LISTINGS else tool
    draft.trials[f"{draft.name}.{name}"] = trial
    draft.calls.append({"name": name, "tool": tool, **_scrub_option(trial)})
    return None
