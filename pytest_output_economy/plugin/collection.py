"""Collect a `*.economy.toml` file: each of its entries is one test."""

from collections.abc import Callable, Iterator
from typing import Any

import pytest

from ..declared.kinds import run_declared
from ..declared.reading import DeclaredTest, declared_tests
from ..errors import CannotJudge, InputError, OutputEconomyError
from ..files import read_text
from ..settings.editor_schemas import restore_schema
from ..wording import escape_controls
from .recording import recorder_of


class EconomyFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            text = read_text(self.path, self.nodeid)
            restore_schema(text, self.path.parent)
            tests = declared_tests(text, self.nodeid)
        except InputError as error:
            self.config.pluginmanager.register(_ExitAsUsageError())
            raise self.CollectError(escape_controls(str(error))) from None
        for test in tests:
            item = DeclaredItem.from_parent(self, name=test.name, callobj=self._function_for(test))
            item.line = test.line
            yield item

    def _function_for(self, test: DeclaredTest) -> Callable[..., None]:
        # It asks for the fixture, so that broken settings are an error of its setup, as they are for any other test.
        def run(output_economy: object) -> None:
            try:
                run_declared(recorder_of(self.config), test, self.path.parent)
            except CannotJudge as reason:
                raise pytest.skip.Exception(str(reason)) from None
            except OutputEconomyError as error:
                message = f"{self.nodeid}:{test.line + 1}: {test.name}: {error}"
                raise pytest.fail.Exception(escape_controls(message), pytrace=False) from None

        return run


class DeclaredItem(pytest.Function):
    """A function item, so that it gets fixtures, and runs under other plugins as any test does."""

    line = 0

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.path, self.line, self.name


class _ExitAsUsageError:
    """A broken file is reported as a collection error, and exits as a broken settings file does."""

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not hasattr(session.config, "workerinput"):
            session.exitstatus = pytest.ExitCode.USAGE_ERROR
