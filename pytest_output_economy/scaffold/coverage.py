"""Find the tools of a gated tool list whose results nothing gates."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..declared.reading import SUFFIX, parse_declarations
from ..declared.sources import Declaration, picked
from ..errors import InputError
from ..files import read_text
from ..gate.baseline import Entries
from ..git import Repository
from ..settings import is_package
from ..wording import count, listing

_MOST_NAMED = 20


@dataclass(frozen=True)
class ToolCoverage:
    """The tools of one list, and those of them that have no gated result."""

    surface: str
    tools: list[str]
    ungated: list[str]

    def sentence(self) -> str:
        if not self.ungated:
            return f"{self.surface}: every tool has a gated result"
        share = f"{len(self.ungated):,} of {count(len(self.tools), 'tool')}"
        return f"{self.surface}: no gated result for {share}: {listing(self.ungated, _MOST_NAMED)}"


def find_coverage(root: Path, baseline: Entries) -> list[ToolCoverage]:
    """Return the coverage of each tool list in the `baseline` of the project at `root`.

    A result is gated if an entry of a `*.economy.toml` file calls the tool. What a Python test calls is not known
    without running it, so there the surface `notes.search` stands for the tool `search` of the list `notes.tools`.
    """
    lists = {}
    for surface, entry in baseline.items():
        if tools := [name for name, part in entry.get("parts", {}).items() if part.get("type") == "tool"]:
            lists[surface] = tools
    entries = list(_declared_entries(root)) if lists else []
    called = _called_tools(entries, lists)
    results = _undeclared_results(entries, baseline) - lists.keys()

    coverage = []
    for surface, tools in lists.items():
        prefix = surface.removesuffix("tools")
        ungated = [tool for tool in tools if (surface, tool) not in called and prefix + tool not in results]
        coverage.append(ToolCoverage(surface, tools, ungated))
    return coverage


def _called_tools(entries: list[Declaration], lists: dict[str, list[str]]) -> set[tuple[str, str]]:
    """Return the list and the name of each tool that an entry calls with success."""
    servers = {f"{entry['name']}.tools": _server(entry) for entry in entries}
    called: set[tuple[str, str]] = set()
    for entry in entries:
        for call in entry.get("calls") or entry.get("step") or [entry]:
            offering = [surface for surface, tools in lists.items() if call.get("tool") in tools]
            if len(offering) > 1:
                offering = [surface for surface in offering if servers.get(surface) == _server(entry)]
            if not call.get("error"):
                called.update((surface, call["tool"]) for surface in offering)
    return called


def _undeclared_results(entries: list[Declaration], baseline: Entries) -> set[str]:
    """Return the surfaces that are no errors, other than the calls of an `[[mcp]]`, whose tools are known."""
    results = {name for name, stored in baseline.items() if not stored.get("definition", {}).get("error")}
    for entry in entries:
        results -= {f"{entry['name']}.{call['name']}" for call in entry.get("calls", ())}
    return results


def _server(entry: Declaration) -> dict[str, Any]:
    return picked(entry, "command", "url", "server")


def _declared_entries(root: Path) -> Iterator[Declaration]:
    """Yield each entry that can call a tool."""
    for path in _declaration_files(root):
        try:
            document = parse_declarations(read_text(path), path.name)
        except InputError:
            continue  # It gates nothing, and pytest says what is wrong with it.
        for kind in ("mcp", "workflow", "scale"):
            yield from document.get(kind, ())


def _declaration_files(root: Path) -> Iterator[Path]:
    if repository := Repository.holding(root):
        names = repository.records("ls-files", "-z", "--cached", "--others", "--exclude-standard", f"*{SUFFIX}")
        paths = [repository.top / name for name in names]
    else:
        paths = list(root.rglob(f"*{SUFFIX}"))
    for path in paths:
        folders_between = [folder for folder in path.parents if root in folder.parents]
        if root in path.parents and not any(map(is_package, folders_between)):
            yield path
