"""The object behind the `output_economy` fixture."""

from pathlib import Path

import pytest

from ..errors import InputError
from ..metrics.places import Places
from .methods.budgets import BudgetMethods
from .methods.capturing import CaptureMethods
from .methods.context import ContextMethods
from .methods.contracts import ContractMethods
from .methods.levers import LeverMethods
from .methods.signals import SignalMethods
from .methods.workflows import WorkflowMethods
from .recorder import Recorder
from .startup import COLLECTING, settings_of


class OutputEconomy(
    CaptureMethods, WorkflowMethods, ContextMethods, BudgetMethods, LeverMethods, ContractMethods, SignalMethods
):
    """`check`, and the methods of each capability. Each capability's code loads when its method is first called."""


def open_fixture(config: pytest.Config) -> OutputEconomy:
    try:
        settings = settings_of(config)
    except InputError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    recorder = config.pluginmanager.get_plugin("output_economy_recorder")
    if recorder is None:
        recorder = Recorder(sending=COLLECTING in config.stash)
        config.pluginmanager.register(recorder, "output_economy_recorder")
    places = Places(settings.root, temporary_folders(config).getbasetemp(), Path.home())
    return OutputEconomy(config, settings, places, recorder)


def temporary_folders(config: pytest.Config) -> pytest.TempPathFactory:
    """Return the object behind `tmp_path_factory`, which pytest keeps on the config for plugins such as xdist."""
    factory: pytest.TempPathFactory = config._tmp_path_factory  # type: ignore[attr-defined]
    return factory
