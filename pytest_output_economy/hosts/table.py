"""What is known of each host, as data. A new host is one more row of `HOSTS`.

The hook reads this table around every tool call, so it imports nothing else.
"""

from collections.abc import Mapping
from typing import NamedTuple

AS_OF = "2026"

#: The ways in which text reaches a model, each with what messages call it.
CHANNELS = {
    "result": "a tool result",
    "shell": "a command's output",
    "shell-error": "a failed command's output",
    "description": "a tool's description",
    "instructions": "a server's instructions",
    "hook": "a hook's output",
}


class Rules(NamedTuple):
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


class Catalogue(NamedTuple):
    """A folder of skills or the like. The agent is shown each one's name and description, and loads it on demand."""

    folder: str
    noun: str = "skill"
    suffix: str = "/SKILL.md"


class Host(NamedTuple):
    """A program that runs an agent, such as Claude Code."""

    name: str

    #: The most that the host shows, by channel and unit, in the form of the `host-limits` setting.
    limits: Mapping[str, Mapping[str, int]] = {}
    #: Whether a text that is too long loses its middle, and not its end.
    cuts_middle: bool = False
    #: Whether an MCP result's `structuredContent` is shown in place of its text.
    prefers_structured: bool = False

    #: The context files that it reads in each folder, from the top of the repository down to where a session starts.
    files: tuple[str, ...] = ()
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
    settings_keys: Mapping[str, str] = {}
    inherits_settings: bool = False
    has_start_hook: bool = False


_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_CLAUDE_RULES = Rules(".claude/rules", ".md", "paths", eager_by_default=True)


def _skills(*homes: str) -> tuple[Catalogue, ...]:
    return tuple(Catalogue(f"{home}/skills") for home in homes)


_ROWS = (
    Host(
        "claude-code",
        limits={
            "result": {"characters": 50_000, "tokens": 25_000},
            "shell": {"characters": 30_000},
            "shell-error": {"characters": 10_000},
            "description": {"characters": 2_048},
            "instructions": {"characters": 2_048},
            "hook": {"characters": 10_000},
        },
        prefers_structured=True,
        files=_CLAUDE_FILES,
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
        limits={"result": {"tokens": 10_000}, "shell": {"tokens": 10_000}},
        cuts_middle=True,
        files=("AGENTS.override.md", "AGENTS.md"),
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
        files=("AGENTS.md", ".cursorrules"),
        rules=(Rules(".cursor/rules", ".mdc", "globs", always="alwaysApply", described=True),),
        catalogues=_skills(".cursor", ".agents", ".claude", ".codex"),
        unlisted_key="disable-model-invocation",
    ),
    Host(
        "copilot",
        files=(".github/copilot-instructions.md", "AGENTS.md", *_CLAUDE_FILES),
        rules=(Rules(".github/instructions", ".instructions.md", "applyTo"), _CLAUDE_RULES),
        catalogues=_skills(".github", ".agents", ".claude"),
        unlisted_key="disable-model-invocation",
    ),
    Host(
        "gemini-cli",
        limits={"result": {"characters": 40_000}, "shell": {"characters": 40_000}},
        files=("GEMINI.md",),
        catalogues=_skills(".gemini", ".agents"),
        import_hops=5,
        settings_file=".gemini/settings.json",
        settings_keys={"contextFileName": "files", "context.fileName": "files", "hooks.SessionStart": "has_start_hook"},
    ),
    Host(
        "opencode",
        limits={"result": {"lines": 2_000, "bytes": 51_200}, "shell": {"lines": 2_000, "bytes": 51_200}},
        files=("AGENTS.md",),
        fallback=("CLAUDE.md",),
        catalogues=_skills(".opencode", ".claude", ".agents"),
    ),
)
HOSTS = {host.name: host for host in _ROWS}
