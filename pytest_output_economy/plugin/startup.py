"""Turn the options into the plugin objects that this process needs."""

import os

import pytest

from ..errors import InputError
from ..gate.events import is_on
from ..gate.verdict import Mode
from ..settings import Settings, load
from ..wording import inert
from . import UPDATE_VARIABLE

_SETTINGS = pytest.StashKey[Settings]()
#: Set in each process whose records someone will read.
COLLECTING = pytest.StashKey[bool]()


def settings_of(config: pytest.Config) -> Settings:
    """Return the project's settings, read once. Raise InputError if they are broken."""
    if _SETTINGS not in config.stash:
        config.stash[_SETTINGS] = load(config.rootpath, config.option.output_economy_variant)
    return config.stash[_SETTINGS]


def start(config: pytest.Config) -> None:
    option = config.option
    mode = _mode(config)
    if not (
        mode or option.output_economy_results or option.output_economy_signals or option.output_economy_signals_dry_run
    ):
        return
    config.stash[COLLECTING] = True
    if hasattr(config, "workerinput") or option.help:
        return
    from .collector import Collector
    from .controller import Controller

    try:
        settings = settings_of(config)
        if settings.table.keys() & {"hosts", "host-limits"}:
            from ..metrics.hosts import hosts_for

            hosts_for(settings)  # A misspelt host is a broken settings file, not a failure of each test.
        collector = Collector(config, settings)
        controller = Controller(config, collector, mode)
    except InputError as error:
        raise pytest.UsageError(inert(str(error))) from None
    config.pluginmanager.register(collector, "output_economy_collector")
    config.pluginmanager.register(controller, "output_economy_controller")


def _mode(config: pytest.Config) -> Mode | None:
    option = config.option
    if option.output_economy_update or is_on(os.environ.get(UPDATE_VARIABLE)):
        return Mode.UPDATE
    # An option that only makes sense for a check asks for one, rather than being ignored in a green run.
    implied = option.output_economy_base or option.output_economy_report
    only_results = option.output_economy_results and not implied
    wanted = option.output_economy or implied or (option.output_economy_partial and not only_results)
    return Mode.CHECK if wanted else None
