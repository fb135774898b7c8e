"""The checks that hold workers to the output contract. A lever's switch does not turn them off."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..declared.sources import DEFINITION_KEYS, Declaration, picked, value_of
from ..errors import CheckFailed
from ..errors import __tracebackhide__ as __tracebackhide__
from ..files import StrPath
from ..metrics.definition import Definition, define
from ..metrics.measurement import Measurement
from ..recorder import Recorder
from ..settings import strings
from ..wording import escape_controls
from .agents import AgentAudit, audit_agents, render_contract
from .artifacts import shown
from .replies import reply_breaches
from .report import audit_text, fix_command


def check_reply(
    recorder: Recorder,
    name: str,
    value: object,
    definition: Definition,
    *,
    agent: str | None = None,
    override: Mapping[str, int] | None = None,
) -> Measurement:
    """Hold the reply `value` to its contract, and record it as `reply.NAME`, measured as `definition` says.

    `agent` and `override` choose the limits, as they do for `contract_for`.
    """
    surface = f"reply.{name}"
    with recorder.refusing(surface):
        sample = recorder.sample(value)
        breaches = reply_breaches(recorder.measure(sample).text, agent, override, settings=recorder.settings)
        if breaches:
            raise CheckFailed(
                f"{'; '.join(breaches)}.\n"
                "The limits are levers.reply in the settings. To fit a reply: output-economy lever reply FILE"
            )
    return recorder.check(surface, sample, definition)


def check_agents(recorder: Recorder, paths: Sequence[StrPath], skip: Iterable[str] = ()) -> list[AgentAudit]:
    """Fail unless each agent's file at `paths` holds the contract. `skip` has globs of file names to leave out."""
    settings = recorder.settings
    skip = strings(skip)
    recorder.check("agents.contract", render_contract(settings=settings), define())
    audits = audit_agents(*paths, skip=skip, settings=settings)
    if not all(audit.passes for audit in audits):
        remedy = fix_command([shown(settings.root / path) for path in paths], skip)
        raise CheckFailed(escape_controls(audit_text(audits, remedy)))
    return audits


def run_reply(recorder: Recorder, entry: Declaration, folder: Path) -> None:
    """Run a `[[reply]]` entry, whose paths start from `folder`."""
    definition = define(**picked(entry, *DEFINITION_KEYS))
    check_reply(recorder, entry["name"], value_of(entry, folder), definition, **picked(entry, "agent", "override"))


def run_agents(recorder: Recorder, entry: Declaration, folder: Path) -> None:
    """Run an `[[agents]]` entry, whose path starts from `folder`."""
    paths = [folder / entry["path"]] if "path" in entry else []
    check_agents(recorder, paths, **picked(entry, "skip"))
