"""`run` and `mcp`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from .checking import CheckMethods, __tracebackhide__  # noqa: F401

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from subprocess import CompletedProcess

    from ...capture.environment import Overrides
    from ...capture.mcp.server import Server
    from ...capture.process import StrPath


class CaptureMethods(CheckMethods):
    def run(
        self,
        argv: Sequence[StrPath],
        *,
        cwd: StrPath | None = None,
        env: Overrides | None = None,
        stdin: str | bytes | None = None,
        timeout: float = 60,
    ) -> CompletedProcess[str]:
        """Run a command as it would run on any machine, and return the result to pass to `check`.

        There is no shell. Width, locale, time zone and colour are fixed, and CI's variables are removed; `env` goes
        on top, and None in it removes a variable. After `timeout` seconds the command's process group is ended.
        """
        from ...capture.command import run

        return run(argv, cwd=self._folder(cwd), env=env, stdin=stdin, timeout=timeout)

    def mcp(
        self,
        target: object,
        *,
        cwd: StrPath | None = None,
        env: Overrides | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: float = 60,
    ) -> Server:
        """Connect to an MCP server: a command as a list of words, a URL, or an SDK or fastmcp server object.

        A command starts as it does in `run`. `timeout` applies to each request. The connection closes at the end of
        a `with` block, or else at the end of the test session.
        """
        from ...capture.mcp import connect

        server = connect(target, cwd=self._folder(cwd), env=env, headers=headers, timeout=timeout)
        self._closing.callback(server.close)
        return server

    def _folder(self, cwd: StrPath | None) -> Path:
        """Start from the project's root, wherever pytest was started, unless the test has changed directory."""
        moved = Path.cwd() != self._config.invocation_params.dir
        return (Path.cwd() if moved else self._settings.root) / (cwd or "")
