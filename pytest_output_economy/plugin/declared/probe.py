"""`[[probe]]`: one `probe`, of a command, a function, or a tool of a server that stays connected."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from ...capture.recorded import read_value
from ...signals.probe import Probe
from ..fixture import OutputEconomy
from .scratch import prepare
from .signalling import or_unavailable, skip_unless_wanted
from .sources import Entry, picked, resolve, server_of, value_of

PREPARES_ITSELF = True


def run(economy: OutputEconomy, entry: Entry, folder: Path) -> None:
    probe = Probe(**picked(entry, "name", "runs", "target_p95", "warmup"))
    skip_unless_wanted(economy)
    if economy._signals.dry_run:
        economy._signals.report(probe.unavailable("a dry run"))
        return
    with or_unavailable(economy, probe.unavailable), ExitStack() as connections:
        entry = prepare(economy, entry, folder)
        economy._signals.probe(probe, _action(economy, entry, folder, connections), economy._sample)


def _action(economy: OutputEconomy, entry: Entry, folder: Path, connections: ExitStack) -> Callable[[], object]:
    """Return the call to time. Connecting, importing and reading the input are no part of it."""
    if "tool" in entry:
        server = connections.enter_context(server_of(economy, entry, folder))
        return partial(server.call, entry["tool"], entry.get("arguments", {}))
    if "call" in entry:
        inputs = [read_value(folder / entry["input"], entry["input"])] if "input" in entry else []
        return partial(resolve(entry["call"], folder), *inputs)
    return partial(value_of, economy, entry, folder)
