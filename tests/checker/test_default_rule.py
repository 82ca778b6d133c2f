"""The default rule on labels, order, integers, small numbers, errors and the parts of a plot."""

import matplotlib
import pytest
from guide_example import loaded_suite, solution

from autograder.authoring.unearned import unearned
from autograder.checker.diagnose.results import Results
from autograder.checker.probe import Outcome, probe
from autograder.errors import UserError

SETUP = """import numpy as np, pandas as pd, matplotlib.pyplot as plt
df = pd.DataFrame({"ward": list("ABABBCC"), "age": [34, 51, 47, 62, 29, 70, 18]})
df["beds"] = [3, 1, 2, 3, 3, 2, 3]"""
SERIES = "[pd.Series(x) for x in ([3, 1, 2, 3, 3, 2], [5, 7, 7, 9], [4, 8, 8])]"
ARRAYS = "list(np.random.default_rng(0).random((3, 3)) + 1)"
SIGNED = "[2, -4, 3, -1, 5, -7]"
REFUSES = "if x < 0: raise ValueError('negative')\n    return 1 / x"
FUNCTIONS = {
    "counts": ("return x.value_counts()", SERIES),
    "ranks": ("return x.value_counts().sort_values()", SERIES),
    "large": ("return x[x > 2]", SERIES),
    "total": ("return x * (x + 1) // 2", "[2000, 9000, 5000]"),
    "power": ("return 7**x", "[3, 30, 25]"),
    "mass": ("return x * 1000, x * 1.66e-27", "[12, 1.5, 238]"),
    "energy": ("return 6.626e-34 * x", "[5e14, 1e9, 7e15]"),
    "residue": ("return ((x - x.mean()) / x.std()).mean()", ARRAYS),
    "squash": ("return 1 / (1 + np.exp(-x))", "[-40.0, 1.0, -50.0]"),
    "refuse": (REFUSES, SIGNED),
    "tried": (REFUSES, SIGNED),
    "stack": ("plt.bar(list('pqr'), x); plt.bar(list('pqr'), x**2, bottom=x)", ARRAYS),
    "bars": ("plt.bar(list('pqr'), x)", ARRAYS),
    "redrawn": ("plt.bar(list('pqrp'), [*x, x[0]])", ARRAYS),
    "errors": ("plt.errorbar(range(3), x, x / 9, capsize=2)", ARRAYS),
    "bar_errors": ("plt.bar(list('pqr'), x, yerr=x / 9)", ARRAYS),
    "band": ("plt.plot(x); plt.fill_between(range(3), x - 1, x + 1)", ARRAYS),
    "guide": ("plt.hist(x, histtype='step'); plt.axvline(x.mean())", ARRAYS),
    "log": ("plt.plot(x); plt.yscale('log')", ARRAYS),
    "note": ("plt.plot(x); plt.text(0, 1, 'here'); plt.axvspan(0, 1)", ARRAYS),
}
MEANS = "df.groupby('beds').age.mean().div(7)"
VARIABLES = {
    "means": MEANS,
    "ranked": f"{MEANS}.sort_values()",
    "table": "df.groupby('ward')[['age', 'beds']].mean().sort_values('age')",
    "nothing": "((df.age - df.age.mean()) / df.age.std()).mean()",
    "tiny": "12 * 1.66e-27",
    "huge": "7**30",
}
STEPS = """
@refuse.steps
def refusing(f, x):
    yield raised(f, x)
    yield f(abs(x))

@tried.steps
def trying(f, x):
    try:
        yield f(x)
    except ValueError:
        yield "refused"
"""


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    matplotlib.use("agg")
    answers = {n: solution(f"def {n}(x):", f"    {body}") for n, (body, _) in FUNCTIONS.items()}
    answers |= {name: solution("", f"{name} = {value}") for name, value in VARIABLES.items()}
    lines = [f"{n} = Exercise({n!r}, examples={each})" for n, (_, each) in FUNCTIONS.items()]
    lines += [f"Variable({name!r})" for name in VARIABLES]
    declared = "\n".join(["import pandas as pd", *lines, STEPS])
    return loaded_suite(tmp_path_factory.mktemp("default"), answers, declared, SETUP)


@pytest.mark.parametrize(
    ("name", "body", "said"),
    [
        ("counts", "return x.groupby(x).size()", ""),
        ("counts", "return x.value_counts().sort_index().to_dict()", ""),
        ("counts", "return x.value_counts().set_axis(sorted(set(x)))", "entries are off"),
        ("counts", "return (x * 2).value_counts()", "the labels"),
        ("ranks", "return x.value_counts()[::-1]", ""),
        ("ranks", "return x.value_counts()", "wrong order"),
        ("large", "return x[x > 2].reset_index(drop=True)", ""),
        ("total", "return x * (x + 1) / 2 + 1e-9", ""),
        ("total", "return sum(range(2, x + 1))", "exactly 2001000"),
        ("power", "return 7.0**x", ""),
        ("power", "return 7**x + (x > 9)", "exactly"),
        ("mass", "return [x * 1000, x * 1.66 / 1e27]", ""),
        ("mass", "return x * 1000, 0", "item 1 of the result is 0"),
        ("energy", "return 6e-34 * x", "should be 3.313e-19"),
        ("residue", "return 1e-17", ""),
        ("squash", "return (1 + np.tanh(x / 2)) / 2", ""),
        ("refuse", REFUSES.replace("ValueError", "np.linalg.LinAlgError"), ""),
        ("refuse", "return 1 / x", "`f(x)` at step 1 raises no error, but it should raise Value"),
        ("tried", "return 1 / x", "reaches `f(x)`, but with a right answer it reaches `'refused'`"),
        ("stack", "pd.DataFrame({0: x**2, 1: x}, list('pqr')).plot.barh(stacked=True)", ""),
        ("stack", "plt.bar(list('pqr'), x); plt.bar(list('pqr'), x**2)", "bars_not_stacked"),
        ("stack", "plt.bar('p', 1)", "it draws 1 bar,"),
        ("errors", "plt.plot(x); plt.vlines(range(3), x + x / 9, x - x / 9)", ""),
        ("bars", "plt.bar(list('pqrp'), [*x, x[0]])", ""),
        ("bars", "plt.bar(list('pqr'), x); plt.bar('q', x[1], color='red')", ""),
        ("bars", "plt.bar(list('pqrp'), [*x, 9])", "it draws 4 bars"),
        ("bars", "plt.bar(list('pqr'), x); plt.bar(list('pqr'), x, bottom=x)", "bars_not_stacked"),
        ("redrawn", "plt.bar(list('pqr'), x)", ""),
        ("errors", "plt.plot(x)", "error_bars_missing"),
        ("errors", "plt.errorbar(range(3), x, x / 3)", "error_bars_wrong"),
        ("bar_errors", "plt.barh(list('rqp'), x[::-1], xerr=x[::-1] / 9, capsize=3)", ""),
        ("band", "plt.plot(x); plt.fill_between(range(3), x + 1, x - 1)", ""),
        ("band", "plt.plot(x)", "band_missing"),
        ("band", "plt.plot(x); plt.fill_between(range(3), x, x + 1)", "band_wrong"),
        ("guide", "plt.hist(x); plt.vlines(x.mean(), 0, 1)", ""),
        ("guide", "plt.hist(x); plt.axvline(np.median(x))", "guide_line_missing"),
        ("log", "plt.semilogy(x)", ""),
        ("log", "plt.semilogx(x)", "other_scale"),
    ],
)
def test_a_function_passes_or_fails_for_its_own_reason(suite, name, body, said):
    function = suite.function(name, f"def {name}(x):\n    {body}")
    cases = suite.key(name, "seed").cases
    results = Results.of(cases, lambda args: Outcome.deserialized(probe(function, args)))
    found = [wrong.mistake or wrong.message for wrong in results.objections.values()]
    assert said in found[0] if said else not found


@pytest.mark.parametrize("seed", [None, "seed"], ids=["release", "grader"])
@pytest.mark.parametrize(
    ("name", "value", "passes"),
    [
        ("means", f"{MEANS}[::-1].to_dict()", True),
        ("means", f"{MEANS}.set_axis([7, 8, 9])", False),
        ("ranked", f"{MEANS}.nsmallest(3)", True),
        ("ranked", f"{MEANS}.nlargest(3)", False),
        ("table", f"{VARIABLES['table']}[['beds', 'age']]", True),
        ("table", f"{VARIABLES['table']}[::-1]", False),
        ("tiny", "0.0", False),
        ("huge", "7**30 + 1", False),
        ("huge", "7**15 * 7**15", True),
    ],
)
def test_the_release_and_the_grader_agree_on_a_variable(suite, seed, name, value, passes):
    verdict = suite.judge(suite.key(name, seed), f"{name} = {value}")
    assert verdict.status == ("passed" if passes else "wrong")


def test_a_variable_that_is_a_residue_may_be_zero(suite):
    assert suite.solutions["nothing"] != 0
    assert suite.judge(suite.key("nothing", "seed"), "nothing = 0.0").status == "passed"


@pytest.mark.parametrize("name", ["energy", "refuse", "tried"])
def test_stubs_earn_nothing(suite, name):
    assert not list(unearned(suite, name, suite.key(name, "seed")))


@pytest.mark.parametrize("name", ["refuse", "tried"])
def test_a_forgotten_error_earns_part_of_the_points(suite, name):
    verdict = suite.judge(suite.key(name, "seed"), f"def {name}(x):\n    return 1 / x")
    assert 0 < verdict.credit < 1
    assert "raise" in " ".join(verdict.lines)


def test_an_artist_that_is_not_compared_needs_a_rule(suite):
    with pytest.raises(UserError, match="does not compare: .*Text. Give the exercise a rule"):
        suite.key("note", None)
