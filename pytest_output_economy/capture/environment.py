"""The environment of a captured process: the caller's, without what differs between a laptop and CI."""

import os
import re
import sys
import sysconfig
from collections.abc import Mapping

#: Changes to the environment. None removes a variable.
Overrides = Mapping[str, str | os.PathLike[str] | None]

_FIXED = {
    "COLUMNS": "80",
    "LINES": "24",
    "NO_COLOR": "1",
    "TERM": "dumb",
    "TZ": "UTC",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    # npm prints a notice about its own next release, on some days only.
    "NPM_CONFIG_UPDATE_NOTIFIER": "false",
    # Before macOS 15 there is no C.UTF-8.
    **({"LANG": "C", "LC_CTYPE": "en_US.UTF-8"} if sys.platform == "darwin" else {"LANG": "C.UTF-8"}),
}

_REMOVED = re.compile(
    r"""
    # CI systems. A token is a credential that the tool may need, and no sign of CI.
      CI | CI_.* | CONTINUOUS_INTEGRATION | BUILD_(ID|NUMBER|URL|BUILDID) | RUN_ID | (GITHUB|GITLAB)_(?!.*TOKEN$).*
    | (RUNNER|ACTIONS|JENKINS|HUDSON|TEAMCITY|CODEBUILD|BITBUCKET|CIRCLE)_.* | TF_BUILD | SYSTEM_TEAM.* | CIRCLECI
    | (BUILDKITE|TRAVIS|APPVEYOR|DRONE)(_.*)?
    # Coding agents, for which some tools print differently.
    | AGENT | AI_AGENT | CLAUDECODE | CLAUDE_CODE_ENTRYPOINT | CODEX_(CI|SANDBOX.*|THREAD_ID) | CURSOR_(AGENT|TRACE_ID)
    | GEMINI_CLI | OPENCODE
    # The terminal and the locale.
    | FORCE_COLOR | CLICOLOR(_FORCE)? | COLORTERM | (PY|PYTHON)_COLORS | TTY_COMPATIBLE | TERM_PROGRAM.* | WT_SESSION
    | TERMINAL_WIDTH | LC_.* | LANGUAGE | PYTHONIOENCODING
    # In a git hook these name the real repository, whichever folder a command runs in.
    | GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|PREFIX)
    # This run's own.
    | .*OUTPUT_ECONOMY.* | PYTEST_(CURRENT_TEST|VERSION|ADDOPTS|XDIST_.*)
    """,
    re.VERBOSE,
)


def steady_environment(overrides: Overrides | None = None) -> dict[str, str]:
    """Return the variables to start a process with."""
    environment = {name: value for name, value in os.environ.items() if not _REMOVED.fullmatch(name)}
    environment.update(_FIXED, PATH=_search_path())
    for name, value in (overrides or {}).items():
        if value is None:
            environment.pop(name, None)
        else:
            environment[name] = os.fspath(value)
    return environment


def _search_path() -> str:
    """Return PATH with this Python's programs on it, so that `.venv/bin/pytest` finds the tool installed beside it."""
    folders, own = os.get_exec_path(), sysconfig.get_path("scripts")
    if own not in folders:
        if "VIRTUAL_ENV" in os.environ:
            folders.append(own)  # Someone activated another environment, so its tools come first.
        else:
            folders.insert(0, own)
    return os.pathsep.join(folders)
