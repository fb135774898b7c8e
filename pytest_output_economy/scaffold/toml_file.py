"""The `*.economy.toml` file that `init` writes: its name, its place and its text."""

import configparser
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from ..files import read_text
from ..secrets import is_secret_name
from ..settings.documents import parse_toml

# Words that start a tool and do not name it.
_LAUNCHERS = re.compile(r"python[\d.]*|py|node|npx|p?npm|yarn|bunx?|deno|tsx|uvx?|pipx|poetry|(ba|z)?sh|env|run|exec")
_NAMELESS = ("index", "main", "cli", "__main__")
# Where pytest looks for its settings, in its order.
_PYTEST_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")

_HEADER = """\
# Output that agents read, held to the merge-base.
# Check: pytest --output-economy    Update: pytest --output-economy-update
"""
KEEP_IDEA = "# keep = { summary = 'Found \\d+' }  # facts that the agent needs, which must never go\n"
CAP_IDEA = "# max_bytes = 20_000  # a cap that no waiver lifts\n"


def name_for(argv: Sequence[str], project: str) -> str:
    """Return the tool's name and its subcommands, as in `ruff.check.help`."""
    words = [word for word in argv if not _LAUNCHERS.fullmatch(PurePath(word).stem) and not re.match(r"-|\w+=", word)]
    tool = PurePath(re.sub(r"(?<=\w)(@|==).*", "", words[0])).stem if words else PurePath(argv[0]).stem
    if tool in _NAMELESS or not re.fullmatch(r"[\w.-]+", tool):
        tool = project
    subcommands = [word for word in words[1:3] if re.fullmatch("[a-z][a-z-]*", word)]
    return ".".join([slug(tool) or "cli", *subcommands, *["help"] * ("--help" in argv or "-h" in argv)])


def slug(text: str) -> str:
    return re.sub(r"[^\w.]+", "-", text.lower()).strip("-.")[:60]


def folder_for(root: Path, here: Path) -> Path:
    """Return `here`, unless pytest's `testpaths` would leave a file there uncollected."""
    globs = [glob for glob in _testpaths(root) if not PurePath(glob).is_absolute()]
    matched = [path for glob in globs for path in ([root / glob] if (root / glob).is_dir() else root.glob(glob))]
    folders = [path.resolve() for path in matched if path.is_dir()]
    return folders[0] if folders and not any(map(here.is_relative_to, folders)) else here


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


def portable(word: str, root: Path, folder: Path) -> str:
    """Return a word of the command without this checkout's path, and without secrets from the environment."""
    back = Path(os.path.relpath(root, folder)).as_posix()
    here = "{here}" if back == "." else f"{{here}}/{back}"
    word = re.sub(rf"(?<![^=:\s]){re.escape(str(root))}(?![\w.-])", lambda _: here, word)
    for name, value in os.environ.items():
        # A short value, such as 1 or true, would turn up in words that are no secret.
        if is_secret_name(name) and (len(value) >= 8 or (value and f":{value}@" in word)):
            word = word.replace(value, f"{{env:{name}}}")
    return word


def document(kind: str, entry: Mapping[str, Any], ideas: str) -> str:
    lines = [f"{key} = {toml(value)}\n" for key, value in entry.items()]
    return f"{_HEADER}\n[[{kind}]]\n{''.join(lines)}{ideas}"


def call_idea(tools: Sequence[Mapping[str, Any]]) -> str:
    """Return a call to uncomment, of a tool that only reads if there is one. `init` itself calls none."""
    if not tools:
        return ""
    tool = next((each for each in tools if _member(_member(each, "annotations"), "readOnlyHint")), tools[0])
    required = _member(tool["inputSchema"], "required")
    arguments = {str(name): "..." for name in required} if isinstance(required, list) else {}
    return (
        "\n# Results cost more than the tool list. Add the calls that agents make most:\n# [[mcp.calls]]\n"
        f"# name = {toml(tool['name'])}\n# tool = {toml(tool['name'])}\n# arguments = {toml(arguments)}\n"
    )


def _member(value: object, key: str) -> object:
    return value.get(key) if isinstance(value, dict) else None


def toml(value: object) -> str:
    """Return a value on one line, as people write it: tomli-w spreads lists out and doubles a regex's backslashes."""
    import tomli_w

    if isinstance(value, list):
        return f"[{', '.join(map(toml, value))}]"
    if isinstance(value, dict):
        keys = [tomli_w.dumps({key: 0}).removesuffix("0\n") for key in value]
        members = ", ".join(key + toml(item) for key, item in zip(keys, value.values(), strict=True))
        return f"{{ {members} }}" if value else "{}"
    if isinstance(value, str) and re.search(r'[\\"]', value) and "'" not in value and value.isprintable():
        return f"'{value}'"
    return tomli_w.dumps({"_": value}).removeprefix("_ = ").rstrip("\n")
