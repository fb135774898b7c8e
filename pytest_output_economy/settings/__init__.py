"""The project's settings, and the folder that they belong to."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

from ..errors import InputError
from ..files import read_text
from .documents import parse_toml, validate

OWN_FILE = "output-economy.toml"
FILES = (OWN_FILE, "pyproject.toml")
DEFAULT_BASELINE = "baselines/output-economy.json"
DEFAULT_WAIVERS = "waivers"
_WEAK_MARKERS = ("pytest.ini", "pytest.toml", "tox.ini", "setup.cfg", "setup.py", "package.json")


@dataclass(frozen=True)
class Settings:
    """What is in force for one project. `table` is the validated TOML, for capabilities that have their own keys."""

    root: Path
    source: str | None = None
    table: Mapping[str, Any] = field(default_factory=dict)
    variant: str | None = None

    @property
    def baseline(self) -> str:
        """The baseline's path from the root."""
        return baseline_path(self.table, self.variant)

    @property
    def waivers(self) -> str:
        """The waivers folder's path from the root."""
        return waivers_path(self.table)

    @property
    def base(self) -> tuple[str, ...]:
        return strings(self.table.get("base", ()))

    @property
    def optional(self) -> tuple[str, ...]:
        return strings(self.table.get("optional", ()))

    @property
    def fetch(self) -> bool:
        return bool(self.table.get("fetch", True))

    @property
    def tokenizer(self) -> str | None:
        return self.table.get("tokenizer")

    def section(self, name: str) -> Mapping[str, Any]:
        """Return the sub-table `name`, empty if it is not set."""
        section: Mapping[str, Any] = self.table.get(name, {})
        return section


def load(start: Path, variant: str | None = None, *, validated: bool = True) -> Settings:
    """Return the settings of the project that holds the folder `start`.

    A caller that cannot wait for jsonschema to load passes `validated=False`, and checks the keys that it reads.
    """
    if variant is not None and not re.fullmatch(r"\w[\w.-]*", variant):
        raise InputError(f"The variant {variant!r} is part of a file name: use letters, digits, '.', '_' and '-'.")
    root = find_root(start)
    found = _tables(root)
    if len(found) > 1:
        raise InputError(f"Both {OWN_FILE} and [tool.output-economy] in pyproject.toml hold settings. Keep one.")
    source, table = next(iter(found.items()), (None, {}))
    if table and validated:
        validate(table, "settings", source, within="" if source == OWN_FILE else "tool.output-economy")
    return Settings(root, source, table, variant)


def find_root(start: Path) -> Path:
    """Return the nearest folder, within the repository, that looks like the top of a project."""
    start = start.resolve()
    folders = []
    for folder in (start, *start.parents):
        if _has_any(folder, FILES) or _has_baseline(folder):
            return folder
        folders.append(folder)
        if (folder / ".git").exists():
            break
    for folder in folders:
        if _has_any(folder, _WEAK_MARKERS):
            return folder
    return start


def is_package(folder: Path) -> bool:
    """Whether a folder within a project has a baseline or settings of its own, and so is judged apart."""
    try:
        return _has_baseline(folder) or bool(_tables(folder))
    except InputError:
        return True  # Loading its settings will say what is wrong with them.


def _has_any(folder: Path, names: Iterable[str]) -> bool:
    return any((folder / name).is_file() for name in names)


def _has_baseline(folder: Path) -> bool:
    """Whether the folder has a baseline, of any variant, in the default place."""
    path = folder / DEFAULT_BASELINE
    return path.parent.is_dir() and (path.is_file() or any(path.parent.glob(f"{path.stem}.*.json")))


def _tables(root: Path) -> dict[str, dict[str, Any]]:
    """Return the settings in each of a folder's files that holds some."""
    found = {}
    for name in FILES:
        if (root / name).is_file():
            table = table_in(read_text(root / name, name), name)
            if table is not None:
                found[name] = table
    return found


def table_in(text: str, name: str) -> dict[str, Any] | None:
    """Return the settings in the text of the settings file `name`, unvalidated."""
    own = PurePosixPath(name).name == OWN_FILE
    if not own and "economy" not in text:
        return None
    document = parse_toml(text, name)
    tool = document.get("tool")
    if not isinstance(tool, dict):
        return document if own else None
    for key in tool.keys() & {"output_economy", "pytest-output-economy", "pytest_output_economy"}:
        raise InputError(f"{name}: [tool.{key}] is not read. Rename it to [tool.output-economy].")
    if own and len(document) > 1:
        raise InputError(f"{name}: some settings are at the top level and some under [tool]. Move all to the top.")
    table = tool.get("output-economy")
    if table is not None and not isinstance(table, dict):
        raise InputError(f"{name}: tool.output-economy must be a table. Write [tool.output-economy].")
    return table


def baseline_path(table: Mapping[str, Any], variant: str | None) -> str:
    path = _posix(table.get("baseline", DEFAULT_BASELINE))
    return str(path.with_stem(f"{path.stem}.{variant}") if variant else path)


def waivers_path(table: Mapping[str, Any]) -> str:
    return str(_posix(table.get("waivers", DEFAULT_WAIVERS)))


def matches(name: str, globs: Iterable[str]) -> bool:
    """Whether a name fits one of the globs. A name fits itself, even with brackets in it."""
    return any(name == glob or fnmatchcase(name, glob) for glob in globs)


def _posix(path: object) -> PurePosixPath:
    return PurePosixPath(str(path).replace("\\", "/"))


def strings(value: str | Iterable[str]) -> tuple[str, ...]:
    """Return what was given as one string, or as several."""
    return (value,) if isinstance(value, str) else tuple(value)
