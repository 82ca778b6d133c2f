"""`-h` is short for `--help`."""

import pytest
from typer.testing import CliRunner

from autograder.cli import app


@pytest.mark.parametrize("command", [[], ["build"]])
def test_the_short_option_shows_the_help(command):
    result = CliRunner().invoke(app, [*command, "-h"])
    assert result.exit_code == 0 and result.output.startswith("Usage:")
