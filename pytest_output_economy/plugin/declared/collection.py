"""Collect a `*.economy.toml` file.

Each kind of entry has a module in this folder with `run(economy, entry, folder)`, where `folder` holds the file,
and a schema that `schemas/economy.json` refers to.
"""

import re
from collections.abc import Iterator
from importlib import import_module
from typing import Any

import pytest

from ...errors import InputError, OutputEconomyError
from ...files import read_text
from ...report.wording import inert
from ...settings.documents import parse_toml, validate
from ..fixture import OutputEconomy
from .scratch import prepare


class EconomyFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            text = read_text(self.path, self.nodeid)
            document = parse_toml(text, self.nodeid)
            validate(document, "economy", self.nodeid)
        except InputError as error:
            raise self.CollectError(inert(str(error))) from None
        for kind, entries in document.items():
            headers = re.finditer(rf"^[ \t]*\[\[\s*{kind}\s*\]\]", text, re.MULTILINE)
            line = position = 0
            for number, entry in enumerate(entries, start=1):
                if header := next(headers, None):
                    line, position = line + text.count("\n", position, header.start()), header.start()
                name = f"{kind}[{entry.get('name') or entry.get('host') or entry.get('path') or number}]"
                test = _test(kind, entry, self, f"{self.nodeid}:{line + 1}: {name}")
                item = Declared.from_parent(self, name=name, callobj=test)
                item.line = line
                yield item


class Declared(pytest.Function):
    """A function item, so that it gets fixtures, and runs under other plugins as any test does."""

    line = 0

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.path, self.line, self.name


def _test(kind: str, entry: dict[str, Any], file: EconomyFile, place: str) -> Any:
    def test(output_economy: OutputEconomy, tmp_path_factory: pytest.TempPathFactory) -> None:
        folder = file.path.parent
        try:
            prepared = prepare(output_economy, entry, folder, tmp_path_factory)
            import_module(f".{kind}", __package__).run(output_economy, prepared, folder)
        except OutputEconomyError as error:
            raise pytest.fail.Exception(inert(f"{place}: {error}"), pytrace=False) from None

    return test
