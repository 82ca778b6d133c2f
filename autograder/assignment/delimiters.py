"""The lines that mark a solution, a hidden test or a mark scheme in a master."""

from typing import Any

from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions
from traitlets.config import Config


def delimiters(config: Any = None) -> list[tuple[str, str]]:
    """Each opening delimiter with its closing one. Without a configuration, nbgrader's defaults."""
    config = config or Config()
    solutions, tests = ClearSolutions(config=config), ClearHiddenTests(config=config)
    scheme = ClearMarkScheme(config=config)
    return [
        (solutions.begin_solution_delimeter, solutions.end_solution_delimeter),
        (tests.begin_test_delimeter, tests.end_test_delimeter),
        (scheme.begin_mark_scheme_delimeter, scheme.end_mark_scheme_delimeter),
    ]
