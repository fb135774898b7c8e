"""`[[workflow]]`: the calls of one task, each a `[[workflow.step]]`."""

import re
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..declared.scratch import map_strings
from ..declared.sources import CAP_KEYS, DEFINITION_KEYS, Declaration, picked, server_of, value_of
from ..errors import InputError, OutputEconomyError
from ..recorder import Recorder
from ..wording import suggestion
from .recording import Workflow

if TYPE_CHECKING:
    from ..capture.mcp.server import Server

#: Stands for `{` in a step, before text that would otherwise read as a placeholder.
BRACE = "{brace}"
_PLACEHOLDER = re.compile(r"\{ref:([\w-]+)\}|\{brace\}")
_FILLED = ("run", "stdin", "env", "cwd", "file", "input", "arguments", "uses")


def run_workflow(recorder: Recorder, entry: Declaration, folder: Path) -> None:
    """Run the steps of a `[[workflow]]` entry, whose paths start from `folder`."""
    options = picked(entry, "refs", "recovery", "max_fallbacks")
    if "help" in entry:
        options["help"] = value_of(entry["help"], folder)
    with Workflow(recorder, entry["name"], **options) as flow, ExitStack() as connections:
        script = _Script(entry, folder, connections)
        for step in entry["step"]:
            script.play(flow, step)


class _Script:
    """Gets each step's value, and passes the refs that one step picks to the later ones that name them."""

    def __init__(self, workflow: Declaration, folder: Path, connections: ExitStack) -> None:
        self._workflow = workflow
        self._folder = folder
        self._connections = connections
        self._picks: dict[str, Any] = {}

    def play(self, flow: Workflow, step: Declaration) -> None:
        passed: list[Any] = []
        projections = {}
        try:
            step = self._filled(step, passed)
            value = self._value(step)
            for label, source in step.get("projections", {}).items():
                projected = self._value(self._filled(source, passed))
                projections[label] = flow.projection(projected, **_options(source))
        except OutputEconomyError as error:
            raise type(error)(flow.conceal(f"the step {step['name']!r}: {error}", passed)) from None
        uses = step.get("uses", [])
        if not isinstance(uses, list):
            uses = [uses]
        result = flow.step(
            step["name"],
            value,
            uses=[*uses, *passed],
            projections=projections,
            **_options(step),
            **picked(step, "retry_of", "sample", "ordered", "task", "expect", "forbid"),
        )
        for name, selector in step.get("pick", {}).items():
            self._picks[name] = result.ref(selector)

    @cached_property
    def _server(self) -> "Server":
        if not self._workflow.keys() & {"command", "url", "server"}:
            raise InputError("a tool needs a server. Give the [[workflow]] a command, a url or a server.")
        return self._connections.enter_context(server_of(self._workflow, self._folder))

    def _value(self, source: Declaration) -> Any:
        if "tool" in source:
            return self._server.call(source["tool"], source.get("arguments", {}))
        inherited = picked(self._workflow, "cwd", "timeout")
        env = self._workflow.get("env", {}) | source.get("env", {})
        return value_of({**inherited, **source, "env": env}, self._folder)

    def _filled(self, source: Declaration, passed: list[Any]) -> Declaration:
        """Return the source with each `{ref:NAME}` filled in, and add those refs to `passed`."""
        filled = dict(source)
        for key, value in picked(source, *_FILLED).items():
            filled[key] = map_strings(value, partial(self._fill, passed=passed, keeps_type=key == "arguments"))
        return filled

    def _fill(self, text: str, passed: list[Any], keeps_type: bool) -> Any:
        whole = _PLACEHOLDER.fullmatch(text)
        # A tool that gave an id as a number wants it back as one.
        if keeps_type and whole and whole[1]:
            return self._pass(whole[1], passed)

        def meaning(placeholder: re.Match[str]) -> str:
            if placeholder[0] == BRACE:
                return "{"
            return str(self._pass(placeholder[1], passed))

        return _PLACEHOLDER.sub(meaning, text)

    def _pass(self, name: str, passed: list[Any]) -> Any:
        if name not in self._picks:
            fix = suggestion(name, list(self._picks)) if self._picks else f"Give one pick = {{ {name} = 'selector' }}."
            raise InputError(f"no earlier step picks {name!r}. {fix}")
        passed.append(self._picks[name])
        return self._picks[name]


def _options(source: Declaration) -> dict[str, Any]:
    return picked(source, *DEFINITION_KEYS, *CAP_KEYS, "retires")
