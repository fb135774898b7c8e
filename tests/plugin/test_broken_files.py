import pytest

from tests.project import BASELINE

WAIVER = '[[waiver]]\nsurface = "a"\nreason = "Meant."\n'


@pytest.mark.parametrize(
    ("path", "content", "phrases"),
    [
        ("pyproject.toml", '[tool.output-economy]\nbaselin = "x"', ["unknown key 'baselin'", "'baseline'?"]),
        ("pyproject.toml", "[tool.output-economy.caps]\na = { byte = 1 }", ["output-economy.caps.a", "'bytes'?"]),
        ("pyproject.toml", "[tool.output-economy]\nfetch = 'no'", ["output-economy.fetch", "boolean"]),
        ("pyproject.toml", "[tool.output-economy]\nbaseline = '/tmp/x'", ["relative to the project's root"]),
        ("pyproject.toml", "[tool.output-economy]\nbaseline = '../x.json'", ["outside the repository"]),
        ("pyproject.toml", "[tool.output_economy]", ["Rename it to [tool.output-economy]"]),
        ("output-economy.toml", "fetch = false", ["Keep one"]),
        ("waivers/a.toml", WAIVER + "bytes = {", ["not valid TOML"]),
        ("waivers/a.toml", WAIVER + "bytes = 470", ["waiver #1 (a).bytes", "{ from = 431, to = 470 }"]),
        ("waivers/a.toml", WAIVER + "byte = { from = 1, to = 2 }", ["'bytes'?"]),
        ("waivers/a.toml", WAIVER, ["it waives nothing"]),
        ("waivers/a.toml", WAIVER.replace("Meant.", " ") + "removed = true", ["reason", "say why"]),
        ("waivers/a.toml", '[waiver]\nsurface = "a"', ["double brackets"]),
        ("waivers/a.toml", "a = " + "[" * 5000, ["nested too deeply"]),
        ("waivers/a.toml", WAIVER.encode("utf-16"), ["Save the file as UTF-8"]),
        (BASELINE, "{", ["not a baseline", "Restore it from git"]),
        (BASELINE, '{\n"version": 1,\n}', [f"{BASELINE}:3: not a baseline"]),
        (BASELINE, "[" * 100_000, ["not a baseline"]),
        (BASELINE, '{"version": 1, "surfaces": {"a": {"bytes": "4"}}}', ["not a baseline", "bytes"]),
        (BASELINE, '{"version": 3, "other": []}', ["Upgrade pytest-output-economy"]),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "",
)
def test_a_broken_file_exits_4_and_names_the_file_the_place_and_the_fix(project, path, content, phrases):
    project.surface("a", "text")
    project.commit()
    project.write(path, content)
    project.update().exits(4, path, *phrases)
    project.cli("doctor").exits(2, path, *phrases)


def test_settings_can_live_in_a_file_of_their_own(project):
    (project.root / "pyproject.toml").unlink()
    project.write(
        "output-economy.toml", b'\xef\xbb\xbfbaseline = "sizes.json"\r\n\r\n[caps]\r\n"b*" = { bytes = 3 }\r\n'
    )
    project.surface("a", "text")
    project.update().passes("wrote sizes.json")
    project.surface("b", "text")
    project.pytest().fails("over the cap of 3", "output-economy.toml")
