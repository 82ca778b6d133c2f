"""The ways in which a cell's output reaches the shell."""

import io
import sys
import traceback
import warnings
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher

from autograder.sandbox.protocol import OutputKind

WARNINGS_FILE = warnings.showwarning.__code__.co_filename


class Stream(io.TextIOBase):
    encoding = "UTF-8"

    def __init__(self, shell: Any, name: OutputKind) -> None:
        self.shell, self.name = shell, name

    def write(self, text: str) -> int:
        if self.name == "stderr" and text and not self.shell.wrote_stderr:
            self.shell.wrote_stderr = self._is_from_the_test()
        self.shell.add_text(self.name, text)
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        """As in a kernel, what is written to this descriptor does not reach the notebook."""
        return 1 if self.name == "stdout" else 2

    def _is_from_the_test(self) -> bool:
        frames = [frame for frame, _ in traceback.walk_stack(sys._getframe())]
        if any(self.shell.is_students_code(frame.f_code) for frame in frames):
            return False
        showing = [n for n, frame in enumerate(frames) if frame.f_code.co_filename == WARNINGS_FILE]
        return not showing or any(map(self.shell.is_notebook_code, frames[showing[-1] + 1 :][:1]))


class LastValue(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        shell: Any = self.shell
        shell.value = format_dict.get("text/plain", "")[:200]
        shell.add_display(format_dict)

    def finish_displayhook(self) -> None:
        self._is_active = False


class DisplayedOutput(DisplayPublisher):
    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        shell: Any = self.shell
        shell.add_display(data)

    def clear_output(self, wait: bool = False) -> None:
        shell: Any = self.shell
        shell.outputs.clear()
