import os
from contextlib import suppress

import pytest

from pytest_output_economy.context.scope import context_of, scope_of
from pytest_output_economy.context.tree import Tree


@pytest.fixture
def files(project):
    """Write `{path: content}` into the project."""

    def write(contents):
        for path, content in contents.items():
            project.write(path, content.encode() if isinstance(content, str) else content)

    return write


@pytest.fixture
def link(project):
    def make(path, target):
        (project.root / path).parent.mkdir(parents=True, exist_ok=True)
        with suppress(OSError):
            (project.root / path).symlink_to(os.path.normpath(target))
        if not (project.root / path).is_symlink():
            pytest.skip("this account cannot make symlinks")

    return make


@pytest.fixture
def loaded(project):
    """Return what a host loads from the project."""
    return lambda host, root="", **scope: context_of(Tree(project.root / root), scope_of(host, **scope), with_lazy=True)
