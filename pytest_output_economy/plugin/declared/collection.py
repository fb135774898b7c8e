"""Collect a `*.economy.toml` file.

Each kind of entry has a module in this folder with `run(economy, entry, folder)`, where `folder` holds the file,
and a schema that `schemas/economy.json` refers to. The entry arrives with its scratch folder made and its
placeholders filled in, unless the module sets `PREPARES_ITSELF`, as one that does not always run should.
"""

import re
from collections.abc import Iterator
from importlib import import_module
from itertools import repeat
from typing import Any

import pytest

from ...errors import InputError, OutputEconomyError
from ...files import read_text
from ...settings.documents import parse_toml, validate
from ...wording import inert
from ..fixture import OutputEconomy
from .scratch import prepare


class EconomyFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            text = read_text(self.path, self.nodeid)
            document = parse_toml(text, self.nodeid)
            validate(document, "economy", self.nodeid)
        except InputError as error:
            self.config.pluginmanager.register(_ExitAsUsageError())
            raise self.CollectError(inert(str(error))) from None
        for kind, entries in document.items():
            for entry, name, line in zip(entries, _names(kind, entries), _lines(kind, text), strict=False):
                test = _test(kind, entry, self, f"{self.nodeid}:{line + 1}: {name}")
                item = Declared.from_parent(self, name=name, callobj=test)
                item.line = line
                yield item


class Declared(pytest.Function):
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


def _names(kind: str, entries: list[dict[str, Any]]) -> Iterator[str]:
    """Yield distinct names: records are kept by test, so of two tests with one name only the last would count."""
    taken = set()
    for number, entry in enumerate(entries, start=1):
        label = entry.get("name") or entry.get("host") or entry.get("path") or number
        name = inert(" ".join(f"{kind}[{label}]".splitlines()))
        yield f"{name}#{number}" if name in taken else name
        taken.add(name)


def _lines(kind: str, text: str) -> Iterator[int]:
    """Yield the line of each `[[kind]]`, from 0, and then the last for ever: an inline entry has no header."""
    line = position = 0
    for header in re.finditer(rf"^[ \t]*\[\[[ \t]*{kind}[ \t]*\]\]", text, re.MULTILINE):
        line, position = line + text.count("\n", position, header.start()), header.start()
        yield line
    yield from repeat(line)


def _test(kind: str, entry: dict[str, Any], file: EconomyFile, place: str) -> Any:
    def test(output_economy: OutputEconomy) -> None:
        module, folder = import_module(f".{kind}", __package__), file.path.parent
        try:
            if getattr(module, "PREPARES_ITSELF", False):
                module.run(output_economy, entry, folder)
            else:
                module.run(output_economy, prepare(output_economy, entry, folder), folder)
        except OutputEconomyError as error:
            raise pytest.fail.Exception(inert(f"{place}: {error}"), pytrace=False) from None

    return test
