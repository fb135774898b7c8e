"""What each host loads, as data."""

import json
import posixpath
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..errors import InputError
from ..settings.documents import suggestion
from .tree import Tree, down_to

_JSON_COMMENT = re.compile(r'("(?:\\.|[^"\\])*+"?)|//.*|/\*(?s:.*?)(?:\*/|\Z)')


@dataclass(frozen=True)
class Rules:
    """A folder of rules. `globs` is the front matter key that ties a rule to files.

    A rule without it is eager if `eager_by_default`, or if it sets the key `always`. Otherwise the agent is shown its
    description, if `described`.
    """

    folder: str
    suffix: str
    globs: str
    eager_by_default: bool = False
    always: str = ""
    described: bool = False


@dataclass(frozen=True)
class Catalogue:
    """A folder of skills or the like. The agent is shown each one's name and description, and loads it on demand."""

    folder: str
    noun: str = "skill"
    suffix: str = "/SKILL.md"


@dataclass(frozen=True)
class Host:
    """A host reads these in each folder from the top of the repository down to where the session starts."""

    name: str
    files: tuple[str, ...]
    #: Whether only the first of `files` that has content loads from each folder.
    first_only: bool = False
    #: What stands in for `files` where no folder has any.
    fallback: tuple[str, ...] = ()
    rules: tuple[Rules, ...] = ()
    catalogues: tuple[Catalogue, ...] = ()
    description_keys: tuple[str, ...] = ("description",)
    description_characters: int | None = None
    #: The front matter key that keeps a skill's description from the agent.
    unlisted_key: str = ""
    lists_paths: bool = False
    import_hops: int = 0
    strips_comments: bool = False
    #: The cap on `files` together.
    max_bytes: int | None = None
    excludes: tuple[str, ...] = ()
    #: The host's settings file, and the field above that each of its keys sets.
    settings_file: str = ""
    settings_keys: Mapping[str, str] = field(default_factory=dict)
    inherits_settings: bool = False
    has_start_hook: bool = False


_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_CLAUDE_RULES = Rules(".claude/rules", ".md", "paths", eager_by_default=True)


def _skills(*homes: str) -> tuple[Catalogue, ...]:
    return tuple(Catalogue(f"{home}/skills") for home in homes)


_HOSTS = (
    Host(
        "claude-code",
        _CLAUDE_FILES,
        fallback=("AGENTS.md",),
        rules=(_CLAUDE_RULES,),
        catalogues=(
            *_skills(".claude"),
            Catalogue(".claude/commands", "command", ".md"),
            Catalogue(".claude/agents", "subagent", ".md"),
        ),
        description_keys=("description", "when_to_use"),
        description_characters=1536,
        unlisted_key="disable-model-invocation",
        import_hops=4,
        strips_comments=True,
        settings_file=".claude/settings.json",
        settings_keys={"claudeMdExcludes": "excludes", "hooks.SessionStart": "has_start_hook"},
    ),
    Host(
        "codex",
        ("AGENTS.override.md", "AGENTS.md"),
        first_only=True,
        catalogues=_skills(".agents", ".codex"),
        lists_paths=True,
        max_bytes=32 * 1024,
        settings_file=".codex/config.toml",
        settings_keys={"project_doc_max_bytes": "max_bytes", "project_doc_fallback_filenames": "more_files"},
        inherits_settings=True,
    ),
    Host(
        "cursor",
        ("AGENTS.md", ".cursorrules"),
        rules=(Rules(".cursor/rules", ".mdc", "globs", always="alwaysApply", described=True),),
        catalogues=_skills(".cursor", ".agents", ".claude", ".codex"),
        unlisted_key="disable-model-invocation",
    ),
    Host(
        "copilot",
        (".github/copilot-instructions.md", "AGENTS.md", *_CLAUDE_FILES),
        rules=(Rules(".github/instructions", ".instructions.md", "applyTo"), _CLAUDE_RULES),
        catalogues=_skills(".github", ".agents", ".claude"),
        unlisted_key="disable-model-invocation",
    ),
    Host(
        "gemini-cli",
        ("GEMINI.md",),
        catalogues=_skills(".gemini", ".agents"),
        import_hops=5,
        settings_file=".gemini/settings.json",
        settings_keys={"contextFileName": "files", "context.fileName": "files", "hooks.SessionStart": "has_start_hook"},
    ),
)
HOSTS = {host.name: host for host in _HOSTS}


def host_in(tree: Tree, name: str, start: str) -> Host:
    """Return a host as its committed settings change it, for a session that starts in the folder `start`."""
    if name not in HOSTS:
        raise InputError(f"unknown host {name!r}. {suggestion(str(name), list(HOSTS))}")
    host = HOSTS[name]
    for folder in down_to(start) if host.inherits_settings else [start]:
        real = tree.resolve(host.settings_file, folder)
        if real and tree.is_file(real):
            source = tree.label(posixpath.join(folder, host.settings_file))
            settings = _parse(tree.text(real), source)
            for key, setting in host.settings_keys.items():
                if (value := _look_up(settings, key)) is not None:
                    host = _with(host, setting, value, f"{source}: {key}")
    return host


def _parse(text: str, source: str) -> object:
    try:
        if source.endswith(".toml"):
            return tomllib.loads(text)
        return json.loads(_JSON_COMMENT.sub(lambda match: match[1] or "", text).strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: cannot be parsed: {error}. Correct it there.") from None


def _look_up(settings: Any, key: str) -> Any:
    for step in key.split("."):
        settings = settings.get(step) if isinstance(settings, dict) else None
    return settings


def _with(host: Host, setting: str, value: Any, source: str) -> Host:
    if setting == "has_start_hook":
        return replace(host, has_start_hook=bool(value))
    if setting == "max_bytes":
        if type(value) is not int:
            raise InputError(f"{source} must be a whole number. Correct it there.")
        return replace(host, max_bytes=value)
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise InputError(f"{source} must be a string or a list of strings. Correct it there.")
    if setting == "excludes":
        # The host matches absolute paths, so only a glob with no anchor means the same in every clone.
        return replace(host, excludes=tuple(name for name in names if name.startswith("**/")))
    kept = HOSTS[host.name].files if setting == "more_files" else ()
    return replace(host, files=(*kept, *filter(None, names)) or host.files)
