"""Run the code in the manual. Each page gets a scratch repository, and its blocks run in order.

- A block whose first line is `# some/path`, or that follows `<!-- file: some/path -->`, is saved there.
  So is the rest of a comment that starts `<!-- file: some/path`, for a file that readers need not see.
- In a `console` block, each `$ command` runs in a shell. It must exit 0, or N if it ends in `# exits N`, and print
  the lines below it, where `...` stands for anything.
- Any other Python block is run as it is, and any other TOML block must parse.
"""

import importlib
import os
import re
import subprocess
import sys
import tomllib
from collections import defaultdict
from pathlib import Path

import pytest

from pytest_output_economy import OutputEconomy
from pytest_output_economy.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(
    r"^<!-- file: (?P<hidden>\S+)\n(?P<content>.*?)^-->$"
    r"|^(?:<!-- file: (?P<path>\S+) -->\n+)?(?P<fence>`{3,})(?P<language>\w*)\n(?P<code>.*?)^(?P=fence)$",
    re.MULTILINE | re.DOTALL,
)


def run_console(project, session):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {"PATH": path, "PYTEST_PLUGINS": "pytest_output_economy.plugin", "PYTHONDONTWRITEBYTECODE": "1"}
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, *expected = step.splitlines()
        done = subprocess.run(
            command, shell=True, cwd=project.root, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        code = re.search(r"# exits (\d+)$", command)
        assert done.returncode == (int(code[1]) if code else 0), f"$ {command}\n{done.stdout}"
        for line in expected:
            pattern = ".*".join(map(re.escape, line.strip().split("...")))
            assert re.search(pattern, done.stdout), f"$ {command}\nlacks: {line}\n{done.stdout}"


@pytest.mark.skipif(os.name == "nt", reason="the manual's commands are for a POSIX shell")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_in_a_page_works(project, page):
    project.commit("Start")
    for block in BLOCK.finditer(page.read_text(encoding="utf-8")):
        code = block["code"] or block["content"]
        named = re.match(r"# ([\w./-]+\.\w+)\n", code)
        if path := block["hidden"] or block["path"] or (named and named[1]):
            project.write(path, code.encode())
        elif block["language"] == "console":
            run_console(project, code)
        elif block["language"] == "python":
            subprocess.run([sys.executable, "-c", code], cwd=project.root, check=True)
        elif block["language"] == "toml":
            assert tomllib.loads(code)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_in_a_page_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings]


def test_the_page_of_python_names_lists_exactly_what_is_exported():
    listed = defaultdict(set)
    for module, names in re.findall(
        r"^\| `(\S+)` \|.*\|(.*)\|$", (ROOT / "docs/api.md").read_text(encoding="utf-8"), re.MULTILINE
    ):
        listed[module].update(re.findall(r"`(\w+)`", names))
    assert len(listed) == 4
    for name, names in listed.items():
        module = importlib.import_module(name)
        assert all(hasattr(module, each) for each in names)
        assert names == set(getattr(module, "__all__", names))


def test_the_settings_page_lists_every_command_and_fixture_method():
    page = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    methods = [name for name in vars(OutputEconomy) if not name.startswith("_")]
    assert [name for name in (*main.list_commands(None), *methods) if f"`{name}`" not in page] == []
