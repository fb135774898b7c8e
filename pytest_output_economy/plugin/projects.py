"""Tell which project a test belongs to. A run from a monorepo's root has one for each package, besides its own."""

from pathlib import Path

import pytest

from ..settings import Settings, find_root, is_package, load

_PROJECTS = pytest.StashKey["Projects"]()


class Projects:
    """`top` is the root of the project that the run as a whole is for."""

    def __init__(self, config: pytest.Config) -> None:
        self._variant = config.option.output_economy_variant
        self._settings: dict[Path, Settings] = {}
        self._roots: dict[Path, Path] = {}
        self.top = find_root(config.rootpath)
        # pytest takes a monorepo's root for its own even when it is started in, or given, a single package.
        if config.args_source is not pytest.Config.ArgsSource.TESTPATHS:
            here = config.invocation_params.dir
            roots = {self.root_of(here / argument.partition("::")[0]) for argument in config.args}
            if len(roots) == 1:
                self.top = roots.pop()
                self._roots.clear()

    def root_of(self, path: Path) -> Path:
        """Return the root of the innermost package that holds a file or folder, or else `top`."""
        if path not in self._roots:
            real = path.resolve()
            if self.top not in real.parents:
                self._roots[path] = self.top
            elif real.is_dir() and is_package(real):
                self._roots[path] = real
            else:
                self._roots[path] = self.root_of(real.parent)
        return self._roots[path]

    def settings(self, root: Path) -> Settings:
        """Return the settings of the project at `root`, read once. Raise InputError if they are broken."""
        if root not in self._settings:
            self._settings[root] = load(root, self._variant)
        return self._settings[root]


def projects_of(config: pytest.Config) -> Projects:
    """Return the run's projects."""
    if _PROJECTS not in config.stash:
        config.stash[_PROJECTS] = Projects(config)
    return config.stash[_PROJECTS]


class PackageFinder:
    """In each process that collects: note the packages that pytest looks into, even those with no test left."""

    def __init__(self, config: pytest.Config) -> None:
        self._projects = projects_of(config)
        #: The root of each. xdist sends a worker's list to the controller when the worker ends.
        self.roots: list[str] = getattr(config, "workeroutput", {}).setdefault("output_economy_packages", [])

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Directory):
            self._add(str(self._projects.root_of(collector.path)))

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: object) -> None:
        for root in getattr(node, "workeroutput", {}).get("output_economy_packages", ()):
            self._add(root)

    def _add(self, root: str) -> None:
        if root not in self.roots:
            self.roots.append(root)
