"""The changes that would save most. Each saving is an estimate, and says what it assumes."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ..wording import clip, count
from .causes import CostByCause, Culprit

_MOST_CHANGES = 3
# A file that is read in pieces smaller than this gains nothing from being split.
_LARGE_READ_BYTES = 4_000
# These print what they are pointed at, so there is no output of their own to gate.
_FILE_PRINTERS = {"awk", "cat", "find", "grep", "head", "ls", "nl", "rg", "sed", "tail"}


@dataclass(frozen=True)
class SuggestedChange:
    #: `compact`, `rebuilds`, `prefix`, `file`, `server` or `program`.
    kind: str
    title: str
    #: None where nothing has a price.
    saving_usd: float | None
    assumes: str
    step: str
    #: What ranks the changes where there are no prices. None for one that is worked out in dollars.
    saving_tokens: int | None = None
    estimate: bool = True


def best_changes(breakdown: CostByCause) -> list[SuggestedChange]:
    """Return up to three changes, the largest saving first. Savings overlap, so they do not add up."""
    changes = [*_habits(breakdown), *_prefix(breakdown), *_files(breakdown), *_servers(breakdown)]
    changes += _programs(breakdown)
    changes = [change for change in changes if change.saving_usd or change.saving_tokens]
    changes.sort(key=lambda change: (change.saving_usd or 0, change.saving_tokens or 0), reverse=True)
    return changes[:_MOST_CHANGES]


def _habits(breakdown: CostByCause) -> Iterator[SuggestedChange]:
    compaction = breakdown.compaction
    rebuilds = breakdown.cache_rebuilds
    if compaction and compaction.context_tokens:
        yield SuggestedChange(
            "compact",
            f"Compact at {compaction.context_tokens:,} tokens of context",
            compaction.saving_usd,
            f"{count(compaction.compactions, 'more compaction')} would not have lengthened the work",
            "Set CLAUDE_CODE_AUTO_COMPACT_WINDOW, or Codex's model_auto_compact_token_limit, or run /compact there.",
        )
    if rebuilds.after_idle_cost_usd:
        yield SuggestedChange(
            "rebuilds",
            f"Do not resume a long conversation after a break ({count(rebuilds.after_idle, 'rebuild')} of the cache)",
            round(rebuilds.after_idle_cost_usd / 2, 8),
            "half of that context was no longer needed",
            "Compact before a break, or start a new session after it.",
        )


def _prefix(breakdown: CostByCause) -> Iterator[SuggestedChange]:
    if breakdown.prefix_tokens is None:
        return
    prefix = breakdown.causes["prefix"]
    yield SuggestedChange(
        "prefix",
        f"Trim the context files and tool lists in the prefix of {breakdown.prefix_tokens:,} tokens",
        _divided(prefix.cost_usd, 5),
        "a fifth of the prefix can go",
        "List the files that load, and their sizes: output-economy context",
        prefix.tokens // 5,
    )


def _files(breakdown: CostByCause) -> Iterator[SuggestedChange]:
    for file in breakdown.files:
        # Claude Code spills a long output to `tool-results`. Nobody can split that.
        if file.uses and file.bytes >= _LARGE_READ_BYTES * file.uses and "tool-results" not in file.name:
            step = f"Split it, or have it read by line range: {count(file.uses, 'read')} returned {file.bytes:,} bytes."
            yield _halving("file", f"Split {clip(file.name, 200)}", [file], step)


def _servers(breakdown: CostByCause) -> Iterator[SuggestedChange]:
    servers = defaultdict(list)
    for tool in breakdown.mcp_tools:
        servers[tool.server].append(tool)
    for server, tools in servers.items():
        step = f"{_recording_step(server)} --server {shlex.quote(server)} -- COMMAND"
        yield _halving("server", f"Gate the MCP server {clip(server)}", tools, step)


def _programs(breakdown: CostByCause) -> Iterator[SuggestedChange]:
    for program in breakdown.programs:
        if program.name not in _FILE_PRINTERS:
            step = f"{_recording_step(program.name)} --program {shlex.quote(program.name)}"
            yield _halving("program", f"Gate the output of {program.name}", [program], step)


def _recording_step(subject: str) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "-", subject).strip("-") or "tool"
    return f"Record its calls as a test, then cut: output-economy record --name {name} --from SESSION"


def _halving(kind: str, title: str, culprits: list[Culprit], step: str) -> SuggestedChange:
    cost = None
    if culprits[0].cost_usd is not None:
        cost = sum(each.cost_usd or 0 for each in culprits)
    tokens = sum(each.tokens for each in culprits)
    return SuggestedChange(kind, title, _divided(cost, 2), "half as much comes back", step, tokens // 2)


def _divided(dollars: float | None, divisor: int) -> float | None:
    return None if dollars is None else round(dollars / divisor, 8)
