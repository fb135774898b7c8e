"""The `*.economy.toml` file of a recording."""

import os
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from ... import wording
from ...declared.reading import SUFFIX
from ...declared.writing import portable, toml, toml_table
from ...errors import InputError
from ...files import write_atomically
from ...secrets import find_secrets, is_secret_name, merged_spans
from ...settings import find_root
from ...settings.editor_schemas import schema_line
from .calls import Recording, flag_before, snake_case
from .destination import Destination
from .steps import StepDraft, cause_of, draft_steps, recovery_of, refs_of

_HEADER = "# Recorded calls, replayed against the live tool. To adopt them: pytest --output-economy-update\n"
_OWN_PLACEHOLDER = re.compile(r"\{(?:env:|here\})")
_SHORTEST_SECRET = 8
# Variables that a shell, a launcher or a host sets to a path in the project, and that configure no server.
_AMBIENT = re.compile(
    r"_|(?:OLD)?PWD|HOME|USERPROFILE|INIT_CWD|TE?MP(?:DIR)?|PATH|(?:VIRTUAL_ENV|CONDA|UV|npm|XDG|CLAUDE|CODEX|GIT).*"
)


class WorkflowFile:
    """The first write picks a file name that is not taken. Each later write replaces that file."""

    def __init__(self, destination: Destination) -> None:
        self._destination = destination
        self._folder = destination.path.parent.resolve()
        self._root = find_root(self._folder)
        self._name = destination.name
        self._path: Path | None = None
        #: For each secret that is in no variable, the variable that the file asks for.
        self._variables: dict[str, str] = {}

    def write(self, recording: Recording) -> str:
        """Write the workflow, unless there is no call, and return what to tell the user."""
        left_out = []
        for why, calls in recording.left_out.items():
            left_out.append(f"Left out {wording.count(calls, 'call')}: {why}.")
        if not recording.calls:
            return "\n".join(["There was no call to record, so nothing was written.", *left_out])
        steps = draft_steps(recording, self._with_placeholders, self._destination.writes)
        if self._path is None:
            self._path = self._reserve()
        text = schema_line(self._root, self._folder) + _HEADER + "".join(self._tables(steps))
        write_atomically(self._path, text.encode(errors="replace"))
        return "\n".join([*self._summary(steps), *left_out])

    def _reserve(self) -> Path:
        """Create the file, so that two servers that a host starts together cannot take one name."""
        wanted = self._destination.path
        stem = wanted.name.removesuffix(SUFFIX)
        for number in count(1):
            ending = f"-{number}" if number > 1 else ""
            path = wanted.with_name(stem + ending + SUFFIX)
            try:
                self._folder.mkdir(parents=True, exist_ok=True)
                path.touch(exist_ok=False)
                break
            except OSError as error:
                if not os.path.lexists(path):
                    raise InputError(f"{path}: cannot be written: {error.strerror}. Give another --output.") from None
        self._name += ending
        return path

    def _summary(self, steps: list[StepDraft]) -> Iterator[str]:
        picks = sum(len(step.picks) for step in steps)
        yield f"Wrote {self._path}: {wording.count(len(steps), 'step')}, {wording.count(picks, 'pick')}."
        held_back = [step.name for step in steps if step.held_back]
        if held_back:
            advice = "" if self._destination.writes else " To replay calls that may write, give --writes."
            yield f"Commented out: {wording.listing(held_back)}.{advice}"
        if self._variables:
            variables = wording.listing(list(self._variables.values()))
            yield f"Variables stand in for its secrets. To replay it, set: {variables}."
        if len(held_back) < len(steps):
            yield "Next: pytest --output-economy-update"

    def _tables(self, steps: list[StepDraft]) -> Iterator[str]:
        live = [step for step in steps if not step.held_back]
        yield _table("workflow", self._workflow_keys(steps), "" if live else "a workflow needs a step")
        # A value that only a commented step passes may not be there in a replay, and its pick would then fail.
        wanted: set[str] = set()
        for step in live:
            wanted.update(step.uses)
        for step in steps:
            yield _table("workflow.step", self._step_keys(step), step.held_back)
            for name, selector in step.picks.items():
                prefix = "" if name in wanted else "# "
                yield f"{prefix}pick.{name} = {toml(selector)}\n"

    def _workflow_keys(self, steps: list[StepDraft]) -> dict[str, Any]:
        keys: dict[str, Any] = {"name": self._name}
        command = self._destination.command
        if command:
            keys["command"] = []
            for index, word in enumerate(command):
                keys["command"].append(self._with_placeholders(word, flag_before(command, index)))
            keys["env"] = self._server_variables()
        if Path.cwd() != self._folder:
            keys["cwd"] = self._with_placeholders(str(Path.cwd()), "")
        keys = _without_empty(keys)
        if any(step.retry_of for step in steps):
            keys["recovery"] = recovery_of(steps)
        return keys

    def _server_variables(self) -> dict[str, str]:
        """Return the variables that name a path in the project, which is how hosts tell a server where its data is."""
        variables = {}
        for name, value in sorted(os.environ.items()):
            if self._is_in_project(value) and os.pathsep not in value[2:] and not _AMBIENT.fullmatch(name):
                variables[name] = self._with_placeholders(value, "")
        return variables

    def _step_keys(self, step: StepDraft) -> dict[str, Any]:
        keys: dict[str, Any] = {"name": step.name, "retry_of": step.retry_of}
        if step.call.tool:
            keys |= {"tool": step.call.tool, "arguments": step.arguments}
        else:
            keys["run"] = step.arguments
        if self._is_in_project(step.call.cwd) and Path(step.call.cwd) != Path.cwd():
            keys["cwd"] = self._with_placeholders(step.call.cwd, "")
        if step.call.result.failed:
            keys |= {"error": True, "keep": {"cause": cause_of(step)}}
        keys |= {"refs": refs_of(step), "scrub": step.scrub}
        return _without_empty(keys)

    def _is_in_project(self, path: str) -> bool:
        # A host may start its servers in the home folder, or at the top of the disk.
        return Path(path).is_relative_to(self._root) and not Path.home().is_relative_to(self._root)

    def _with_placeholders(self, text: str, name: str) -> str:
        """Return recorded text with placeholders for this checkout and for secrets. `name` is its argument's."""
        text = portable(text, self._root, self._folder)
        if is_secret_name(name) and text and not text.startswith("-") and not _OWN_PLACEHOLDER.search(text):
            return self._variable_for(text, name)
        for start, end in reversed(merged_spans(find_secrets(text, self._known_secrets()))):
            if not _OWN_PLACEHOLDER.search(text[max(start - 5, 0) : end]):
                text = text[:start] + self._variable_for(text[start:end], name) + text[end:]
        return text

    def _known_secrets(self) -> list[str]:
        """A secret may come again where nothing marks it as one. A short one would turn up in other words too."""
        return [secret for secret in self._variables if len(secret) >= _SHORTEST_SECRET]

    def _variable_for(self, secret: str, argument: str) -> str:
        """Return the placeholder for a secret that is in no variable. A new variable is named after the `argument`."""
        if secret not in self._variables:
            label = argument if is_secret_name(argument) else "secret"
            variable = stem = snake_case(f"{self._destination.name} {label}").upper()
            taken = {*self._variables.values(), *os.environ}
            number = 1
            while variable in taken:
                number += 1
                variable = f"{stem}_{number}"
            self._variables[secret] = variable
        return f"{{env:{self._variables[secret]}}}"


def _without_empty(keys: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value}


def _table(kind: str, keys: dict[str, Any], held_back: str) -> str:
    """Return one table. It is commented out if there is a reason, `held_back`."""
    if held_back:
        return f"\n# Commented out, since {held_back}.{toml_table(kind, keys, '# ')}"
    return toml_table(kind, keys)
