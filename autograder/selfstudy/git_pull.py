"""`git pull` for a learner, whose notebooks are under version control and full of their work."""

import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

from autograder.errors import UserError

HELP = "See 'When the course changes' in docs/self-study.md."
# The merge is this program's commit, and a learner may not have told git their name.
IDENTITY = ["-c", "user.name=autograder", "-c", "user.email=autograder@localhost"]


def pull(root: Path, folder: str) -> bool:
    """Whether a newer course was fetched. No notebook that is in the folder changes."""
    if not (remote := course_remote(root, folder)):
        return False
    _git(root, "fetch", remote)
    newest = _course_branch(root, remote)
    if not _git(root, "rev-list", f"HEAD..{newest}"):
        return False
    if _git(root, "ls-files", "--unmerged"):
        raise UserError(
            f"The newest course was not fetched, because a merge is unfinished in {root}. "
            "Finish it with `git commit -a`, and run this again."
        )
    has_own_commits = _git(root, "rev-list", f"{newest}..HEAD")
    _move_to(root, folder, _merge(root, folder, newest) if has_own_commits else newest)
    return True


def course_remote(root: Path, folder: str) -> str | None:
    """The git remote that the course comes from, or None if this is not a clone of it."""
    is_repository = (root / ".git").exists()
    if not shutil.which("git"):
        if is_repository:
            raise UserError("The newest course was not fetched. Install git, and run this again.")
        return None
    # An unpacked archive may lie inside some other repository.
    if not is_repository and not _text_or_empty(root, "ls-files", folder):
        return None
    remotes = _text(root, "remote").split()
    # In a fork, `upstream` is the usual name for the original.
    return next((name for name in ("upstream", "origin", *remotes) if name in remotes), None)


def _course_branch(root: Path, remote: str) -> str:
    """The branch that this one follows, unless that is the learner's own; else the default one."""
    followed = _text_or_empty(root, "rev-parse", "--symbolic-full-name", "@{upstream}")
    is_theirs = followed.startswith(f"refs/remotes/{remote}/")
    if is_theirs and "update by push" not in _text_or_empty(root, "reflog", "show", followed):
        return followed
    _git(root, "remote", "set-head", remote, "--auto")
    return f"refs/remotes/{remote}/HEAD"


def _merge(root: Path, folder: str, newest: str) -> str:
    """A commit that joins the learner's commits and the course's.

    It is made in a scratch checkout, so a conflict leaves nothing half done. A file of the folder
    that both have changed stays the learner's; the rebuild then moves their work into the new one.
    """
    ours = _changes(root, f"{newest}...HEAD", folder)
    theirs = _changes(root, f"HEAD...{newest}", folder)
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as undo:
        _git(root, "worktree", "add", "--quiet", "--detach", scratch, "HEAD")
        undo.callback(_git, root, "worktree", "remove", "--force", scratch)
        copy = Path(scratch, _text(root, "rev-parse", "--show-prefix"))
        merged = _run(copy, "merge", "--no-ff", "--no-commit", newest)
        if not _text_or_empty(copy, "rev-parse", "--verify", "MERGE_HEAD"):
            raise _failure(root, "merge", merged.stderr)
        for commit, names in ((newest, theirs), ("HEAD", ours)):
            if names:
                _git(copy, "reset", "--quiet", commit, "--", *names)
        if conflicts := _git(copy, "diff", "-z", "--name-only", "--diff-filter=U"):
            raise UserError(
                f"The newest course was not fetched, because both it and your commits change "
                f"{', '.join(conflicts)}. Run `git merge {newest}`, resolve the conflicts, commit, "
                "and run this again."
            )
        parents, message = ["-p", "HEAD", "-p", newest], ["-m", "Merge the newest course"]
        return _text(copy, "commit-tree", *parents, *message, _text(copy, "write-tree"))


def _move_to(root: Path, folder: str, commit: str) -> None:
    """Fast-forward.

    A plain pull stops at a file that has changed on both sides. But git skips one whose
    entry in the index is the incoming one already, so those entries are moved ahead first.
    """
    changed_here = _git(root, "ls-files", "-z", "--modified", "--others", folder)
    protected = [
        name
        for name in _changes(root, f"HEAD...{commit}", folder)
        if (root / name).exists() and (name.endswith(".ipynb") or name in changed_here)
    ]
    dropped = _changes(root, f"HEAD...{commit}", folder, "--diff-filter=D")
    with ExitStack() as undo:
        for name in set(protected).intersection(dropped):
            # Git insists on deleting what the course has dropped, so rename it for the moment.
            aside = (root / name).with_stem(f"{Path(name).stem} (kept during an update)")
            undo.callback((root / name).rename(aside).rename, root / name)
        if protected:
            _git(root, "reset", "--quiet", commit, "--", *protected)
            undo.callback(_git, root, "reset", "--quiet", "HEAD", "--", *protected)
        _git(root, "merge", "--ff-only", commit)


def _changes(root: Path, commits: str, folder: str, *options: str) -> list[str]:
    names = ["-z", "--name-only", "--relative", "--no-renames"]
    return _git(root, "diff", *names, *options, commits, "--", folder)


def _git(root: Path, *arguments: str) -> list[str]:
    """Git's output, split at the NULs that `-z` asks for."""
    done = _run(root, *arguments)
    if done.returncode:
        raise _failure(root, arguments[0], done.stderr)
    return [name for name in done.stdout.split("\0") if name]


def _text(root: Path, *arguments: str) -> str:
    return "".join(_git(root, *arguments)).strip()


def _text_or_empty(root: Path, *arguments: str) -> str:
    """Git's output, or nothing if it fails."""
    done = _run(root, *arguments)
    return "" if done.returncode else done.stdout.strip()


def _run(root: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = ["git", "--literal-pathspecs", *IDENTITY, *arguments]
    return subprocess.run(
        command, cwd=root, capture_output=True, encoding="utf-8", errors="replace"
    )


def _failure(root: Path, command: str, stderr: str) -> UserError:
    return UserError(
        f"The newest course was not fetched, because `git {command}` failed in {root}:\n"
        f"{stderr.strip()}\n{HELP}"
    )
