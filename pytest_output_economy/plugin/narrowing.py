"""Tell whether the person at the keyboard chose to run only some of the tests.

Only what was typed counts: a filter in `addopts` applies to every run, and would excuse its surfaces for ever.
"""

from pathlib import Path

import pytest

from . import PARSER

_FILTERS = {
    "keyword": "-k",
    "markexpr": "-m",
    "deselect": "--deselect",
    "ignore": "--ignore",
    "ignore_glob": "--ignore-glob",
    "lf": "--lf",
    "stepwise": "--sw",
    "stepwise_skip": "--sw-skip",
    "stepwise_reset": "--sw-reset",
    "collectonly": "--collect-only",
    "setuponly": "--setup-only",
    "setupplan": "--setup-plan",
    "pyargs": "--pyargs",
    "splits": "--splits",
    "testmon": "--testmon",
}


def narrowing(config: pytest.Config, root: Path) -> tuple[str, ...]:
    """Return what narrowed the run of the project at `root`, or nothing for a whole one."""
    typed = config.stash[PARSER].parse_known_args(list(config.invocation_params.args))
    reasons = [flag for name, flag in _FILTERS.items() if getattr(typed, name, None)]
    here = config.invocation_params.dir
    if typed.file_or_dir or config.args_source is pytest.Config.ArgsSource.INVOCATION_DIR:
        chosen = [(here / path).resolve() for path in typed.file_or_dir or ["."]]
        for needed in _test_paths(config, root):
            if not any(needed.is_relative_to(each) for each in chosen):
                reasons.append("paths" if typed.file_or_dir else "the working directory")
                break
    return tuple(reasons)


def _test_paths(config: pytest.Config, root: Path) -> list[Path]:
    """Return the paths that a whole run of the project at `root` covers."""
    paths = []
    for glob in config.getini("testpaths"):
        paths += [path.resolve() for path in _expand(config.rootpath, glob)]
    if root.is_relative_to(config.rootpath.resolve()) and root != config.rootpath.resolve():
        paths = [path for path in paths if path.is_relative_to(root)]  # The others are other packages'.
    return paths or [root]


def _expand(root: Path, glob: str) -> list[Path]:
    return [root / glob] if (root / glob).exists() or Path(glob).is_absolute() else list(root.glob(glob))
