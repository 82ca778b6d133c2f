"""Tell an error that the machine or the sandbox caused from one that the code earned."""

import errno
import io
import re
import socket
import subprocess
import sys
import traceback
from types import ModuleType
from typing import Any

# Empty, or a kind and then its names, with spaces between them. Of two, the greater matters more.
#   attribute CLASS NAME    an object of that class (`numpy.ndarray`) has no such attribute
#   environment             the operating system, the event loop or IPython raised the error
#   export MODULE NAME      the module itself has no such name
#   keyword FUNCTION NAME   that function takes no such keyword argument
#   legacy MODULE NAME      that library's own error says that it has dropped the name
#   library MODULE...       none of these modules is installed
#   machine                 the disk is full or failing
#   sandbox                 the sandbox refused something
Cause = str
VALID = re.compile(
    r"(attribute|export|keyword|legacy)( [\w.]+){2}|library( [\w.]+)*|environment|machine|sandbox"
)
REMOVED = re.compile(r"(?i)\b(was|were|been) (removed|renamed)|no longer|\bdeprecated")
KEYWORD_ERRORS = (
    r"(?P<function>\w+)\(\) got an unexpected keyword argument '(?P<name>\w+)'",
    r"'(?P<name>\w+)' is an invalid keyword argument for (?P<function>\w+)\(",
)
MACHINE_ERRORS = (errno.ENOSPC, errno.EIO, errno.ENFILE)
# A slip in a path causes these on any machine.
PATH_ERRORS = (errno.ENOENT, errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENOTEMPTY)
# The modules whose behavior depends on where the code runs, and on how it was started.
ENVIRONMENT = re.compile(
    r"_?(os|posix|pwd|grp|getpass|platform|locale|resource|zoneinfo|psutil|webbrowser|tkinter"
    r"|subprocess|multiprocessing|concurrent|threading|signal|select|selectors|socket|ssl|asyncio"
    r"|tty|pty|termios|curses|IPython|ipykernel|jupyter_\w+|zmq|comm|tornado|autograder\.sandbox)\b"
)


def outside_cause(error: BaseException) -> Cause:
    """Libraries wrap such errors in their own, so the whole chain is searched."""
    link: BaseException | None = error
    for _ in range(20):
        if isinstance(link, ModuleNotFoundError):
            return as_cause(f"library {link.name or ''}".strip()) or "library"
        if isinstance(link, OSError) and link.errno in MACHINE_ERRORS:
            return "machine"
        if isinstance(link, PermissionError | socket.gaierror):
            return "sandbox"
        if isinstance(link, OSError) and link.errno == errno.EROFS:
            return "sandbox"
        link = link and (link.__cause__ or link.__context__)
    if isinstance(error, ImportError):
        return as_cause(_failed_import(error))
    if _is_from_the_environment(error):
        return "environment"
    return as_cause(_dropped(error) or _unknown_keyword(error) or _missing_attribute(error))


def as_cause(value: Any) -> Cause:
    """From a student's process, which may send anything."""
    return value if isinstance(value, str) and len(value) < 200 and VALID.fullmatch(value) else ""


def _is_from_the_environment(error: BaseException) -> bool:
    """A wrong type or index is the code's own mistake, wherever it comes to light."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    raiser = str(frames[-1].f_globals.get("__name__")) if frames else ""
    if isinstance(error, OSError) and error.errno:  # which may say that a program is missing
        return error.errno not in PATH_ERRORS or raiser == "subprocess"
    if type(error) is OSError and frames and _is_library(frames[-1].f_code.co_filename):
        return True  # such as a font that is not installed
    if isinstance(error, UnicodeDecodeError) and raiser.startswith(("codecs", "encodings.")):
        return True  # from a text file, whose default encoding differs between systems
    if "RemoteTraceback" in type(error.__cause__).__name__:  # a pool repeats its worker's error
        return False
    if isinstance(error, subprocess.CalledProcessError):  # unless it is a script under test
        return not (isinstance(error.cmd, bytes) or re.search(r"python|\.sh\b", str(error.cmd)))
    if isinstance(error, AttributeError):  # of the shell, say; a module's is a matter of versions
        return bool(ENVIRONMENT.match(str(type(error.obj).__module__)))
    if isinstance(error, NotImplementedError | RecursionError):
        return False
    if isinstance(error, RuntimeError) and "event loop" in _message(error):
        return True
    kinds = OSError | RuntimeError | KeyError | ValueError
    is_raised_there = isinstance(error, kinds) and ENVIRONMENT.match(raiser)
    is_its_own = ENVIRONMENT.match(str(type(error).__module__))
    return bool(is_raised_there or is_its_own or isinstance(error, io.UnsupportedOperation))


def _is_library(file: str) -> bool:
    return bool(re.search("(site|dist)-packages", file))


def _failed_import(error: ImportError) -> Cause:
    quoted = re.findall(r"'(\w+)'", str(error))
    if error.name:
        return f"export {error.name} {quoted[0]}" if quoted else ""
    # A library that has tried several optional ones raises an error of its own, which lists them.
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
    if files and _is_library(files[-1]):
        return " ".join(["library", *list(dict.fromkeys(quoted))[:4]])
    return ""


def _message(error: BaseException) -> str:
    return " ".join(each for each in error.args if isinstance(each, str))[:1000]


def _dropped(error: BaseException) -> Cause:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    library = str(frames[-1].f_globals.get("__name__")).partition(".")[0] if frames else ""
    file = getattr(sys.modules.get(library), "__file__", "")
    if not _is_library(str(file)):
        return ""
    quoted = re.findall(r"['`](?:\w+\.)*(\w+)['`]", _message(error))
    names = [name for name in quoted if name != library]
    return f"legacy {library} {names[0]}" if names and REMOVED.search(_message(error)) else ""


def _unknown_keyword(error: BaseException) -> Cause:
    for pattern in KEYWORD_ERRORS:
        if found := re.search(pattern, _message(error)):
            return f"keyword {found['function']} {found['name']}"
    return ""


def _missing_attribute(error: BaseException) -> Cause:
    if not isinstance(error, AttributeError):
        return ""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        code = frame.f_code
        # A module's own `__getattr__`, such as NumPy's, may leave `error.obj` empty.
        if code.co_qualname == "__getattr__" and code.co_argcount == 1:
            name = frame.f_locals.get(code.co_varnames[0])
            return f"export {frame.f_globals.get('__name__')} {name}"
    owner = error.obj
    if isinstance(owner, ModuleType):
        return f"export {owner.__name__} {error.name}"
    kind = owner if isinstance(owner, type) else type(owner)
    library = str(kind.__module__).partition(".")[0]
    return "" if owner is None else f"attribute {library}.{kind.__name__} {error.name}"
