"""Exercises of statistics, programming and data science, with only a solution and some examples."""

import matplotlib
import pandas as pd
import pytest
from guide_example import loaded_suite, solution

from autograder.checker.diagnose.results import Results, accepts
from autograder.checker.probe import Outcome, probe
from autograder.checker.seal import is_out_of_order
from autograder.checker.serialization import deserialize, serialize

SETUP = """import datetime as dt, numpy as np, pandas as pd, matplotlib.pyplot as plt
df = pd.DataFrame({"name": list("pqrstuv"), "ward": list("BAABBCC")})
df["age"] = [34, 51, 47, 62, 29, 70, 18]
df["day"] = pd.date_range("2024-01-07", periods=7, freq="W")
"""
TABLE, ARRAY = "[df]", "[np.random.default_rng(0).random(20)]"
GIVEN_AXES = "[made(lambda: plt.subplots()[1])]"
CURVE = "t = np.linspace(-3, 3, {}); plt.plot(t, np.exp(-t * t / {}))"
BOXES = "plt.boxplot([g.age for _, g in x.groupby('ward')], tick_labels=list({!r}))"
SUMMARY = "agg(mean=('age', 'mean'), spread=('age', 'std'))"
# Each has its examples, its solution, other right answers and wrong ones.
FUNCTIONS = {
    "span": (
        TABLE,
        "return x.day.max() - x.day.min()",
        ["return np.ptp(x.day.values)", "return pd.Timedelta(weeks=6).to_pytimedelta()"],
        ["return 42", "return {'a': np.timedelta64(3, 'M')}", "return x.day.diff().max()"],
    ),
    "tomorrow": (
        "[dt.date(2024, 2, 28)]",
        "return x.replace(day=x.day + 1)",
        ["return pd.Timestamp(x) + pd.Timedelta(days=1)"],
        ["return x", "return '2024-02-29'"],
    ),
    "monthly": (
        TABLE,
        "return x.groupby(x.day.dt.to_period('M')).age.mean()",
        ["return x.set_index('day').age.resample('MS').mean().to_period()"],
        ["return x.groupby(x.day.dt.to_period('M')).age.sum()"],
    ),
    "crossed": (
        TABLE,
        "return pd.crosstab(x.ward, x.age > 40)",
        ["return pd.crosstab(x.ward, x.age > 40).iloc[:, ::-1]"],
        ["return pd.crosstab(x.ward, x.age <= 40)"],
    ),
    "by_age": (
        TABLE,
        "return x.set_index('name').sort_values('age').ward",
        ["return x.sort_values('age').set_index('name')['ward']"],
        ["return x.set_index('name').ward"],
    ),
    "sizes": (
        TABLE,
        "return x.groupby('ward').size().reset_index(name='n')",
        ["return x.ward.value_counts().reset_index(name='n')"],
        ["return x.ward.value_counts().reset_index(name='n').assign(ward=list('ABC'))"],
    ),
    "by_ward": (
        TABLE,
        f"return x.groupby('ward').{SUMMARY}.sort_values('mean')",
        [f"return x.groupby('ward', as_index=False).{SUMMARY}.sort_values('mean').iloc[:, ::-1]"],
        [
            f"return x.groupby('ward', as_index=False).{SUMMARY}.sort_values('mean')[::-1]",
            f"return x.groupby('ward').{SUMMARY}.sort_values('mean').reset_index(drop=True)",
            f"return x.groupby('ward').{SUMMARY}.sort_values('mean').assign(ward=list('XYZ'))",
        ],
    ),
    "totals": (
        TABLE,
        "return x.groupby('ward').age.sum().sort_values()",
        [
            "return x.pivot_table('age', 'ward', aggfunc='sum').sort_values('age')",
            "return x.groupby('ward', as_index=False).age.sum().sort_values('age')",
        ],
        [
            "return x.groupby('ward', as_index=False).age.sum()",
            "return x.pivot_table('age', 'ward').sort_values('age')",
            "return x.groupby('ward').age.agg(['sum', 'max']).sort_values('sum')",
            "return x.groupby('ward', as_index=False).age.sum().sort_values('age')[['age']]",
        ],
    ),
    "by_name": (TABLE, "return x.set_index('name')", [], ["return x"]),
    "wards": (
        TABLE,
        "return list(set(x.ward))",
        ["return x.ward.unique()", "return sorted(set(x.ward))", "return [*'CBA']"],
        ["return list(x.ward)", "return [*'ABB']", "return 3"],
    ),
    "large": (
        "[{'a': 1, 'b': 3}]",
        "return {k: v for k, v in x.items() if v > 2}",
        ["return {'b': 3.0}"],
        ["return x"],
    ),
    "triangle": (
        "[3]",
        "for i in range(x): print(('*' * (i + 1)).rjust(x))",
        ["for i in range(x): print(('*' * (i + 1)).rjust(x + 1), '')"],
        ["for i in range(x): print('*' * (i + 1))"],
    ),
    "weekly": (
        TABLE,
        "x.plot(x='day', y='age')",
        ["plt.plot(x.day, x.age)"],
        ["plt.plot(x.age)", "plt.plot(x.day + pd.Timedelta(weeks=1), x.age)"],
    ),
    "weekly_bars": (
        TABLE,
        "plt.bar(x.day, x.age)",
        ["x.plot.bar(x='day', y='age')"],
        ["plt.figure().add_subplot(projection='3d').bar(range(7), x.age)"],
    ),
    "ranked": (
        TABLE,
        "x.set_index('name').age.sort_values().plot.bar()",
        ["x = x.sort_values('age'); plt.barh(x.name, x.age)"],
        ["plt.bar(x.name, x.age)"],
    ),
    "boxes": (
        TABLE,
        BOXES.format("ABC"),
        ["x.boxplot('age', by='ward', patch_artist=True)"],
        [BOXES.format("CBA"), "plt.boxplot(x.age)"],
    ),
    "shaded": (
        ARRAY,
        "plt.scatter(x, x**2, c=np.sin(9 * x))",
        ["plt.scatter(x, x**2, color=plt.cm.plasma((np.sin(9 * x) + 1) / 2))"],
        ["plt.scatter(x, x**2, color=plt.cm.plasma(x))"],
    ),
    "straight": (
        ARRAY,
        "plt.plot(x, 2 * x)",
        ["plt.plot([0, 1], [0, 2])"],
        ["plt.plot([0, 0.5], [0, 1])", "plt.plot([0, 1], [0, 2.1])"],
    ),
    "bell": ("[2]", CURVE.format(100, "x"), [CURVE.format(200, "x")], [CURVE.format(200, 2.2)]),
    "on_axes": (
        GIVEN_AXES,
        "x.plot([1, 4, 2])",
        ["plt.sca(x); plt.plot([1, 4, 2])"],
        ["plt.plot([1, 4, 2])", "plt.subplots()[1].plot([1, 4, 2])"],
    ),
    "pair": (
        "[3], random=200",
        "return [np.random.rand(), np.random.rand(x)]",
        ["return np.random.rand(), list(np.random.rand(x))"],
        ["return [np.random.rand(), np.random.randn(x)]"],
    ),
    "roll": (
        "[100], random=True",
        "return 1 + int(np.random.rand() * x)",
        ["return x - int(np.random.rand() * x)"],
        ["return int(np.random.rand() * (x + 1))"],
    ),
    "die": (
        "[6], random=True",
        "return 1 + int(np.random.rand() * x)",
        ["return x - int(np.random.rand() * x)"],
        ["r = np.random.rand(); return 3.5 if r < 0.002 else 1 + int(r * x)"],
    ),
    "doubled": (
        "[[1, 2]]",
        "for i in range(len(x)): x[i] *= 2",
        ["x[:] = [2 * v for v in x]; return x"],
        ["return [2 * v for v in x]", "x = [2 * v for v in x]"],
    ),
    "rows": (
        "[3]",
        "for i in range(x): yield [i]",
        ["return ((i,) for i in range(x))"],
        ["c = [0]\n    for c[0] in range(x): yield c"],
    ),
    "one_row": (
        "[3]",
        "c = [0]\n    for c[0] in range(x): yield c",
        ["yield from ([0], [1], [2])"],
        [],
    ),
    "matrix": ("[2]", "return [[1, 0], [0, x]]", ["return np.diag([1, x])"], ["return np.eye(x)"]),
    "hollow": ("[3]", "print('*' + ' ' * x + '*')", ["print('*   * ')"], ["print('* *')"]),
    "numbered": (
        ARRAY,
        "plt.plot(x, 'o-', label='cost'); plt.legend()",
        ["plt.plot(range(1, 21), x); plt.legend(['J'])"],
        ["plt.plot(x)", "plt.plot(range(2, 22), x); plt.legend(['J'])"],
    ),
    "from_zero": ("[[3, 1, 2]]", "plt.plot([0, 1, 2], x)", [], ["plt.plot([1, 2, 3], x)"]),
    "outlier": (
        "[[1, 2, 3, 4, 50]]",
        "plt.boxplot(x)",
        ["plt.boxplot(x, sym='r+')"],
        ["plt.boxplot(x, showfliers=False)", "plt.boxplot(x, sym='')"],
    ),
    "grouped": (
        "[pd.DataFrame({'a': [1, 2], 'b': [4, 3]})]",
        "x.plot.bar()",
        ["x.plot.barh()"],
        ["x.plot.bar(stacked=True)"],
    ),
    "sums": ("[0.1]", "return {x + 0.2, 1}", ["return {0.3, 1.0}"], ["return {0.31, 1}"]),
    "halves": (ARRAY, "return x[:10], x[10:]", ["return x.reshape(2, 10)"], ["return x[:2]"]),
    "labelled": (
        "[[3, 1]]",
        "plt.bar(['p', 'q'], x); plt.gca().set(xlabel='who', ylabel='age')",
        ["plt.barh(['p', 'q'], x); plt.gca().set(xlabel='age', ylabel='who')"],
        [
            "plt.bar(['p', 'q'], x); plt.gca().set(xlabel='age', ylabel='who')",
            "plt.barh(['p', 'q'], x); plt.gca().set(xlabel='who', ylabel='age')",
        ],
    ),
    "two_lines": (
        "[[3, 1, 2]]",
        "plt.plot(x, label='a'); plt.plot(x[::-1], label='b'); plt.legend()",
        ["plt.plot(x[::-1]); plt.plot(x); plt.legend(['b', 'a'])"],
        ["plt.plot(x); plt.plot(x[::-1]); plt.legend(['b', 'a'])"],
    ),
    "undo": ("[3]", "return x / 2", ["return x * 0.5"], ["return x - 2"]),
}
STEPS = """
@undo.steps
def round_trip(undo, x, *, double):
    yield undo(double(x))
"""
VALUES = {
    "latest": ("df.day.max()", "dt.date(2024, 2, 18)", "df.day.min()"),
    "gaps": ("df.day.diff()", "df.day - df.day.shift()", "df.day.diff().dt.days"),
    "summary": (
        f"df.groupby('ward').{SUMMARY}",
        f"df.groupby('ward', as_index=False).{SUMMARY}[::-1]",
        f"df.groupby('ward', as_index=False).{SUMMARY}.assign(ward=list('CBA'))",
    ),
    "counts": (
        "df.ward.value_counts()",
        "df.groupby('ward', as_index=False).size()",
        "df.groupby('ward', as_index=False).age.max()",
    ),
    "test": ("12.3456, 1.234e-9", "[12.3456, 1.234e-9 * (1 + 1e-9)]", "12.3456, 0"),
    "old": tuple(
        f"pd.crosstab(df.ward, {x})" for x in ("df.age > 40", "df.age // 41", "df.age < 40")
    ),
}
# Each has the master's answer, other right ones and wrong ones.
QUESTIONS = {
    "interval": ("(0, 1)", ["(0,1)", (0, 1)], ["[0, 1]", [0, 1]]),
    "printed": ("3.0", [3.0, " 3.0"], ["3", 3]),
    "formula": ("x - cos x", ["x-cos x", "X−cosx"], ["x + cos x"]),
    "digits": ("1 2", ["1  2"], ["12"]),
    "percent": ("25%", ["25 %", "25.0%", 25, 0.25], ["0.25%", "52%", 2.5]),
    "share": (0.25, ["25%", "1/4", ".25"], ["0.25%", 25, "1/0"]),
    "count": (3, [0.1 * 3 * 10], [3.001]),
    "theorem": ("Bayes' rule", ["Bayes\u2019 rule"], ["Bayes rules"]),
    "shouted": ("HELLO", [" HELLO"], ["hello"]),
}


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    matplotlib.use("agg")
    answers = {"double": solution("def double(x):", "    return 2 * x")}
    answers |= {n: solution(f"def {n}(x):", f"    {each[1]}") for n, each in FUNCTIONS.items()}
    answers |= {n: solution("", f"{n} = {each[0]}") for n, each in VALUES.items()}
    answers |= {n: solution("", f"{n} = {each[0]!r}") for n, each in QUESTIONS.items()}
    lines = [f"{n} = Exercise({n!r}, examples={each[0]})" for n, each in FUNCTIONS.items()]
    lines += [f"Variable({name!r})" for name in VALUES]
    lines += [f"ShortAnswer({name!r}, exact={name == 'shouted'})" for name in QUESTIONS]
    declared = "\n".join([SETUP, "Exercise('double', examples=[1])", *lines, STEPS])
    return loaded_suite(tmp_path_factory.mktemp("everyday"), answers, declared, SETUP)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_right_functions_pass_and_wrong_ones_fail(suite, name):
    def passes(body):
        function = suite.function(name, f"def {name}(x):\n    {body}")
        cases = suite.key(name, None).cases
        return Results.of(cases, lambda args: Outcome.deserialized(probe(function, args))).passes

    *_, right, wrong = FUNCTIONS[name]
    assert [body for body in right + wrong if passes(body)] == right


@pytest.mark.parametrize("name", VALUES)
@pytest.mark.parametrize("seed", [None, "visible"])
def test_a_value_in_another_form(suite, name, seed):
    key, notebook = suite.key(name, seed), {}
    key = suite.key(name, "visible") if key.is_secret else key
    exec(SETUP, notebook)
    held = [Outcome(deserialize(serialize(eval(each, notebook)))) for each in VALUES[name]]
    assert [accepts(key.cases[0], [each]) for each in held] == [True, True, False]


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_short_answer_in_another_spelling(suite, name):
    _, right, wrong = QUESTIONS[name]
    key = suite.key(name, "visible")
    verdicts = [(each, suite.judge(key, f"{name} = {each!r}")) for each in right + wrong]
    assert [each for each, verdict in verdicts if verdict.status == "passed"] == right


def test_a_value_whose_only_fault_is_its_order():
    right = pd.Series({"a": 3.5, "b": 2.0})
    answers = [right, right[::-1], right[::-1] + 1]
    found = [is_out_of_order(each, right, [((), ["values"], [])]) for each in answers]
    assert found == [False, True, False]


def test_a_new_value_in_place_of_a_change_keeps_some_credit(suite):
    verdict = suite.judge(
        suite.key("doubled", None), "def doubled(x):\n    return [2 * v for v in x]"
    )
    assert (verdict.mistake, verdict.credit) == ("returns_a_new_value", 0.6)


def test_a_blank_question_runs_and_is_not_started(suite):
    blank = suite.assignment.answer_cell("share").released
    exec(blank, {})
    assert suite.judge(suite.key("share", None), blank).status == "not started"
