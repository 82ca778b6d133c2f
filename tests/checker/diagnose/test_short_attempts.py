"""Short or unfinished attempts earn something in every kind of exercise, and junk earns nothing."""

import matplotlib
import pytest
from guide_example import loaded_suite, solution

SETUP = """import numpy as np, matplotlib.pyplot as plt
from sklearn.linear_model import LinearRegression
ages = np.array([34.5, 51.25, 47.75, 62.5, 29.25])
"""
TALLY = """class Tally:
    def __init__(self):
        self.counts = {}
    def vote(self, party, n):
        self.counts[party] = self.counts.get(party, 0) + n
    def __len__(self):
        return sum(self.counts.values())
    def share(self, party):
        return self.counts.get(party, 0) / len(self)
    def __add__(self, other):
        """
ADD = """both = Tally()
        for party, n in [*self.counts.items(), *other.counts.items()]:
            both.vote(party, n)
        return both"""
FUNCTIONS = {
    "waits": ("rate, n", "return np.random.exponential(1 / rate, n)"),
    "fit": ("x, y", "return LinearRegression().fit(x.reshape(-1, 1), np.log(y))"),
    "discounter": ("share, floor", "return lambda price: max(floor, price * (1 - share))"),
    "spread": ("x", "return np.percentile(x, 75) - np.percentile(x, 25)"),
    "plot": ("x, y", "plt.scatter(np.log(x), y / y.sum())"),
    "receipt": ("prices", "print(f'Total: {round(sum(prices) * 1.2)}')"),
}
SUITE = """
rng = np.random.default_rng(0)
data = [(rng.uniform(1, 9, n), rng.uniform(1, 90, n)) for n in (8, 20, 12)]
Exercise("waits", examples=[(2, 20), (0.5, 30), (4, 10)], random=True)
Exercise("spread", examples=[x for x, _ in data])
Exercise("plot", examples=data)
Exercise("receipt", examples=[[15.5, 22.25], [120.0], [31, 4, 7.5]])
Variable("width")
@Exercise("fit", examples=data).steps
def predicts(fit, x, y):
    yield fit(x, y).predict(np.array([[2.0], [7.0]]))
@Exercise("discounter", examples=[(0.1, 5), (0.5, 2), (0.25, 8)]).steps
def prices(discounter, share, floor):
    yield [discounter(share, floor)(price) for price in (1, 9, 100)]
@Exercise("Tally", examples=[(3, 2), (1, 90), (8, 6)]).steps
def count(Tally, red, blue):
    tally = Tally()
    tally.vote("red", red)
    tally.vote("blue", blue)
    yield tally.share("nobody")
    yield len(tally)
    yield tally.share("red")
    yield len(tally + tally)
    yield len(tally)
"""


def sampled(*values):
    """Each try of a random function takes thousands of calls."""
    return pytest.param("waits", *values, marks=pytest.mark.long)


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    matplotlib.use("agg")
    answers = {n: solution(f"def {n}({a}):", f"    {body}") for n, (a, body) in FUNCTIONS.items()}
    answers["Tally"] = solution("class Tally:", TALLY.partition("\n")[2] + ADD)
    answers["width"] = solution("", "width = np.percentile(ages, 90) - np.percentile(ages, 10)")
    suite = loaded_suite(tmp_path_factory.mktemp("short"), answers, SUITE, SETUP)

    def verdict(name, code):
        if name in FUNCTIONS:
            code = f"def {name}({FUNCTIONS[name][0]}):\n    {code}"
        return suite.judge(suite.key(name, "seed"), code)

    return verdict


@pytest.mark.parametrize("add", ["raise NotImplementedError()", "return other.total[self]"])
def test_the_steps_before_a_crash_count(judge, add):
    verdict = judge("Tally", TALLY + add)
    assert 0.5 <= verdict.credit <= 0.7
    right = verdict.says.partition("Already right: ")[2]
    assert "`len(tally)` before the crash" in right and "tally.share('red')" in right.replace(
        '"', "'"
    )
    assert "tally + tally" not in right


def test_constants_before_a_crash_do_not(judge):
    stubs = TALLY.replace("sum(self.counts.values())", "5")
    stubs = stubs.replace("self.counts.get(party, 0) / len(self)", "0")
    verdict = judge("Tally", stubs + "raise NotImplementedError()")
    assert verdict.credit < 0.4 and "Already right" not in verdict.says


@pytest.mark.parametrize(
    ("name", "code", "mistake"),
    [
        sampled("return np.random.exponential(rate, n)", "reciprocal_missing"),
        ("fit", "return LinearRegression().fit(x[:, None], y)", "function_missing"),
    ],
)
def test_an_argument_that_is_handed_on_as_it_is(judge, name, code, mistake):
    verdict = judge(name, code)
    assert verdict.mistake == mistake and verdict.credit >= 0.5


@pytest.mark.parametrize(
    ("name", "code"),
    [
        sampled("return np.random.uniform(0, 2 / rate, n)"),
        ("fit", "return LinearRegression().fit(x[:, None], y / x)"),
        ("discounter", "return lambda p: max(floor, p * share)"),
        ("spread", "return np.percentile(x, 50)"),
        ("plot", "plt.scatter(x, y)"),
        ("receipt", "print('Total:', sum(prices))"),
        ("width", "width = np.percentile(ages, 80)"),
    ],
)
def test_a_serious_line_earns_something(judge, name, code):
    assert 0.25 <= judge(name, code).credit < 0.8


@pytest.mark.parametrize(
    ("name", "code"),
    [
        sampled("return np.random.rand(n)"),
        sampled("return np.ones(n) / rate"),
        ("fit", "return LinearRegression()"),
        ("discounter", "return lambda p: p"),
        ("spread", "return x.mean()"),
        ("spread", "return x[0] - 1"),
        ("plot", "plt.scatter([1], [2])"),
        ("receipt", "print(prices)"),
        ("width", "width = ages[0]"),
        ("width", "width = np.percentile([1, 2], 50)"),
    ],
)
def test_junk_earns_nothing(judge, name, code):
    assert judge(name, code).credit == 0


def test_only_a_result_that_never_changes_is_called_typed_in(judge):
    assert judge("discounter", "return lambda p: p").mistake == "ignores_an_argument"
    assert judge("discounter", "return lambda p: 5").mistake == "result_typed_in"
