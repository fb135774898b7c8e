"""Lean loop: whether a controller should hand its work to a worker."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..settings import Settings
from .fail_open import attempt, in_force

CONTROLLERS = ("ship", "swarm")


@dataclass(frozen=True)
class Advice:
    delegate: bool
    reason: str


def advise_delegation(
    controller: str | None = None, files: Iterable[str] = (), *, settings: Settings | None = None
) -> Advice:
    """Recommend delegating only if `controller` is one that the `settings` name, and has `files` to touch.

    Otherwise it costs more than it saves, since a worker must load its own context.
    """
    settings = in_force(settings)
    controllers = settings.section("levers").get("controllers", CONTROLLERS)

    def advise() -> Advice:
        if controller not in controllers:
            return Advice(False, f"only a named controller delegates ({', '.join(controllers) or 'none is named'})")
        if not any(files):
            return Advice(False, "there are no files to touch")
        return Advice(True, f"{controller} is a controller, and a worker keeps the files out of its context")

    return attempt(settings, "lean-loop", advise, otherwise=Advice(False, "the lean-loop lever is off or failed"))
