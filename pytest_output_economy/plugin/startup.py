"""Turn the options into the plugin objects that this process needs."""

import os

import pytest

from ..errors import InputError
from ..gate.verdict import Mode
from ..wording import escape_controls
from . import UPDATE_VARIABLE
from .projects import PackageFinder

#: Set in each process whose records someone will read.
COLLECTING = pytest.StashKey[bool]()
#: The surfaces of the top project whose committed entries differ from the base's. The controller tells each worker.
CHANGED = pytest.StashKey[list[str]]()
CHANGED_INPUT = "output_economy_changed"


def start(config: pytest.Config) -> None:
    """Register what gathers and judges the records, if the options ask for that."""
    option = config.option
    mode = _mode(config)
    wants_signals = option.output_economy_signals or option.output_economy_signals_dry_run
    if not (mode or option.output_economy_results or wants_signals):
        return
    config.stash[COLLECTING] = True
    finder = PackageFinder(config)
    config.pluginmanager.register(finder, "output_economy_package_finder")
    if CHANGED_INPUT in getattr(config, "workerinput", ()):
        config.stash[CHANGED] = config.workerinput[CHANGED_INPUT]  # type: ignore[attr-defined]
    if hasattr(config, "workerinput") or option.help:
        return
    from .collector import Collector
    from .controller import Controller

    collector = Collector(config, finder)
    try:
        controller = Controller(config, collector, mode)
    except InputError as error:
        raise pytest.UsageError(escape_controls(str(error))) from None
    config.pluginmanager.register(collector, "output_economy_collector")
    config.pluginmanager.register(controller, "output_economy_controller")


def _is_update_asked() -> bool:
    """An update rewrites the baseline, so a value that is neither clearly on nor clearly off is refused."""
    value = os.environ.get(UPDATE_VARIABLE, "")
    if value.strip().lower() in ("1", "true", "yes", "on"):
        return True
    if value.strip().lower() in ("", "0", "false", "no", "off"):
        return False
    raise pytest.UsageError(escape_controls(f"{UPDATE_VARIABLE} is {value!r:.80}. Set it to 1 to update, or to 0."))


def _mode(config: pytest.Config) -> Mode | None:
    option = config.option
    if _is_update_asked() or option.output_economy_update:
        return Mode.UPDATE
    # An option that only makes sense for a check asks for one, rather than being ignored in a green run.
    implied = option.output_economy_base or option.output_economy_report
    only_results = option.output_economy_results and not implied
    wanted = option.output_economy or implied or (option.output_economy_partial and not only_results)
    return Mode.CHECK if wanted else None
