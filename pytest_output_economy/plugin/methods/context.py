"""`context` and `handoff`."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

from ...errors import CheckFailed, OutputEconomyError
from ...metrics.definition import define
from ...metrics.sample import Part, Sample
from ...settings import strings
from ...wording import first, inert
from .checking import CheckMethods, __tracebackhide__  # noqa: F401

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ...capture.process import StrPath
    from ...context.handoff import Handoff
    from ...context.scope import Scope, Strings
    from ...metrics.definition import Selectors
    from ...metrics.measurement import Measurement

_COMMAND_LABEL = "(session-start command)"


class ContextMethods(CheckMethods):
    def context(
        self,
        host: str,
        *,
        name: str | None = None,
        cwd: StrPath = ".",
        eager: Strings = (),
        max_rows: int | Mapping[str, int] | None = None,
        command: Sequence[StrPath] | None = None,
        timeout: float = 60,
        forbidden: Strings = (),
        keep: Mapping[str, str] | Strings | None = None,
        scrub: Selectors | None = None,
        max_bytes: int | None = None,
        max_lines: int | None = None,
        max_tokens: int | None = None,
    ) -> Measurement:
        """Record what `host` loads on every turn of a session that starts in `cwd`, as the surface `context.HOST`.

        `eager` adds files, globs and `INDEX.md#SECTION` blocks, and `command` adds its output. A `forbidden` file that
        is eager fails the test. `keep` takes sentences, or names and selectors. Paths start at the project's root.
        """
        from ...capture.process import words_of
        from ...context.scope import scope_of

        usual_name = f"context.{host}"
        name = usual_name if name is None else name
        try:
            words = words_of(command) if command else ()
            scope = scope_of(host, os.fspath(cwd), eager, forbidden, words, max_rows)
            parts = self._eager_parts(scope, timeout)
        except OutputEconomyError as error:
            self._recorder.refuse(name)
            raise type(error)(inert(f"{name}: {error}")) from None
        stored = scope.stored() | ({} if name == usual_name else {"host": host})
        if scope.command:
            stored["command"] = [self._portable(word) for word in scope.command]
        caps = {"bytes": max_bytes, "lines": max_lines, "tokens": max_tokens}
        return self._check(name, Sample(parts, kind="files"), define(keep=_selectors(keep), scrub=scrub), caps, stored)

    def handoff(
        self,
        path: StrPath,
        *,
        max_lines: int = 100,
        sections: Strings = ("done", "open", "worktrees", "blockers"),
        template: StrPath | None = None,
    ) -> Handoff:
        """Fail unless the handoff at `path` exists, fits `max_lines`, fills its `sections` and points at real paths.

        Lines left over from the `template` fill nothing. It records no surface, since each session rewrites it.
        """
        from ...context.handoff import inspect_handoff

        names = strings(sections)
        root = self._settings.root
        handoff = inspect_handoff(root, root / path, names, max_lines, root / template if template else None)
        if handoff.problems:
            raise CheckFailed(inert(f"{handoff.path}: " + "\n".join(first(handoff.problems))))
        return handoff

    def _eager_parts(self, scope: Scope, timeout: float) -> tuple[Part, ...]:
        from ...context.scope import context_of
        from ...context.tree import Tree

        context = context_of(Tree(self._settings.root), scope)
        if context.problems:
            raise CheckFailed("\n".join(first(context.problems)))
        parts = [Part(loaded.text, label=loaded.path) for loaded in context.eager]
        if scope.command:
            parts.append(Part(self._start_output(scope, timeout), label=_COMMAND_LABEL))
        return tuple(parts)

    def _start_output(self, scope: Scope, timeout: float) -> str:
        from ...capture.command import run

        done = run(scope.command, cwd=self._settings.root / scope.cwd, timeout=timeout)
        if done.returncode:
            said = (done.stderr or done.stdout).strip()[-300:]
            raise CheckFailed(f"the command exited {done.returncode}, and a crash is never a saving. It said: {said!r}")
        return self._places.hide(done.stdout)

    def _portable(self, word: str) -> str:
        """Return a word of a command without this machine's paths, for the baseline."""
        return "python" if word == sys.executable else self._places.hide(word).replace("\\", "/")


def _selectors(keep: Mapping[str, str] | Strings | None) -> Mapping[str, str] | None:
    """Name each sentence by itself, and find it however it is wrapped."""
    if keep is None or isinstance(keep, Mapping):
        return keep
    sentences = [str(sentence).split() for sentence in strings(keep)]
    return {" ".join(words): r"\s+".join(map(re.escape, words)) for words in sentences}
