"""What a CI system says about the change that it is testing."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from ..errors import InputError
from ..files import read_text
from ..settings import matches
from .branches import USUAL_DEFAULTS

# tox hides `CI` and the event's variables from the commands that it runs, but keeps `CI` under this name.
_CI_UNDER_TOX = "__TOX_ENVIRONMENT_VARIABLE_ORIGINAL_CI"
_CI_VARIABLES = (
    "CI",
    _CI_UNDER_TOX,
    "TF_BUILD",
    "JENKINS_URL",
    "TEAMCITY_VERSION",
    "CODEBUILD_BUILD_ID",
    # A wrapper may pass on a system's own variables, and not `CI`.
    "GITHUB_EVENT_NAME",
    "GITLAB_CI",
)
_TARGET_BRANCHES = (
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "CHANGE_TARGET",
)
# These GitHub events are about a change, and yet check out the default branch.
_ABOUT_ANOTHER_COMMIT = ("workflow_run", "issue_comment", "check_run", "check_suite", "status")


class CiEvent(msgspec.Struct, frozen=True):
    """The clues that one event gives. Each may be absent."""

    name: str = ""
    #: The base itself.
    commit: str | None = None
    #: The branch that a pull request merges into, and the request's own head.
    target: str | None = None
    head: str | None = None
    #: The event checks out the default branch, so HEAD lacks `head` unless the job asked for it.
    on_target: bool = False
    #: For a push to a branch that changes merge into: the branch, and where it stood before.
    pushed: str | None = None
    before: str | None = None
    forced: bool = False
    default_branch: str | None = None
    #: The event follows from a change, though it may not say which.
    follows_change: bool = False
    #: There was an event, but a wrapper has hidden it.
    hidden: bool = False

    @property
    def is_about_a_change(self) -> bool:
        """Whether HEAD must differ from its base. A scheduled run or a tag, say, brings no change."""
        return self.follows_change or bool(self.commit or self.target or (self.pushed and self.before))


def is_on(value: str | None) -> bool:
    """Whether an environment variable is switched on."""
    return (value or "").strip().lower() not in ("", "0", "false")


def in_ci(environ: Mapping[str, str]) -> bool:
    """Whether the environment is that of a CI job."""
    return any(is_on(environ.get(name)) for name in _CI_VARIABLES)


def read_event(environ: Mapping[str, str], base_branches: tuple[str, ...]) -> CiEvent:
    """Return what the environment says. `base_branches` are globs for the branches that changes merge into."""
    if environ.get("GITHUB_EVENT_NAME"):
        return _github(environ, base_branches)
    if event := _gitlab(environ, base_branches):
        return event
    for name in _TARGET_BRANCHES:
        outside_request = name.startswith("BUILDKITE") and environ.get("BUILDKITE_PULL_REQUEST") == "false"
        if environ.get(name) and not outside_request:
            return CiEvent(name, target=environ[name].removeprefix("refs/heads/"))
    return CiEvent(hidden=is_on(environ.get(_CI_UNDER_TOX)))


def _gitlab(environ: Mapping[str, str], base_branches: tuple[str, ...]) -> CiEvent | None:
    default = environ.get("CI_DEFAULT_BRANCH")
    target = environ.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
    for name in ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA"):
        if commit := _commit(environ.get(name)):
            head = _commit(environ.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"))
            return CiEvent(name, commit=commit, target=target, head=head, default_branch=default)
    if not default:
        return None
    branch = environ.get("CI_COMMIT_BRANCH") or environ.get("CI_COMMIT_REF_NAME", "")
    if target or not matches(branch, (default, *base_branches)):
        return CiEvent("GitLab", target=target, default_branch=default)
    before = _commit(environ.get("CI_COMMIT_BEFORE_SHA"))
    return CiEvent("GitLab", pushed=branch, before=before, default_branch=default)


def _github(environ: Mapping[str, str], base_branches: tuple[str, ...]) -> CiEvent:
    kind = environ["GITHUB_EVENT_NAME"]
    name = f"GitHub {kind}"
    try:
        payload = json.loads(read_text(Path(environ.get("GITHUB_EVENT_PATH", ""))))
    except (InputError, ValueError):
        payload = {}
    default = _text(payload, "repository", "default_branch")
    if kind.startswith("pull_request"):
        return CiEvent(
            name,
            target=environ.get("GITHUB_BASE_REF") or _text(payload, "pull_request", "base", "ref"),
            head=_text(payload, "pull_request", "head", "sha"),
            on_target=kind == "pull_request_target",
            default_branch=default,
            follows_change=True,
        )
    if kind == "merge_group":
        target = (_text(payload, "merge_group", "base_ref") or "").removeprefix("refs/heads/") or None
        commit = _commit(_text(payload, "merge_group", "base_sha"))
        return CiEvent(name, commit=commit, target=target, default_branch=default, follows_change=True)
    if kind in _ABOUT_ANOTHER_COMMIT and _text(payload, kind, "event") not in ("schedule", "workflow_dispatch"):
        head = _text(payload, kind, "head_sha")
        target = _text(payload, kind, "pull_requests", 0, "base", "ref")
        return CiEvent(
            name, target=target, head=head, on_target=bool(head), default_branch=default, follows_change=True
        )
    ref = _text(payload, "ref") or environ.get("GITHUB_REF", "")
    branch = ref.removeprefix("refs/heads/")
    defaults = (default,) if default else USUAL_DEFAULTS
    if kind == "push" and branch != ref and matches(branch, (*defaults, *base_branches)):
        before = _text(payload, "before")
        return CiEvent(
            name,
            pushed=branch,
            before=_commit(before),
            forced=_value(payload, "forced") is True,
            default_branch=default,
            follows_change=before is None,  # The payload is out of reach, as in a container. A first push has zeros.
        )
    return CiEvent(name, default_branch=default)


def _value(payload: Any, *keys: str | int) -> object:
    try:
        for key in keys:
            payload = payload[key]
    except (LookupError, TypeError):
        return None
    return payload


def _text(payload: Any, *keys: str | int) -> str | None:
    value = _value(payload, *keys)
    return value if isinstance(value, str) and value else None


def _commit(value: str | None) -> str | None:
    """CI systems write all zeros where there is no commit."""
    return value if value and value.strip("0") else None
