"""What a CI system says about the change that it is testing."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..settings import matches

_TARGET_BRANCHES = (
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "CHANGE_TARGET",
)


@dataclass(frozen=True)
class CiEvent:
    """The clues that one event gives. Each may be absent."""

    name: str = ""
    #: The base itself.
    commit: str | None = None
    #: The branch that a pull request merges into, and the request's own head.
    target: str | None = None
    head: str | None = None
    #: HEAD is the target branch unless the job checked out something else.
    on_target: bool = False
    #: For a push to a branch that changes merge into: the branch, and where it stood before.
    pushed: str | None = None
    before: str | None = None
    forced: bool = False
    default_branch: str | None = None


def is_on(value: str | None) -> bool:
    """Whether an environment variable is switched on."""
    return (value or "").strip().lower() not in ("", "0", "false")


def in_ci(environ: Mapping[str, str]) -> bool:
    return any(is_on(environ.get(name)) for name in ("CI", "TF_BUILD", "JENKINS_URL"))


def read_event(environ: Mapping[str, str], base_branches: tuple[str, ...]) -> CiEvent:
    if environ.get("GITHUB_EVENT_NAME"):
        return _github(environ, base_branches)
    for name in ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA"):
        if commit := _commit(environ.get(name)):
            return CiEvent(name, commit=commit)
    if default := environ.get("CI_DEFAULT_BRANCH"):
        branch = environ.get("CI_COMMIT_BRANCH") or environ.get("CI_COMMIT_REF_NAME", "")
        pushed = branch if matches(branch, (default, *base_branches)) else None
        before = _commit(environ.get("CI_COMMIT_BEFORE_SHA"))
        target = environ.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
        return CiEvent("GitLab", target=target, pushed=pushed, before=before, default_branch=default)
    for name in _TARGET_BRANCHES:
        outside_request = name.startswith("BUILDKITE") and environ.get("BUILDKITE_PULL_REQUEST") == "false"
        if environ.get(name) and not outside_request:
            return CiEvent(name, target=environ[name].removeprefix("refs/heads/"))
    return CiEvent()


def _github(environ: Mapping[str, str], base_branches: tuple[str, ...]) -> CiEvent:
    kind = environ["GITHUB_EVENT_NAME"]
    name = f"GitHub {kind}"
    try:
        payload = json.loads(Path(environ.get("GITHUB_EVENT_PATH", "")).read_bytes())
    except (OSError, ValueError):
        payload = {}
    default = _text(payload, "repository", "default_branch")
    if kind.startswith("pull_request"):
        return CiEvent(
            name,
            target=environ.get("GITHUB_BASE_REF") or _text(payload, "pull_request", "base", "ref"),
            head=_text(payload, "pull_request", "head", "sha"),
            on_target=kind == "pull_request_target",
            default_branch=default,
        )
    if kind == "merge_group":
        target = (_text(payload, "merge_group", "base_ref") or "").removeprefix("refs/heads/")
        commit = _commit(_text(payload, "merge_group", "base_sha"))
        return CiEvent(name, commit=commit, target=target or None, default_branch=default)
    ref = _text(payload, "ref") or environ.get("GITHUB_REF", "")
    branch = ref.removeprefix("refs/heads/")
    defaults = (default,) if default else ("main", "master", "trunk")
    if kind == "push" and branch != ref and matches(branch, (*defaults, *base_branches)):
        before = _commit(_text(payload, "before"))
        return CiEvent(name, pushed=branch, before=before, forced=payload.get("forced") is True, default_branch=default)
    return CiEvent(name, default_branch=default)


def _text(payload: Any, *keys: str) -> str | None:
    for key in keys:
        payload = payload.get(key) if isinstance(payload, dict) else None
    return payload if isinstance(payload, str) and payload else None


def _commit(value: str | None) -> str | None:
    """CI systems write all zeros where there is no commit."""
    return value if value and value.strip("0") else None
