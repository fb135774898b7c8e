"""The `*.economy.toml` file that `init` writes: its name, its place and its text."""

import configparser
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from ..declared.writing import toml_table
from ..files import read_text
from ..secrets import mask
from ..settings.documents import parse_toml

# Words that start a tool and do not name it.
_LAUNCHERS = re.compile(r"python[\d.]*|py|node|npx|p?npm|yarn|bunx?|deno|tsx|uvx?|pipx|poetry|(ba|z)?sh|env|run|exec")
_NO_NAME = re.compile(r"-|\w+=|\{env:")
_NAMELESS = ("index", "main", "cli", "__main__")
# Where pytest looks for its settings, in its order.
_PYTEST_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")

_HEADER = """\
# Output that agents read, held to the merge-base.
# Check: pytest --output-economy    Update: pytest --output-economy-update
"""
_KEEP_IDEA = "# keep = { summary = 'Found \\d+' }  # facts that the agent needs, which must never go\n"
_CAP_IDEA = "# max_bytes = 20_000  # a cap that no waiver lifts\n"


def name_for(argv: Sequence[str], project: str) -> str:
    """Return the tool's name and its subcommands, as in `ruff.check.help`. `project` stands in for a nameless tool."""
    words = [word for word in argv if not _LAUNCHERS.fullmatch(PurePath(word).stem) and not _NO_NAME.match(word)]
    without_version = re.sub(r"(?<=\w)(@|==).*", "", (words or argv)[0])
    tool = PurePath(without_version).stem
    if tool in _NAMELESS or not re.fullmatch(r"[\w.-]+", tool):
        tool = project
    parts = [slug(tool) or "cli"]
    parts += [word for word in words[1:3] if re.fullmatch("[a-z][a-z-]*", word)]
    if "--help" in argv or "-h" in argv:
        parts.append("help")
    return ".".join(parts)


def slug(text: str) -> str:
    return re.sub(r"[^\w.]+", "-", text.lower()).strip("-.")[:60]


def folder_for(root: Path, here: Path) -> Path:
    """Return `here`, unless pytest's `testpaths` would leave a file there uncollected."""
    folders = []
    for glob in _testpaths(root):
        if (root / glob).is_dir():
            folders.append((root / glob).resolve())
        elif not PurePath(glob).is_absolute():
            folders += [path.resolve() for path in sorted(root.glob(glob)) if path.is_dir()]
    if not folders or any(map(here.is_relative_to, folders)):
        return here
    return folders[0]


def _testpaths(root: Path) -> list[str]:
    for name in filter(lambda name: (root / name).is_file(), _PYTEST_FILES):
        text = read_text(root / name, name)
        if name.endswith(".toml"):
            document = parse_toml(text, name)
            table = document.get("tool", document).get("pytest", {})
            paths = table.get("ini_options", table).get("testpaths", "")
        else:
            parser = configparser.ConfigParser(interpolation=None, strict=False)
            with suppress(configparser.Error):  # pytest reports it.
                parser.read_string(text)
            paths = parser.get("tool:pytest" if name == "setup.cfg" else "pytest", "testpaths", fallback="")
        if paths:
            return paths.split() if isinstance(paths, str) else list(paths)
    return []


def command_tables(keys: Mapping[str, Any]) -> str:
    """Return the text of a file with one `[[surface]]` of these `keys`."""
    ideas = _CAP_IDEA if "keep" in keys else _KEEP_IDEA + _CAP_IDEA
    return _HEADER + toml_table("surface", keys) + ideas


def server_tables(
    keys: Mapping[str, Any], calls: Sequence[Mapping[str, Any]], tools: Sequence[Mapping[str, Any]]
) -> str:
    """Return the text of a file with one `[[mcp]]`, its `calls`, and a call of another of its `tools` to uncomment."""
    text = _HEADER + toml_table("mcp", keys)
    for call in calls:
        text += toml_table("mcp.calls", call)
    called = {call["tool"] for call in calls}
    others = [tool for tool in tools if tool["name"] not in called]
    if others:
        tool = next(filter(is_read_only, others), others[0])
        idea = {"name": tool["name"], "tool": tool["name"], "arguments": dict.fromkeys(required_arguments(tool), "...")}
        text += "\n# Results cost more than the tool list. Add the calls that agents make most:"
        text += mask(toml_table("mcp.calls", idea, prefix="# "))
    return text


def is_read_only(tool: Mapping[str, Any]) -> bool:
    """Whether a tool, as its server lists it, says that it changes nothing."""
    annotations = tool.get("annotations")
    return isinstance(annotations, dict) and annotations.get("readOnlyHint") is True


def required_arguments(tool: Mapping[str, Any]) -> list[str]:
    """Return the names of the arguments that a tool's schema requires."""
    match tool["inputSchema"]:
        case {"required": list(names)}:
            return [str(name) for name in names]
    return []
