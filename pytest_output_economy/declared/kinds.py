"""The one table of the kinds of entry. Each kind also has a schema, which `schemas/economy.json` refers to."""

from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from ..recorder import Recorder
from .reading import DeclaredTest
from .scratch import prepare


class EntryKind(NamedTuple):
    #: Where the function is that runs one entry. It takes the recorder, the entry, and the folder that holds the file.
    function: str
    #: Set for a kind that may run many times or never, and so calls `prepare` itself.
    prepares_itself: bool = False


KINDS = {
    "surface": EntryKind("declared.surface:run_surface"),
    "mcp": EntryKind("declared.mcp:run_mcp"),
    "workflow": EntryKind("workflow.declared:run_workflow"),
    "scale": EntryKind("scale.declared:run_scale", prepares_itself=True),
    "context": EntryKind("context.check:run_context"),
    "handoff": EntryKind("context.check:run_handoff"),
    "budget": EntryKind("sessions.check:run_budget"),
    "lever": EntryKind("levers.check:run_lever"),
    "reply": EntryKind("levers.contract_check:run_reply"),
    "agents": EntryKind("levers.contract_check:run_agents"),
    "quiz": EntryKind("signals.declared:run_quiz", prepares_itself=True),
    "probe": EntryKind("signals.declared:run_probe", prepares_itself=True),
}


def run_declared(recorder: Recorder, test: DeclaredTest, folder: Path) -> None:
    """Run one entry of the file in `folder`."""
    kind = KINDS[test.kind]
    entry = test.entry if kind.prepares_itself else prepare(recorder, test.entry, folder)
    resolve_name(f"pytest_output_economy.{kind.function}")(recorder, entry, folder)
