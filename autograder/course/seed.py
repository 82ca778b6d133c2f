"""The secret seed, in a file that git ignores. A `seed` in `course.toml` overrides it."""

import secrets
from functools import cache
from pathlib import Path

from autograder.errors import UserError

SEED_FILE = ".autograder-seed"
KIT_SEED = "backprop-course"  # public: for the kit's own audit and tests, and never for a mark
_KIT = Path(__file__).resolve().parents[2]


def current_seed(root: Path) -> str:
    """The stored seed. Until there is one, a seed that lasts for this run; nothing is written."""
    return _read(root) or (KIT_SEED if root.resolve() == _KIT else _new_seed(root))


def stored_seed(root: Path) -> str:
    """Store a seed if there is none, and return it. Graders that start together get the same."""
    if not _read(root):
        import filelock

        try:
            with filelock.FileLock(root / f"{SEED_FILE}.lock"):
                if not _read(root):
                    draft = root / f"{SEED_FILE}.new"
                    draft.write_text(f"{_new_seed(root)}\n", "utf-8")
                    draft.replace(root / SEED_FILE)
        except OSError as error:
            raise UserError(
                f"{root / SEED_FILE} cannot be written: {error.strerror}. "
                f'Put a secret `seed = "..."` in {root / "course.toml"}.'
            ) from None
    return _read(root)


def _read(root: Path) -> str:
    path = root / SEED_FILE
    return path.read_text("utf-8-sig").strip() if path.exists() else ""


@cache
def _new_seed(root: Path) -> str:
    return secrets.token_hex(16)
