import json

import pytest

SMALL_HOST = """
hosts = ["claude-code"]
host-limits.claude-code.result = { characters = 20 }
"""
NOT_CHECKED = "claude-code's limit of 25,000 tokens, as no tokenizer is set"


def extras(project):
    return {each["name"]: each["extras"] for each in json.loads(project.read("results.json"))["records"]}


def test_a_cap_fails_its_test_with_the_top_hint_and_no_waiver_lifts_it(project):
    project.settings('caps."issues.*" = { bytes = 12 }')
    project.surface("issues.page", '{"rows":[1]}')
    project.adopt()
    project.surface("issues.page", '{ "rows": [1] }')
    project.write("waivers/a.toml", '[[waiver]]\nsurface="issues.page"\nreason="Meant."\nbytes={from=12,to=15}')
    project.update().fails(
        "issues.page: 15 bytes is over the cap of 12 (caps.'issues.*' in pyproject.toml)",
        "hint: Write JSON without indentation or spaces to save 3 of 15 bytes.",
    )
    assert project.baseline["issues.page"]["bytes"] == 12


def test_a_surface_that_a_host_would_cut_fails_its_test(project):
    project.settings(SMALL_HOST)
    project.surface("page", "row one\nrow two\nrow next: abc")
    outcome = project.pytest().fails("page: claude-code would cut it: 29 characters", "line 3, column 5: 'next: abc'")
    assert "contextlib" not in outcome.text


def test_a_host_gets_what_a_scrub_hides(project):
    project.settings(SMALL_HOST)
    project.surface("page", "id " + "f" * 40, scrub="f+")
    project.pytest().fails("43 characters is over its limit of 20")


def test_an_unknown_host_never_passes(project):
    project.settings('hosts = ["claude"]')
    project.surface("page", "text")
    message = "unknown host 'claude'. Did you mean 'claude-code'?"
    project.pytest().fails(message)
    project.check().exits(4, message)


def test_a_cut_description_gets_no_hint_about_the_rest_of_the_list(project):
    project.settings(SMALL_HOST)
    schema = {"type": "object", "title": "Search"}
    project.surface("tools", [{"name": "search", "description": "x" * 5_000, "inputSchema": schema}])
    assert "hint:" not in project.pytest().fails("would cut the description of search").text


def test_the_verdict_lists_a_token_limit_as_not_checked(project):
    project.settings(SMALL_HOST)
    project.surface("page", "text")
    project.update().passes(f"not checked ({NOT_CHECKED}): page")


@pytest.mark.parametrize("workers", [(), ("-n", "2")], ids=["serial", "parallel"])
def test_a_plain_run_says_so_once_and_passes_where_warnings_are_errors(project, workers):
    project.settings(SMALL_HOST)
    for name in "abc":
        project.surface(name, "text")
    assert project.pytest("-W", "error::UserWarning", *workers).passes().text.count(NOT_CHECKED) == 1


def test_only_a_surface_that_grew_gets_a_hint(project):
    for name in ("grown", "same"):
        project.surface(name, {"id": 1, "owner": None})
    project.adopt()
    project.surface("grown", {"id": 1, "owner": None, "due": None})
    hint = "Leave out null members to save 24 of 32 bytes."
    project.check("--output-economy-results=results.json").fails("grown grew", f"hint: {hint}")
    assert extras(project) == {"grown": {"hint": hint}, "same": {}}


def test_a_tool_list_reports_its_size_once_loaded(project):
    shown = {"name": "search", "description": "Find.", "inputSchema": {"type": "object"}}
    project.surface("tools", [shown | {"outputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}])
    project.pytest("--output-economy-results=results.json").passes()
    assert extras(project)["tools"]["shown_bytes"] == len(json.dumps([shown], separators=(",", ":")))


def test_with_no_hosts_a_surface_that_one_would_cut_gets_a_line_when_it_is_new_or_changes(project):
    project.surface("page", "row\n" * 2_500)
    notice = "warning: page: opencode would cut it: 2,{}00 lines is over its limit of 2,000. Set hosts to fail on this."
    assert project.update().passes(notice.format(5)).text.count("would cut") == 1
    project.commit()
    assert "would cut" not in project.check().passes().text
    project.surface("page", "row\n" * 2_400)
    project.check("--output-economy-report=report.txt").fails(notice.format(4))
    assert notice.format(4) in project.read("report.txt")


def test_with_no_hosts_a_tool_that_one_would_reject_gets_a_line(project):
    project.surface("tools", [{"name": "search", "inputSchema": {"type": "object", "anyOf": [{}]}}])
    project.update().passes("warning: tools: claude-code would reject the tool search")


def test_a_project_that_names_its_hosts_hears_of_no_other(project):
    project.settings('hosts = ["codex"]')
    project.surface("page", "row\n" * 2_500)
    assert "opencode" not in project.update().passes().text


def test_an_unchanged_surface_loads_nothing_for_limits_that_are_not_set(project):
    project.write(
        "test_idle.py",
        """
        import sys

        def test_idle(output_economy, pytestconfig):
            output_economy.check("page", {"id": None}, max_bytes=100)
            if not pytestconfig.option.output_economy_update:
                unneeded = ("economy.hosts", "economy.advice", "metrics.tokens", "tiktoken", "tokenizers")
                assert [name for name in sys.modules if name.endswith(unneeded)] == []
        """,
    )
    project.adopt()
    project.check(subprocess=True).passes()
