import json
import shutil

import pytest

from pytest_output_economy.errors import InputError
from pytest_output_economy.hosts.table import HOSTS

SKILL = "---\nname: deploy\ndescription: Ship a release.\n---\nA long body. @notes.md\n"


def paths(items):
    return [item.path for item in items]


def texts(items):
    return {item.path: item.text for item in items}


def reasons(items):
    return {item.path: item.why for item in items}


def test_each_host_reads_its_own_files(files, loaded):
    names = ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", "GEMINI.md", ".github/copilot-instructions.md"]
    files(dict.fromkeys([*names, ".cursorrules", "README.md", "web/AGENTS.md", "web/CLAUDE.md"], "A rule.\n"))
    assert {host: (paths(loaded(host).eager), paths(loaded(host).lazy)) for host in HOSTS} == {
        "claude-code": (["CLAUDE.md", ".claude/CLAUDE.md"], ["web/CLAUDE.md"]),
        "codex": (["AGENTS.md"], ["web/AGENTS.md"]),
        "cursor": (["AGENTS.md", "CLAUDE.md", ".cursorrules"], [".claude/CLAUDE.md", "web/AGENTS.md", "web/CLAUDE.md"]),
        "copilot": (
            [".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"],
            ["web/AGENTS.md", "web/CLAUDE.md"],
        ),
        "gemini-cli": (["GEMINI.md"], []),
        "opencode": (["AGENTS.md"], ["web/AGENTS.md"]),
    }


def test_claude_code_reads_agents_md_only_without_its_own_file(files, loaded):
    files({"AGENTS.md": "Shared.\n"})
    assert paths(loaded("claude-code").eager) == ["AGENTS.md"]
    files({".claude/CLAUDE.md": "Own.\n"})
    assert paths(loaded("claude-code").eager) == [".claude/CLAUDE.md"]


def test_a_session_in_a_subfolder_loads_the_folders_above_it(files, loaded):
    files(dict.fromkeys(["CLAUDE.md", "api/CLAUDE.md", "api/db/CLAUDE.md", "web/CLAUDE.md"], "A rule.\n"))
    context = loaded("claude-code", cwd="api")
    assert (paths(context.eager), paths(context.lazy)) == (["CLAUDE.md", "api/CLAUDE.md"], ["api/db/CLAUDE.md"])
    assert paths(loaded("claude-code", root="api").eager) == ["../CLAUDE.md", "CLAUDE.md"]


@pytest.mark.parametrize(("host", "first", "hops"), [("claude-code", "CLAUDE.md", 4), ("gemini-cli", "GEMINI.md", 5)])
def test_imports_stop_at_the_hosts_depth(files, loaded, host, first, hops):
    files({first: "@docs/1.md\n"} | {f"docs/{n}.md": f"@{n + 1}.md\n" for n in range(1, 8)})
    context = loaded(host)
    assert paths(context.eager) == [first, *(f"docs/{n}.md" for n in range(1, hops + 1))]
    assert reasons(context.dead) == {f"{hops + 1}.md": f"past the limit of {hops} hops"}


def test_a_file_is_reached_by_its_shortest_chain_and_counted_once(files, loaded):
    files({"CLAUDE.md": "@1.md @4.md", "5.md": "@CLAUDE.md @1.md"} | {f"{n}.md": f"@{n + 1}.md" for n in range(1, 5)})
    context = loaded("claude-code")
    assert sorted(paths(context.eager)) == ["1.md", "2.md", "3.md", "4.md", "5.md", "CLAUDE.md"]
    assert context.dead == []


def test_codex_and_cursor_follow_no_import(files, loaded):
    files({"AGENTS.md": "@more.md\n", "more.md": "More.\n"})
    assert paths(loaded("codex").eager) == paths(loaded("cursor").eager) == ["AGENTS.md"]


def test_a_dead_import_is_told_from_a_mention(files, loaded):
    files({"CLAUDE.md": "Ask @alice about @types/node and @pytest.fixture. See @gone.md and @a.md.\n", "a.md": "A\n"})
    assert reasons(loaded("claude-code").dead) == {
        "gone.md": "no such file",
        "a.md.": "the host reads '.' as part of the path",
    }


def test_claude_code_drops_block_comments_and_gemini_does_not(files, loaded):
    text = "One.\n\n<!-- For people.\n\n@a.md -->\n\nTwo <!-- inline -->.\n\n```\n<!-- code -->\n```\n"
    files({"CLAUDE.md": text, "GEMINI.md": text, "a.md": "A\n"})
    assert texts(loaded("claude-code").eager) == {
        "CLAUDE.md": "One.\n\nTwo <!-- inline -->.\n\n```\n<!-- code -->\n```\n"
    }
    assert texts(loaded("gemini-cli").eager) == {"GEMINI.md": text, "a.md": "A\n"}


@pytest.mark.parametrize(
    ("host", "path", "front", "eager"),
    [
        ("claude-code", ".claude/rules/deep/a.md", "description: All", "Body.\n"),
        ("claude-code", ".claude/rules/a.md", "paths:\n  - src/**/*.py", None),
        ("claude-code", ".claude/rules/a.md", "paths: []", "Body.\n"),
        ("claude-code", ".claude/rules/a.md", 'paths: ["**"]', "Body.\n"),
        ("claude-code", ".claude/rules/a.md", "globs: src/**", "Body.\n"),
        ("cursor", ".cursor/rules/a.mdc", "globs: **/*.ts\nalwaysApply: true", "Body.\n"),
        ("cursor", ".cursor/rules/a.mdc", "description: Types\nglobs: **/*.ts\nalwaysApply: false", None),
        ("cursor", ".cursor/rules/a.mdc", "description: Use when: testing\nglobs:", "Use when: testing"),
        ("cursor", ".cursor/rules/a.mdc", "description:\nglobs:\nalwaysApply: false", None),
        ("copilot", ".github/instructions/a.instructions.md", "applyTo: '**'", "Body.\n"),
        ("copilot", ".github/instructions/a.instructions.md", "applyTo: src/**, **", "Body.\n"),
        ("copilot", ".github/instructions/a.instructions.md", 'applyTo: "**/*.py"', None),
        ("copilot", ".github/instructions/a.instructions.md", "name: a", None),
        ("copilot", ".claude/rules/a.md", "name: a", "Body.\n"),
    ],
)
def test_front_matter_decides_when_a_rule_loads(files, loaded, host, path, front, eager):
    files({path: f"---\n{front}\n---\nBody.\n"})
    context = loaded(host)
    assert texts(context.eager) == ({path: eager} if eager else {})
    assert texts(context.lazy) == ({} if eager == "Body.\n" else {path: "Body.\n"})


def test_front_matter_below_a_blank_line_never_makes_a_rule_lazy(files, loaded):
    files(
        {
            ".claude/rules/a.md": "\n---\npaths: src/**\n---\nA\n",
            ".cursor/rules/a.mdc": "\n---\nalwaysApply: true\n---\nA",
        }
    )
    assert reasons(loaded("claude-code").eager) == {".claude/rules/a.md": "rule whose front matter is not on line 1"}
    assert paths(loaded("cursor").eager) == [".cursor/rules/a.mdc"]


def test_cursor_ignores_a_rule_that_is_not_mdc(files, loaded):
    files({".cursor/rules/a.md": "---\nalwaysApply: true\n---\nA\n"})
    assert loaded("cursor").eager == loaded("cursor").lazy == []


def test_a_skills_description_is_eager_and_its_body_lazy(files, loaded):
    files({".claude/skills/d/SKILL.md": SKILL, ".claude/skills/d/notes.md": "N\n", ".agents/skills/d/SKILL.md": SKILL})
    context = loaded("claude-code")
    assert texts(context.eager) == {".claude/skills/d/SKILL.md": "deploy: Ship a release."}
    assert texts(context.lazy) == {".claude/skills/d/SKILL.md": "A long body. @notes.md\n"}
    assert [each.text for each in loaded("codex").eager] == ["deploy: Ship a release. (.agents/skills/d/SKILL.md)"]
    assert paths(loaded("gemini-cli").eager) == [".agents/skills/d/SKILL.md"]


def test_claude_code_cuts_a_description_and_hides_a_manual_skill(files, loaded):
    files(
        {
            ".claude/skills/long/SKILL.md": f"---\ndescription: {'d' * 1000}\nwhen_to_use: {'w' * 1000}\n---\n",
            ".claude/skills/manual/SKILL.md": "---\ndescription: Mine\ndisable-model-invocation: true\n---\nBody",
            ".claude/commands/ship.md": "Tag and push.\n\nThen wait.\n",
            ".claude/agents/r.md": "---\nname: reviewer\ndescription: Reviews.\n---\nPrompt.\n",
        }
    )
    assert [each.text for each in loaded("claude-code").eager] == [
        f"long: {'d' * 1000} {'w' * 535}",
        "ship: Tag and push.",
        "reviewer: Reviews.",
    ]


def test_a_skill_that_is_imported_is_eager_whole(files, loaded):
    files({"CLAUDE.md": "@.claude/skills/d/SKILL.md", ".claude/skills/d/SKILL.md": SKILL})
    context = loaded("claude-code")
    assert SKILL in [each.text for each in context.eager]
    assert context.lazy == []


def test_codex_takes_the_first_file_with_content_in_each_folder(files, loaded):
    files({"AGENTS.md": "A\n", "AGENTS.override.md": "O\n", "x/AGENTS.md": "A\n", "x/AGENTS.override.md": " \n"})
    files({"x/y/TEAM.md": "T\n", ".codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]'})
    assert paths(loaded("codex", cwd="x/y").eager) == ["AGENTS.override.md", "x/AGENTS.md", "x/y/TEAM.md"]


def test_the_cap_of_codex_is_on_its_files_together(files, loaded):
    files({"AGENTS.md": "a" * 32_000, "x/AGENTS.md": "b" * 768, ".agents/skills/d/SKILL.md": SKILL})
    assert loaded("codex", cwd="x").problems == []
    files({"x/AGENTS.md": "b" * 769})
    [problem] = loaded("codex", cwd="x").problems
    assert "32,769 bytes of instructions is over codex's own cap of 32,768, so it cuts x/AGENTS.md" in problem
    files({".codex/config.toml": "project_doc_max_bytes = 65536"})
    assert loaded("codex", cwd="x").problems == []


def test_committed_settings_change_what_loads(files, loaded):
    files(dict.fromkeys(["GEMINI.md", "AGENTS.md", "CLAUDE.md", ".claude/rules/old/a.md"], "A rule.\n"))
    files({".gemini/settings.json": '{ // Shared\n"url": "a://b", "context": {"fileName": ["AGENTS.md"]}}'})
    files({".claude/settings.json": '{"claudeMdExcludes": ["**/old/**", "CLAUDE.md"], "hooks": {"SessionStart": [1]}}'})
    assert paths(loaded("gemini-cli").eager) == ["GEMINI.md", "AGENTS.md"]
    assert paths(loaded("claude-code").eager) == ["CLAUDE.md"]
    assert reasons(loaded("claude-code").unmeasured) == {".claude/settings.json": "the output of its SessionStart hook"}


@pytest.mark.parametrize(
    ("host", "path", "content", "message"),
    [
        ("gemini-cli", ".gemini/settings.json", "{", "settings.json: not valid JSON"),
        ("gemini-cli", ".gemini/settings.json", '{"contextFileName": 3}', "contextFileName must be a string"),
        ("codex", ".codex/config.toml", 'project_doc_max_bytes = "big"', "must be a whole number"),
        ("codex", "AGENTS.md", "café".encode("latin-1"), "AGENTS.md: byte 3 is not UTF-8"),
        ("claude-code", "CLAUDE.md", b"a" * (4 * 2**20 + 1), "over the limit of 4 MiB"),
        ("claude", "CLAUDE.md", "", "Did you mean 'claude-code'?"),
    ],
    ids=["json", "type", "cap", "encoding", "size", "host"],
)
def test_bad_input_is_named(files, loaded, host, path, content, message):
    files({path: content})
    with pytest.raises(InputError, match=message):
        loaded(host)


def test_a_lazy_file_that_cannot_be_read_is_only_listed(files, loaded):
    files({"x/AGENTS.md": b"\xff"})
    assert paths(loaded("codex").unmeasured) == ["x/AGENTS.md"]


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_a_bom_and_line_ends_change_nothing(files, loaded, end):
    contents = {"CLAUDE.md": "<!-- c -->\n@a.md\n", "a.md": "A\n", ".claude/rules/r.md": "---\npaths: src/**\n---\nR\n"}
    files(contents)
    clean = loaded("claude-code")
    files({path: "\ufeff" + text.replace("\n", end) for path, text in contents.items()})
    assert loaded("claude-code") == clean


def test_what_git_ignores_is_listed_and_not_measured(files, loaded):
    ignored = ["CLAUDE.local.md", ".claude/rules/mine.md", "private.md"]
    files({".gitignore": "\n".join(ignored), "AGENTS.md": "@private.md\n"} | dict.fromkeys(ignored, "Mine.\n"))
    files({".claude/rules/ours.md": "---\npaths: a\n---\n"})
    context = loaded("claude-code")
    assert paths(context.eager) == ["AGENTS.md"]
    assert paths(context.unmeasured) == ignored


def test_claude_code_falls_back_on_both_agents_files(files, loaded):
    files({"AGENTS.md": "A\n", ".claude/AGENTS.md": "B\n"})
    assert paths(loaded("claude-code").eager) == ["AGENTS.md", ".claude/AGENTS.md"]


def test_skill_overrides_change_what_is_listed(files, loaded):
    states = {"a": "on", "b": "name-only", "c": "user-invocable-only", "d": "off"}
    files({f".claude/skills/{name}/SKILL.md": "---\ndescription: Deploys.\n---\n" for name in states})
    files({".claude/settings.json": json.dumps({"skillOverrides": states})})
    assert list(texts(loaded("claude-code").eager).values()) == ["a: Deploys.", "b"]


def test_codex_rejects_a_skill_with_a_long_description(files, loaded):
    files({f".agents/skills/{size}/SKILL.md": f"---\ndescription: {'x' * size}\n---\n" for size in (1024, 1025)})
    (problem,) = loaded("codex").problems
    assert "codex would reject .agents/skills/1025/SKILL.md" in problem
    assert loaded("gemini-cli").problems == []


def test_opencode_loads_the_instructions_of_its_settings(files, loaded):
    files(dict.fromkeys(["AGENTS.md", "docs/a.md", "docs/b.txt", "web/docs/c.md"], "A rule.\n"))
    files({"opencode.jsonc": '{"instructions": ["docs/*.md", "AGENTS.md", "gone.md", "https://a.invalid/r.md",],}'})
    assert paths(loaded("opencode").eager) == ["AGENTS.md", "docs/a.md"]
    assert paths(loaded("opencode", cwd="web").eager) == ["AGENTS.md", "docs/a.md", "web/docs/c.md"]
    assert paths(loaded("opencode").unmeasured) == ["https://a.invalid/r.md"]


def test_a_deleted_file_is_gone_before_git_is_told(project, files, loaded):
    files({"AGENTS.override.md": "O\n", "AGENTS.md": "A\n"})
    project.commit()
    (project.root / "AGENTS.override.md").unlink()
    assert paths(loaded("codex").eager) == ["AGENTS.md"]


def test_a_symlinked_file_counts_once(files, link, loaded):
    files({"AGENTS.md": "Shared.\n"})
    link("CLAUDE.md", "AGENTS.md")
    assert texts(loaded("claude-code").eager) == {"CLAUDE.md": "Shared.\n"}
    assert paths(loaded("copilot").eager) == ["AGENTS.md"]


def test_symlinked_folders_are_followed_and_loops_end(project, files, link, loaded):
    files({".agents/skills/d/SKILL.md": SKILL, "policies/a.md": "A\n"})
    link(".claude/skills/d", "../../.agents/skills/d")
    link(".claude/rules", "../policies")
    link("policies/again", ".")
    link("CLAUDE.md", "CLAUDE.md")
    for _ in ("untracked", "committed"):
        assert paths(loaded("claude-code").eager) == [".claude/rules/a.md", ".claude/skills/d/SKILL.md"]
        assert len(loaded("cursor").eager) == 1
        project.commit()


def test_a_symlink_that_was_checked_out_as_text_is_followed(project, files, link, loaded):
    files({"AGENTS.md": "Shared.\n"})
    link("CLAUDE.md", "AGENTS.md")
    project.commit()
    (project.root / "CLAUDE.md").unlink()
    project.git("-c", "core.symlinks=false", "checkout", "CLAUDE.md")
    assert texts(loaded("claude-code").eager) == {"CLAUDE.md": "Shared.\n"}


def test_no_path_is_followed_out_of_the_repository(project, files, link, loaded):
    outside = project.root.parent / "outside"
    project.at(outside).write("a.md", "Not ours.\n")
    files({"CLAUDE.md": "@../outside/a.md @~/a.md @/etc/a.md @linked.md @logo.png\n", "logo.png": b"\x89PNG"})
    link("linked.md", outside / "a.md")
    link(".claude/rules", "../../outside")
    context = loaded("claude-code")
    assert paths(context.eager) == ["CLAUDE.md"]
    left = [".claude/rules", "../outside/a.md", "~/a.md", "/etc/a.md", "linked.md"]
    assert reasons(context.unmeasured) == dict.fromkeys(left, "outside the repository") | {"logo.png": "not text"}


def test_a_folder_with_no_repository_is_read_from_disk(project, files, loaded):
    files({"AGENTS.md": "A\n", "x/AGENTS.md": "A\n", "node_modules/y/AGENTS.md": "A\n"})
    shutil.rmtree(project.root / ".git")
    assert (paths(loaded("codex").eager), paths(loaded("codex").lazy)) == (["AGENTS.md"], ["x/AGENTS.md"])
