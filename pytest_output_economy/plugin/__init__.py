"""The pytest adapter. Every pytest run imports this module, so it loads the rest only when a run asks for it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import pytest

from . import hookspecs

if TYPE_CHECKING:
    from .fixture import OutputEconomy

PARSER = pytest.StashKey[pytest.Parser]()
#: The file of the test that is running, which says whose surfaces it records.
TEST_FILE = pytest.StashKey[Path]()
UPDATE_VARIABLE = "UPDATE_OUTPUT_ECONOMY_BASELINE"
DECLARED_SUFFIX = ".economy.toml"
_ASKING = ("", "_update", "_partial", "_base", "_report", "_results", "_signals", "_signals_dry_run")


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(hookspecs)


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    # Kept to tell what was typed from what `addopts` added.
    if config := pluginmanager.get_plugin("pytestconfig"):
        config.stash[PARSER] = parser
    add = parser.getgroup("output-economy", "agent-facing output, held to the merge-base").addoption
    add("--output-economy", action="store_true", help="Check every surface against the baseline and the base.")
    add("--output-economy-update", action="store_true", help=f"Regenerate the baseline. Also {UPDATE_VARIABLE}=1.")
    add("--output-economy-base", metavar="REF", help="The base to hold the change to. Also OUTPUT_ECONOMY_BASE.")
    add("--output-economy-partial", action="store_true", help="List unmeasured surfaces instead of failing on them.")
    add("--output-economy-variant", metavar="NAME", help="Use a separate baseline, for one leg of a matrix.")
    add("--output-economy-report", metavar="FILE", action="append", help="Write a .md, .html, .json or .txt report.")
    add("--output-economy-results", metavar="FILE", help="Write this run's measurements, for merge or waive --from.")
    add("--output-economy-samples", metavar="DIR", help="Save each measured text.")
    add("--output-economy-signals", action="store_true", help="Run the quizzes and probes, which never gate.")
    add("--output-economy-signals-dry-run", action="store_true", help="Print the quiz prompts and call no model.")


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(_fixture_for(config))
    if os.environ.get(UPDATE_VARIABLE) or any(getattr(config.option, f"output_economy{each}") for each in _ASKING):
        from .startup import start

        start(config)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not file_path.name.endswith(DECLARED_SUFFIX):
        return None
    from .collection import EconomyFile

    return EconomyFile.from_parent(parent, path=file_path)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    item.config.stash[TEST_FILE] = item.path


def _fixture_for(config: pytest.Config) -> ModuleType:
    """Return a plugin whose fixture knows the config, and so needs no `request`: pytest rebuilds that for each test."""

    @pytest.fixture(scope="session")
    def output_economy() -> Iterator[OutputEconomy]:
        """Measure agent-facing output and record it for the gate: `output_economy.check(name, value)`."""
        from .fixture import OutputEconomy
        from .recording import recorder_of

        recorder_of(config)  # Broken settings are an error of the test's setup.
        with ExitStack() as servers:
            yield OutputEconomy(lambda: recorder_of(config), servers, config.invocation_params.dir)

    plugin = ModuleType("output_economy_fixture")
    vars(plugin)["output_economy"] = output_economy
    return plugin
