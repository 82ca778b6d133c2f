"""What counts as the statements of a cell."""

from autograder.checker.source import statements


def test_a_function_that_is_quoted_out_is_not_rescued_from_its_broken_cell():
    quoted = '"""\ndef old(x):\n    """Twice x."""\n    return 2 * x\n"""\n'
    [kept] = statements(f"{quoted}def new(x):\n    return x\n")
    assert (kept.binds, kept.node.lineno) == ({"new"}, 6)
