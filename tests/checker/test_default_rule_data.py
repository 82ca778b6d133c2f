"""The default rule on sorted results, random text, shaded dots and large short answers."""

import matplotlib
import pytest
from guide_example import loaded_suite, solution

from autograder.checker.diagnose.results import Results
from autograder.checker.probe import Outcome, probe
from autograder.errors import UserError

SETUP = """import numpy as np, pandas as pd, matplotlib.pyplot as plt
d = {"ann": 31.5, "bo": 88.25, "cy": 54.1, "di": 70.7}
t = pd.DataFrame({"k": list("baab"), "day": [4, 2, 3, 1], "v": [0.123, 0.456, 0.789, 0.321]})"""
SCORES = "[dict(b=1, a=5, c=3), dict(y=2, x=9, z=2), dict(p=4, r=1, q=7)]"
LISTS = "[dict(b=[1, 9, 4], a=[2, 7, 3], c=[9, 8, 1]), dict(z=[5, 1, 2], y=[8, 9, 7])] * 2"
DOTS = "[np.random.default_rng(n).random((3, n)) for n in (6, 19, 17)]"
RANDOM = "[4, 6], random=1000"
DIGITS = "return ''.join(np.random.choice(list('0123456789'), x))"
FUNCTIONS = {
    "middle": ("return pd.Series({k: sorted(v)[1] for k, v in x.items()})", LISTS),
    "ranked": ("return dict(sorted(x.items(), key=lambda p: -p[1]))", SCORES),
    "by_name": ("return {k: x[k] for k in sorted(x)}", SCORES),
    "indexed": ("return pd.Series(x).sort_index()", SCORES),
    "ends": ("s = sorted(x.values()); return {'low': s[0], 'high': s[-1]}", SCORES),
    "pin": (DIGITS, RANDOM),
    "shaded": ("plt.scatter(x[0], x[1], c=x[2])", DOTS),
    "sized": ("plt.scatter(x[0], x[1], s=100 * x[2])", DOTS),
    "painted": ("plt.scatter(x[0], x[1], c=plt.cm.viridis(x[2]))", DOTS),
    "seeded": ("return np.random.default_rng(x).random(3)", RANDOM),
    "subset": ("return set(np.random.randint(0, 9, x).tolist())", RANDOM),
    "tally": ("return {int(k): 1 for k in np.random.randint(0, 9, x)}", RANDOM),
}
VARIABLES = {
    "by_score": "dict(sorted(d.items(), key=lambda p: -p[1]))",
    "latest": "t.sort_values('day').groupby('k').v.last()",
}
SHORT = {"light": "3e8", "mole": "6.022e23", "count": "1234"}


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    matplotlib.use("agg")
    answers = {n: solution(f"def {n}(x):", f"    {body}") for n, (body, _) in FUNCTIONS.items()}
    answers |= {n: solution("", f"{n} = {value}") for n, value in (VARIABLES | SHORT).items()}
    lines = [f"Exercise({n!r}, examples={each})" for n, (_, each) in FUNCTIONS.items()]
    lines += [f"Variable({n!r})" for n in VARIABLES] + [f"ShortAnswer({n!r})" for n in SHORT]
    return loaded_suite(tmp_path_factory.mktemp("data"), answers, "\n".join(lines), SETUP)


@pytest.mark.parametrize(
    ("name", "body", "said"),
    [
        ("middle", "return pd.DataFrame(x).median().sort_index()", ""),
        ("ranked", "return {k: x[k] for k in sorted(x, key=x.get)[::-1]}", ""),
        ("ranked", "return x", "wrong order"),
        ("by_name", "return dict(sorted(x.items()))", ""),
        ("by_name", "return x", "wrong order"),
        ("indexed", "return pd.Series(x)", "wrong order"),
        ("ends", "return {'high': max(x.values()), 'low': min(x.values())}", ""),
        ("pin", "return str(np.random.randint(10**x)).zfill(x)", ""),
        ("pin", "return str(np.random.random())", "length of the text"),
        ("pin", DIGITS.replace("0", ""), "count of '0'"),
        ("shaded", "plt.scatter(*x[:2, ::-1], c=9 * x[2, ::-1], cmap='gray')", ""),
        ("shaded", "plt.scatter(x[0], x[1], c=x[0])", "their colours"),
        ("sized", "plt.scatter(x[0], x[1], s=30 * x[2], c='r')", ""),
        ("sized", "plt.scatter(x[0], x[1])", "their sizes"),
    ],
)
def test_a_function_passes_or_fails_for_its_own_reason(suite, name, body, said):
    function = suite.function(name, f"def {name}(x):\n    {body}")
    cases = suite.key(name, "seed").cases
    results = Results.of(cases, lambda args: Outcome.deserialized(probe(function, args)))
    found = [wrong.message for wrong in results.objections.values()]
    assert said in found[0] if said else not found


@pytest.mark.parametrize("seed", [None, "seed"], ids=["release", "grader"])
@pytest.mark.parametrize(
    ("name", "value", "status"),
    [
        ("by_score", "{k: d[k] for k in sorted(d, key=d.get)[::-1]}", "passed"),
        ("by_score", "d", "wrong"),
        ("latest", "{'b': 0.123, 'a': 0.789}", "passed"),
    ],
)
def test_the_order_of_a_variable(suite, seed, name, value, status):
    assert suite.judge(suite.key(name, seed), f"{name} = {value}").status == status


@pytest.mark.parametrize(
    ("name", "value", "status"),
    [
        ("light", "2.998e8", "passed"),
        ("light", "'300,000,000'", "passed"),
        ("light", "2.9e8", "wrong"),
        ("mole", "6.02e23", "passed"),
        ("count", "1235", "wrong"),
        ("count", "'1,234.0'", "passed"),
        ("count", "'1,234'", "wrong"),
    ],
)
def test_only_an_integer_short_answer_is_exact(suite, name, value, status):
    assert suite.judge(suite.key(name, "seed"), f"{name} = {value}").status == status


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("painted", "many colours.*a rule"),
        ("seeded", "same result at every call"),
        ("subset", "type set.*a rule"),
        ("tally", "keys vary.*a rule"),
    ],
)
def test_what_cannot_be_judged_stops_the_build(suite, name, said):
    with pytest.raises(UserError, match=said):
        suite.key(name, "seed")
