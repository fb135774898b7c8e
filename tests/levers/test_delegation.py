import pytest


@pytest.mark.parametrize(
    ("settings", "arguments", "delegate"),
    [
        ("", ["a.py"], False),
        ("", ["--controller=review", "a.py"], False),
        ("", ["--controller=ship"], False),
        ("", ["--controller=ship", "a.py"], True),
        ("", ["--controller=swarm", "a.py"], True),
        ("levers.lean-loop = false", ["--controller=ship", "a.py"], False),
        ('levers.controllers = ["review"]', ["--controller=review", "a.py"], True),
        ('levers.controllers = ["review"]', ["--controller=ship", "a.py"], False),
    ],
)
def test_only_a_named_controller_with_files_delegates(project, settings, arguments, delegate):
    project.settings(settings)
    assert project.cli("lever", "delegate", "--json", *arguments).passes().json["delegate"] is delegate
