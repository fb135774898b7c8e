"""`reply` and `agents`, which hold workers to the output contract. A lever's switch does not turn off a test."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from ...errors import CheckFailed, OutputEconomyError
from ...metrics.definition import Selectors, define
from ...metrics.measurement import Measurement
from ...settings import strings
from ...wording import inert
from .checking import CheckMethods, __tracebackhide__  # noqa: F401

if TYPE_CHECKING:
    from ...levers.agents import Audit


class ContractMethods(CheckMethods):
    def reply(
        self,
        name: str,
        value: object,
        *,
        agent: str | None = None,
        override: Mapping[str, int] | None = None,
        refs: Selectors | None = None,
        keep: Mapping[str, str] | None = None,
        scrub: Selectors | None = None,
    ) -> Measurement:
        """Fail unless a worker's reply keeps to the output contract, and record it as the surface `reply.NAME`.

        The limits are those of the settings for `agent`, under `override`: `lines`, `tokens`, `medium` and `low`.
        """
        from ...levers.replies import reply_breaches
        from ...metrics.measuring import measure_sample

        surface = f"reply.{name}"
        try:
            sample = self._sample(value)
            text = measure_sample(sample, define(), self._places).text
            if breaches := reply_breaches(text, agent, override, settings=self._settings):
                raise CheckFailed(
                    f"{'; '.join(breaches)}.\n"
                    "The limits are levers.reply in the settings. To fit a reply: output-economy lever reply FILE"
                )
        except OutputEconomyError as problem:
            self._recorder.refuse(surface)
            raise type(problem)(inert(f"{surface}: {problem}")) from None
        return self._check(surface, sample, define(refs, keep, scrub), {})

    def agents(self, *paths: str | os.PathLike[str], skip: Iterable[str] = ()) -> "list[Audit]":
        """Fail unless each agent file holds its Output Contract block, and record the block as `agents.contract`.

        `paths` are files, folders or globs from the project's root, by default `.claude/agents`.
        `skip` has globs of file names that are not agents.
        """
        from ...levers.agents import audit_agents, render_contract
        from ...levers.artifacts import shown
        from ...report.levers import audit_text, fix_command

        skip = strings(skip)
        self._check("agents.contract", render_contract(settings=self._settings), define(), {})
        audits = audit_agents(*paths, skip=skip, settings=self._settings)
        if not all(audit.passes for audit in audits):
            remedy = fix_command([shown(self._settings.root / path) for path in paths], skip)
            raise CheckFailed(inert(audit_text(audits, remedy)))
        return audits
