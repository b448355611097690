"""Which commit an experiment ran on."""

import os
import re
import subprocess

from ._json import given


def _git(*arguments: str) -> str | None:
    command = ["git", "--no-optional-locks", *arguments]
    try:
        ended = subprocess.run(command, capture_output=True, timeout=10, check=True, stdin=subprocess.DEVNULL)
    except (OSError, subprocess.SubprocessError):
        return None
    return ended.stdout.decode(errors="replace").strip()


def _first_set(*names: str) -> str | None:
    return next(filter(None, map(os.environ.get, names)), None)


def _branch_in_ci() -> str | None:
    github = (
        ["GITHUB_HEAD_REF"] if os.environ.get("GITHUB_REF_TYPE") == "tag" else ["GITHUB_HEAD_REF", "GITHUB_REF_NAME"]
    )
    gitlab = ["CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_BRANCH"]
    return _first_set(*github, *gitlab, "CIRCLE_BRANCH", "BUILDKITE_BRANCH", "GIT_BRANCH")


def _remote_in_ci() -> str | None:
    if repository := os.environ.get("GITHUB_REPOSITORY"):
        return f"{os.environ.get('GITHUB_SERVER_URL') or 'https://github.com'}/{repository}"
    return _first_set("CI_PROJECT_URL", "CIRCLE_REPOSITORY_URL", "BUILDKITE_REPO", "GIT_URL")


def detect_git() -> dict[str, object] | None:
    """The checkout's state, or else what CI's variables say. Files that git does not track do not make it dirty."""
    if (_first_set("EVALGRAPH_DISABLE_GIT", "OPENGRADE_DISABLE_GIT") or "").lower() in ("1", "true", "yes"):
        return None
    head = _git("rev-parse", "--verify", "HEAD")
    commit = head or _first_set("GITHUB_SHA", "CI_COMMIT_SHA", "CIRCLE_SHA1", "BUILDKITE_COMMIT", "GIT_COMMIT")
    if not commit or not re.fullmatch(r"[0-9a-fA-F]{7,64}", commit):
        return None
    changes = _git("status", "--porcelain", "--untracked-files=no") if head else None
    remote = _git("config", "--get", "remote.origin.url") or _remote_in_ci()
    return given(
        commit=commit,
        # CI checks out a commit, not a branch.
        branch=_git("branch", "--show-current") or _branch_in_ci(),
        dirty=None if changes is None else changes != "",
        # A token in the address must not leave this machine.
        remote_url=remote and re.sub(r"^(\w[\w+.-]*://)?.*@", r"\1", remote, flags=re.DOTALL),
    )
