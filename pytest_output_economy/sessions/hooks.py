"""The hook that adds a reader. It needs no pytest: the command finds it through the `output_economy` entry points."""

from collections.abc import Iterable
from pathlib import Path

import msgspec
import pluggy

from ..errors import InputError
from ..files import printable
from .model import Session
from .tools import Options

GROUP = "output_economy"
hookspec = pluggy.HookspecMarker(GROUP)
hookimpl = pluggy.HookimplMarker(GROUP)


class _Specs:
    @hookspec(firstresult=True)
    def output_economy_read_sessions(self, path: Path, options: Options) -> Iterable[Session] | None:
        """Return the sessions in a file, or None if its format is not yours. It is asked first, about every file."""


class AddedReaders:
    """The readers of installed packages, and those of `plugins`."""

    def __init__(self, plugins: Iterable[object]) -> None:
        self._manager = pluggy.PluginManager(GROUP)
        self._manager.add_hookspecs(_Specs)
        try:
            self._manager.load_setuptools_entrypoints(GROUP)
            for plugin in plugins:
                if not self._manager.is_registered(plugin):
                    self._manager.register(plugin, str(id(plugin)))
            self._manager.check_pending()
        except Exception as error:
            raise InputError(f"An added reader cannot be loaded: {error!r}. Correct or uninstall it.") from None

    def read(self, path: Path, options: Options) -> list[Session] | None:
        try:
            found = self._manager.hook.output_economy_read_sessions(path=path, options=options)
            if found is None:
                return None
            # A struct checks its fields only when it is decoded.
            sessions = msgspec.msgpack.decode(msgspec.msgpack.encode(list(found)), type=list[Session])
        except Exception as error:
            raise InputError(f"{path}: an added reader failed: {error!r}. Correct the reader or the file.") from None
        name = printable(path)
        for place, session in enumerate(sessions):
            for number, call in enumerate(session.calls):
                call.key = call.key or f"{name}#{place}.{number}"
        return sessions
