"""What is known of each host, as data. A new host is one more row of `HOSTS`.

The hook reads this table around every tool call, so it imports nothing else.
"""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

AS_OF = "January 2027"

#: The ways in which text reaches a model, each with what messages call it.
CHANNELS = {
    "result": "a tool result",
    "shell": "a command's output",
    "shell-error": "a failed command's output",
    "description": "a tool's description",
    "instructions": "a server's instructions",
    "hook": "a hook's output",
}


class ResultView(Enum):
    """What a host shows of an MCP result that has a `structuredContent`. Of any other, all show the content."""

    CONTENT = "the content blocks"
    STRUCTURED = "the structuredContent"
    STRUCTURED_AND_RESOURCES = "the structuredContent, and the blocks that are not text"
    UNKNOWN = "either, so each is held to the limit"


class SchemaRule(Enum):
    """What makes some host reject a tool, as messages word it."""

    ROOT_TYPE = 'its input schema lacks "type": "object"'
    TOP_LEVEL_UNION = "its input schema has anyOf, oneOf or allOf at the top level"
    DANGLING_REF = "a $ref in its schemas leads nowhere"
    TYPE_LIST = "a type in its input schema is a list"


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
    #: Of what is kept of a text that is too long, the share that is its start. The rest is its end.
    head_share: float = 1.0
    result_view: ResultView = ResultView.UNKNOWN
    #: The rules that users report it to enforce.
    rejects: tuple[SchemaRule, ...] = ()

    #: The context files that it reads in each folder, from the top of the repository down to where a session starts.
    files: tuple[str, ...] = ()
    #: Whether only the first of `files` that has content loads from each folder.
    first_only: bool = False
    #: What stands in for `files` where no folder has any.
    fallback: tuple[str, ...] = ()
    rules: tuple[Rules, ...] = ()
    catalogues: tuple[Catalogue, ...] = ()
    description_keys: tuple[str, ...] = ("description",)
    #: A skill's description is cut short past the first, and the skill is rejected past the second.
    description_characters: int | None = None
    longest_description: int | None = None
    #: How the settings list each skill that they name, such as `name-only` or `off`.
    skill_overrides: Mapping[str, str] = {}
    #: The front matter key that keeps a skill's description from the agent.
    unlisted_key: str = ""
    lists_paths: bool = False
    import_hops: int = 0
    strips_comments: bool = False
    #: The cap on `files` together.
    max_bytes: int | None = None
    excludes: tuple[str, ...] = ()
    #: More files that the settings make eager, as globs.
    instructions: tuple[str, ...] = ()
    #: The host's settings files, and the field that each of their keys sets. `more_files` adds to `files`.
    settings_files: tuple[str, ...] = ()
    settings_keys: Mapping[str, str] = {}
    inherits_settings: bool = False
    has_start_hook: bool = False
    #: The files that name a project's MCP servers, each with the key that holds them.
    server_files: Mapping[str, str] = {}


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
            # Where it loads tools up front. Through tool search, it is 16,384.
            "description": {"characters": 4_096},
            "instructions": {"characters": 4_096},
            "hook": {"characters": 10_000},
        },
        result_view=ResultView.STRUCTURED_AND_RESOURCES,
        rejects=(SchemaRule.ROOT_TYPE, SchemaRule.TOP_LEVEL_UNION, SchemaRule.DANGLING_REF),
        files=_CLAUDE_FILES,
        fallback=("AGENTS.md", ".claude/AGENTS.md"),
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
        settings_files=(".claude/settings.json",),
        settings_keys={
            "claudeMdExcludes": "excludes",
            "skillOverrides": "skill_overrides",
            "hooks.SessionStart": "has_start_hook",
        },
        server_files={".mcp.json": "mcpServers"},
    ),
    Host(
        "codex",
        # Its "10,000 tokens" are four bytes each, and an MCP result gets a fifth more.
        limits={"result": {"bytes": 48_000}, "shell": {"bytes": 40_000}},
        head_share=0.5,
        result_view=ResultView.STRUCTURED,
        files=("AGENTS.override.md", "AGENTS.md"),
        first_only=True,
        catalogues=_skills(".agents", ".codex"),
        longest_description=1024,
        lists_paths=True,
        max_bytes=32 * 1024,
        settings_files=(".codex/config.toml",),
        settings_keys={"project_doc_max_bytes": "max_bytes", "project_doc_fallback_filenames": "more_files"},
        inherits_settings=True,
        server_files={".codex/config.toml": "mcp_servers"},
    ),
    Host(
        "cursor",
        rejects=(SchemaRule.DANGLING_REF,),
        files=("AGENTS.md", "CLAUDE.md", ".cursorrules"),
        rules=(Rules(".cursor/rules", ".mdc", "globs", always="alwaysApply", described=True),),
        catalogues=_skills(".cursor", ".agents", ".claude", ".codex"),
        unlisted_key="disable-model-invocation",
        server_files={".cursor/mcp.json": "mcpServers"},
    ),
    Host(
        "copilot",
        files=(".github/copilot-instructions.md", "AGENTS.md", *_CLAUDE_FILES),
        rules=(Rules(".github/instructions", ".instructions.md", "applyTo"), _CLAUDE_RULES),
        catalogues=_skills(".github", ".agents", ".claude"),
        unlisted_key="disable-model-invocation",
        server_files={".vscode/mcp.json": "servers"},
    ),
    Host(
        "gemini-cli",
        limits={"result": {"characters": 40_000}, "shell": {"characters": 40_000}},
        head_share=0.2,
        result_view=ResultView.CONTENT,
        rejects=(SchemaRule.TYPE_LIST,),
        files=("GEMINI.md",),
        catalogues=_skills(".gemini", ".agents"),
        import_hops=5,
        settings_files=(".gemini/settings.json",),
        settings_keys={
            "contextFileName": "more_files",
            "context.fileName": "more_files",
            "hooks.SessionStart": "has_start_hook",
        },
        server_files={".gemini/settings.json": "mcpServers"},
    ),
    Host(
        "opencode",
        limits={"result": {"lines": 2_000, "bytes": 51_200}, "shell": {"lines": 2_000, "bytes": 51_200}},
        rejects=(SchemaRule.DANGLING_REF,),
        files=("AGENTS.md",),
        fallback=("CLAUDE.md",),
        catalogues=_skills(".opencode", ".claude", ".agents"),
        settings_files=("opencode.json", "opencode.jsonc"),
        settings_keys={"instructions": "instructions"},
        inherits_settings=True,
        server_files={"opencode.json": "mcp", "opencode.jsonc": "mcp"},
    ),
)
HOSTS = {host.name: host for host in _ROWS}
