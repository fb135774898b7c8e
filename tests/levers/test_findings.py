import json

import pytest

from pytest_output_economy.errors import InputError
from pytest_output_economy.levers import fingerprint, merge_findings

pytestmark = pytest.mark.usefixtures("project")


def finding(**changes):
    return {"id": "F1", "severity": "low", "path": "src/a.py", "line": 3, "claim": "x is unused", **changes}


def test_a_fingerprint_is_of_the_place_and_the_claim():
    assert fingerprint(finding()) == fingerprint(finding(id="G7", path=".\\src\\a.py", claim="`X` is  unused."))
    others = [finding(), finding(line=4), finding(path="src/b.py"), finding(claim="y is unused")]
    assert len(set(map(fingerprint, others))) == 4


@pytest.mark.parametrize("order", [1, -1])
def test_the_more_confident_duplicate_stays_and_names_the_other(order):
    unsure, sure = finding(agent="lint", confidence=0.4), finding(agent="review", confidence=0.9, action="Drop it.")
    assert merge_findings([unsure, sure][::order]) == [{**sure, "duplicates": ["lint/F1"]}]


def test_confidence_never_lowers_a_severity():
    grave = finding(id="F2", severity="critical", evidence="It crashes.", confidence=0.2)
    [merged] = merge_findings([finding(confidence=0.9), grave])
    assert (merged["id"], merged["severity"], merged["evidence"]) == ("F1", "critical", "It crashes.")
    assert merge_findings([merged, grave]) == [merged]


@pytest.mark.parametrize("severity", ["critical", "high"])
@pytest.mark.parametrize("evidence", [{}, {"evidence": None}, {"evidence": " \n"}])
def test_a_grave_finding_with_no_evidence_is_refused(severity, evidence):
    with pytest.raises(InputError, match=r"findings #2: .* no evidence is refused"):
        merge_findings([finding(), finding(severity=severity, **evidence)])


def test_the_command_merges_files_with_the_most_severe_first(project):
    project.write("a.json", json.dumps([finding()]))
    high = finding(id="F3", severity="high", line=9, claim="It leaks", evidence="fd 7 stays open")
    project.write("b.json", json.dumps({"findings": [finding(id="F2"), high]}))
    assert project.cli("lever", "findings", "a.json", "b.json").passes().text.splitlines() == [
        "2 findings, with 1 duplicate merged",
        "- [high] F3 src/a.py:9 It leaks | evidence: fd 7 stays open",
        "- [low] F1 src/a.py:3 x is unused | also: F2",
    ]
    assert project.cli("lever", "findings", "b.json", "--json").json == {"findings": [high, finding(id="F2")]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[", "not valid JSON"),
        ("3", "give a list of findings"),
        (json.dumps([finding(severity="hgih")]), "Did you mean 'high'?"),
        (json.dumps([finding(confidence=90)]), "from 0 to 1"),
        (json.dumps([finding(confidence=float("nan"))]), "NaN is not"),
    ],
)
def test_bad_findings_get_a_clear_error(project, text, cause):
    project.write("a.json", text)
    project.cli("lever", "findings", "a.json").exits(2, "a.json", cause)


def test_switched_off_it_returns_its_input(project):
    project.settings("levers.findings = false")
    findings = [finding(), finding(severity="high")]
    assert merge_findings(findings) is findings
    assert project.cli("lever", "findings", "-", stdin="[]").passes().text == "[]"
