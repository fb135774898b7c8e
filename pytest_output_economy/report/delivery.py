"""Where a review goes: report files, and GitHub's step summary and annotations. pytest and the command share it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..files import write_atomically
from ..gate.events import is_on
from ..git import Repository
from ..settings import Settings
from ..wording import escape_controls

if TYPE_CHECKING:
    from ..gate.baseline_history import BaselineHistory
    from .review import Review

#: The module in `formats` for each suffix.
FORMATS = {".txt": "text", ".md": "markdown", ".html": "html", ".json": "json"}

_SUMMARY_BYTES = 1024 * 1024  # GitHub drops a step's whole summary above this.
_HISTORY_COMMITS = 20
_HISTORY_ENTRIES = 20_000  # A large baseline gets fewer commits, since each one is read whole.


def render(review: Review, format_name: str, settings: Settings) -> str:
    """Return the review in one of the `FORMATS`. HTML also shows the history of the baseline that `settings` names."""
    render_format: Callable[..., str] = import_module(f".formats.{format_name}", __package__).render
    if format_name == "html":
        return render_format(review, _recent_history(review, settings))
    return render_format(review)


class Delivery:
    """Sends a review to the `reports` files, and to GitHub if the variables in `environ` are those of a job there.

    Make it before the tests run, so that a bad path fails early and no test can change where the review goes.
    `taken` has the files, besides the baseline, that a report must not overwrite.
    """

    def __init__(
        self, settings: Settings, environ: Mapping[str, str], reports: Iterable[Path], taken: Iterable[Path] = ()
    ) -> None:
        self._settings = settings
        self._reports = list(reports)
        protected = {path.resolve() for path in (settings.root / settings.baseline, *taken)}
        for path in self._reports:
            if path.suffix.lower() not in FORMATS:
                raise InputError(f"{path.name}: a report's suffix gives its format. Use one of: {', '.join(FORMATS)}.")
            if path.resolve() in protected:
                raise InputError(f"{path.name}: the report would overwrite the baseline or results. Rename it.")
        self._on_github = _is_github_job(environ, settings.root)
        self._summary = environ.get("GITHUB_STEP_SUMMARY")

    @property
    def is_wanted(self) -> bool:
        """Whether there is anywhere to send a review."""
        return bool(self._reports) or self._on_github

    def send(self, review: Review) -> list[str]:
        """Write the reports and the step summary. Return lines to print as they are, annotations among them."""
        lines = []
        for path in self._reports:
            write_atomically(path, render(review, FORMATS[path.suffix.lower()], self._settings).encode())
            lines.append(escape_controls(f"report: {path}"))
        if self._on_github:
            from .formats import annotations

            repository = Repository.holding(self._settings.root)
            lines += annotations.render(review, repository.prefix if repository else "")
            if self._summary:
                cause = _append_summary(Path(self._summary), review)
                if cause:
                    lines.append(f"The step summary was left as it is: {cause}.")
        return lines


def _is_github_job(environ: Mapping[str, str], root: Path) -> bool:
    """Whether this run is a GitHub job's own, and not one that a test started, which inherits the job's variables.

    pytester's in-process runs clear PYTEST_CURRENT_TEST, so the project must also be within the job's workspace.
    """
    if not is_on(environ.get("GITHUB_ACTIONS")) or "PYTEST_CURRENT_TEST" in environ:
        return False
    workspace = environ.get("GITHUB_WORKSPACE")
    return not workspace or root.is_relative_to(Path(workspace).resolve())


def _append_summary(path: Path, review: Review) -> str | None:
    """Add to what the step wrote before, or return why not. A summary is never worth failing the run for."""
    from .formats import markdown

    try:
        with path.open("ab") as stream:
            room = _SUMMARY_BYTES - stream.tell()
            summary = b"\n" + markdown.render(review, min(room - 1, markdown.MOST_BYTES)).encode()
            if len(summary) > room:
                return "it is at GitHub's limit of 1 MiB"
            stream.write(summary)
    except OSError as error:
        return str(error.strerror)
    return None


def _recent_history(review: Review, settings: Settings) -> BaselineHistory:
    from ..gate.baseline_history import BaselineHistory, read_baseline_history

    most = min(_HISTORY_COMMITS, _HISTORY_ENTRIES // max(len(review.verdict.candidate), 1))
    with suppress(InputError):  # The page says that there is no history, and the verdict needs none.
        return read_baseline_history(settings, None, max(most, 2))
    return BaselineHistory()
