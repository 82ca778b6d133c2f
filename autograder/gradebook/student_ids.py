"""Turn a student's name into an id: a folder name that every system and nbgrader accept."""

import hashlib
import re
import unicodedata

MAX_LENGTH, MAX_BYTES = 80, 240
SUFFIX = re.compile(r"-[0-9a-f]{8}$")


def student_id(name: str) -> str:
    """The name itself, if it is a safe folder name. Different names give different ids."""
    name = unicodedata.normalize("NFC", name)
    fits = 0 < len(name) <= MAX_LENGTH and len(_encode(name)) <= MAX_BYTES
    return name if fits and _safe(name) == name else suffixed_id(name)


def suffixed_id(name: str) -> str:
    """For a name that cannot be an id, or whose id is taken. It ends in a digest of the name."""
    name = unicodedata.normalize("NFC", name)
    return f"{_safe(name)[:50]}-{hashlib.sha256(_encode(name)).hexdigest()[:8]}"


def simplified_id(name: str) -> str:
    """The id that version 0.1 gave, and that gradebooks still hold. Several names share one."""
    return re.sub(r"[^\w@.+' -]", "_", unicodedata.normalize("NFC", name))[:80].strip(". ") or "_"


def name_behind(student: str, name: str) -> str:
    """The name if the id was made from it, and otherwise the id."""
    return name if student in (suffixed_id(name), simplified_id(name)) else student


def _encode(name: str) -> bytes:
    return name.encode(errors="surrogatepass")  # a folder's name may not be valid text


def _safe(name: str) -> str:
    """Letters keep their marks, such as the vowel signs of Devanagari."""
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in "@.+' -" else "_" for c in name)
    return "".join(kept).strip(". ")
