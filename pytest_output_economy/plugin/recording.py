"""Give each process that runs tests a recorder, and tell it what pytest knows about the run."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Literal
from warnings import WarningMessage

import pytest

from ..errors import InputError
from ..recorder import Recorder, RunOptions
from ..wording import escape_controls
from . import TEST_FILE
from .projects import projects_of
from .sender import Sender
from .startup import CHANGED, COLLECTING

_SENDER = pytest.StashKey[Sender]()


def recorder_of(config: pytest.Config) -> Recorder:
    """Return the recorder of the running test's project, which is made when a test first needs it."""
    if _SENDER not in config.stash:
        config.stash[_SENDER] = Sender()
        config.pluginmanager.register(config.stash[_SENDER], "output_economy_sender")
    recorders = config.stash[_SENDER].recorders
    projects = projects_of(config)
    root = projects.root_of(config.stash.get(TEST_FILE, projects.top))
    if root not in recorders:
        try:
            settings = projects.settings(root)
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        recorders[root] = Recorder(settings, _run_options(config, settings.source, root.relative_to(projects.top)))
    return recorders[root]


def _run_options(config: pytest.Config, settings_file: str | None, package: Path) -> RunOptions:
    samples = config.option.output_economy_samples
    knows_base = CHANGED in config.stash and package == Path()
    return RunOptions(
        changed_since_base=frozenset(config.stash[CHANGED]) if knows_base else None,
        temporary_folder=_temporary_folder(config),
        reporting=COLLECTING in config.stash,
        samples_folder=config.invocation_params.dir / samples / package if samples else None,
        signals=_signals_mode(config),
        processes=getattr(config, "workerinput", {}).get("workercount", 1),
        failures=(Exception, pytest.fail.Exception),
        adapt=lambda value: config.hook.pytest_output_economy_sample(value=value),
        warn=_warner(config, str(settings_file)),
        plugins=lambda: [plugin for _, plugin in config.pluginmanager.list_name_plugin()],
    )


def _temporary_folder(config: pytest.Config) -> Path:
    # pytest keeps the object behind `tmp_path_factory` here for plugins such as xdist, unless `-p no:tmpdir` is given.
    factory: pytest.TempPathFactory | None = getattr(config, "_tmp_path_factory", None)
    if factory:
        return factory.getbasetemp()
    from tempfile import TemporaryDirectory

    folder = TemporaryDirectory(prefix="output-economy-", ignore_cleanup_errors=True)
    config.add_cleanup(folder.cleanup)
    return Path(folder.name).resolve()


def _signals_mode(config: pytest.Config) -> Literal["off", "dry-run", "on"]:
    if config.option.output_economy_signals_dry_run:
        return "dry-run"
    return "on" if config.option.output_economy_signals else "off"


def _warner(config: pytest.Config, file: str) -> Callable[[str], None]:
    """`warnings.warn` would fail a test under `-W error`, so this writes straight to pytest's warnings summary."""

    @cache  # Each message is given once.
    def warn(text: str) -> None:
        warning = pytest.PytestConfigWarning(escape_controls(f"output-economy: {text}"))
        message = WarningMessage(warning, type(warning), file, 0)
        config.hook.pytest_warning_recorded.call_historic(
            kwargs={"warning_message": message, "when": "runtest", "nodeid": "", "location": None}
        )

    return warn
