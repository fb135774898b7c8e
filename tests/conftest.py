import importlib
import os
import pkgutil
import re
import signal

import pytest
from hypothesis import settings

import pytest_output_economy

pytest.register_assert_rewrite("tests.project")

from tests.project import Project  # noqa: E402

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

# pytester forgets every module that a run in this process imports, so load ours, and their libraries, once.
for module in pkgutil.walk_packages(pytest_output_economy.__path__, "pytest_output_economy."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
for library in ("patiencediff", "jinja2", "jsonpath_rfc9535", "jsonschema", "tomli_w"):
    importlib.import_module(library)

# A shell starts its background jobs with Ctrl-C ignored, which the tests of interrupts would inherit.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)

# These describe the repository that a CI job checked out, not the ones that the tests make.
OUTSIDE = re.compile(
    r"CI$|CI_|GITHUB_|GITLAB_|GIT_|TF_BUILD|JENKINS_|SYSTEM_PULL|BITBUCKET_|BUILDKITE|CHANGE_TARGET|BUILD_NUMBER"
    r"|.*OUTPUT_ECONOMY|FORCE_COLOR|PY_COLORS|CLAUDE|CODEX|XDG_CONFIG_HOME|COV_CORE"
)


@pytest.fixture(autouse=True, scope="session")
def own_cache_folder(tmp_path_factory):
    """`money` keeps prices there."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def project(pytester, monkeypatch):
    """An empty git repository on `main`, as the working directory, with a home folder of its own."""
    for name in list(filter(OUTSIDE.match, os.environ)):
        monkeypatch.delenv(name)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("COLUMNS", "120")
    (pytester.path / ".gitconfig").write_text(
        "[user]\nname = Tests\nemail = tests@example.invalid\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    )
    return Project.create(pytester, monkeypatch)
