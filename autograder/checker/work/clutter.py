"""The files that are never a student's work. Any other file may be, hidden or not."""

import re

FOLDER_MARKER = ".keep"  # an empty file, which stands for a folder that has no other
CLUTTER = re.compile(
    r"""(?ix)
    __MACOSX | __pycache__ | Thumbs\.db | desktop\.ini | \.DS_Store | \.[_~#].* | \.Trash.*
    | \.(localized|directory|fseventsd|Spotlight.*|nfs\w+|keep)
    # From editors and tools
    | \.(git.*|hg|svn|idea|vscode.*|history|\w*cache|venv|conda|local|tox|npm|python-version)
    | \.(ipynb_checkpoints|virtual_documents|ipython|jupyter.*|matplotlib|\w+_history|.+\.sw[op])
    # Credentials
    | \.(ssh|gnupg|aws|azure|kube|docker|kaggle|netrc|pypirc|npmrc|pgpass)
    # The grader's own
    | \.(receipt\.json|result\.json|notebook-folder|.+\.new)
    """
)
SECRET = re.compile(
    rb"(?i)(key|token|secret|passw|pwd|credential|auth)\w*[\"']?\s*[=:]|PRIVATE KEY|://\S+:\S+@"
)


def is_clutter(name: str) -> bool:
    return bool(CLUTTER.fullmatch(name))


def may_hold_a_secret(name: str, start: bytes) -> bool:
    """Whether a hidden file's name, or its first bytes, suggest a password or a key."""
    return bool(SECRET.search(name.encode(errors="replace") + b"=") or SECRET.search(start))
