"""Text that spells one of this machine's folders."""

import os
from pathlib import Path

import pytest

from pytest_output_economy.metrics.path_placeholders import PathPlaceholders

pytestmark = pytest.mark.skipif(os.name == "nt", reason="no text spells a Windows folder by chance")


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("GET /usr/settings/42.", "GET /usr/settings/42."),
        ("/usr/bin/missing", "<root>/bin/missing"),
        ("/usr/missing/a.py /usr/.cache", "<root>/missing/a.py <root>/.cache"),
        ("in /usr", "in <root>"),
    ],
)
def test_a_one_word_folder_is_replaced_only_where_it_starts_a_path(text, hidden):
    assert PathPlaceholders(Path("/usr")).hide(text) == hidden


@pytest.mark.parametrize(("home", "text"), [("/app", "GET /app/a"), ("/app", "/app/a.js"), ("/home/me", "cd /home/me")])
def test_constant_text_passes_where_it_spells_a_folder_and_its_growth_fails(project, home, text):
    project.surface("page", text)
    project.adopt()
    project.check(env={"HOME": home}).passes()
    project.surface("page", text + " and more words")
    project.check(env={"HOME": home}).fails("page grew")


def test_a_path_that_does_not_exist_still_matches_its_placeholder_in_the_baseline(project):
    project.write(
        "test_it.py", "import os\ndef test_it(output_economy): output_economy.check('a', os.getenv('HOME') + '/b')"
    )
    project.adopt()
    assert project.baseline["a"]["bytes"] == len("<home>/b")
    project.check(env={"HOME": "/app"}).passes()
