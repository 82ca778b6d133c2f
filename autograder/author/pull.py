"""`git pull` for a learner, whose notebooks are under version control and full of their work."""

import subprocess
from contextlib import ExitStack
from pathlib import Path

from autograder.errors import UserError

UPSTREAM = "@{upstream}"


def pull(root: Path, folder: str) -> bool:
    """Whether a newer course was fetched. No notebook that is in the folder changes.

    A plain pull stops at a file that has changed on both sides. But git passes over one whose
    entry in the index is the incoming one already, so those entries are moved ahead first.
    """
    try:
        _git(root, "rev-parse", UPSTREAM)
        _git(root, "ls-files", "--error-unmatch", folder)
    except (UserError, FileNotFoundError):
        return False  # not a clone of the course, so there is nowhere to fetch from
    _git(root, "fetch")
    if not _git(root, "rev-list", f"HEAD..{UPSTREAM}"):
        return False
    incoming = ["diff", "-z", "--name-only", "--relative", "--no-renames", f"HEAD...{UPSTREAM}"]
    changed_here = _git(root, "ls-files", "-z", "--modified", "--others", folder)
    held = [
        name
        for name in _git(root, *incoming, "--", folder)
        if (root / name).exists() and (name.endswith(".ipynb") or name in changed_here)
    ]
    with ExitStack() as undo:
        for name in set(held).intersection(_git(root, *incoming, "--diff-filter=D")):
            # Git insists on deleting what the course has dropped, so that steps aside.
            aside = (root / name).with_stem(f"{Path(name).stem} (kept during an update)")
            undo.callback((root / name).rename(aside).rename, root / name)
        if held:
            _git(root, "reset", "--quiet", UPSTREAM, "--", *held)
            undo.callback(_git, root, "reset", "--quiet", "HEAD", "--", *held)
        _git(root, "merge", "--ff-only", UPSTREAM)
    return True


def _git(root: Path, *arguments: str) -> list[str]:
    """Git's output, split at the NULs that `-z` asks for."""
    command = ["git", "--literal-pathspecs", *arguments]
    done = subprocess.run(
        command, cwd=root, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise UserError(
            f"The newest course was not fetched, since `git {arguments[0]}` failed in {root}:\n"
            f"{done.stderr.strip()}\nSee 'When the course changes' in docs/self-study.md."
        )
    return [name for name in done.stdout.split("\0") if name]
