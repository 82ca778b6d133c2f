"""The default rule for plots: any right way of drawing passes, and no wrong plot does."""

import matplotlib
import pytest
from guide_example import loaded_suite, solution

from autograder.checker.diagnose.results import objection
from autograder.checker.probe import Outcome, probe

SOLUTIONS = {
    "free": "plt.hist(x)",
    "five": "plt.hist(x, bins=5)",
    "edges": "plt.hist(x, bins=[0, 0.5, 0.75, 1])",
    "two": "[plt.hist(x[g == k], bins=4, label='ab'[k]) for k in (0, 1)]; plt.legend()",
    "bars": "plt.bar(['p', 'q', 'r'], x[:3]); plt.ylabel('size')",
    "dots": "plt.scatter(x, y, c=g); plt.xlabel('x'); plt.ylabel('y')",
    "line": "plt.plot(x); plt.title('t')",
    "named": "plt.plot(list('qpr'), x[:3])",
    "named_dots": "plt.scatter(x[:3], list('qpr'))",
    "many_names": "plt.plot([f'n{k}' for k in range(40)], x)",
    "scale": "plt.plot(x, y); plt.xticks([0, 1], ['low', 'high'])",
}
LABELS = "; plt.xlabel('across'); plt.ylabel('up')"
COUNTED = "n, e = np.histogram(x, 5); "
RIGHT = [
    ("free", "plt.hist(x, bins=7, histtype='step', color='red')"),
    ("free", "pd.Series(x).plot.hist()"),
    ("free", "pd.Series(x).hist(bins=4); plt.axvline(x.mean())"),
    ("free", "n, e = np.histogram(x, 6); plt.bar(e[:-1], n, width=np.diff(e), align='edge')"),
    ("five", COUNTED + "plt.bar((e[1:] + e[:-1]) / 2, n, width=0.1)"),
    ("five", COUNTED + "plt.bar(e[:-1], n, width=0.1)"),
    ("five", COUNTED + "plt.stairs(n, e)"),
    ("five", "fig, ax = plt.subplots(); ax.hist(x, 5, orientation='horizontal'); return fig"),
    ("edges", "plt.hist(list(x), np.array([0, 0.5, 0.75, 1]), rwidth=0.5); plt.show()"),
    ("two", "plt.hist([x[g == 1], x[g == 0]], 4, label=['B', 'A'], stacked=True); plt.legend()"),
    ("two", "plt.hist(x[g == 1], 4); plt.hist(x[g == 0], 4); plt.legend(['yes', 'no'])"),
    ("bars", "plt.barh(['r', 'q', 'p'], x[2::-1]); plt.xlabel('size')"),
    ("bars", "plt.bar(range(3), x[:3]); plt.xticks(range(3), 'PQR'); plt.ylabel('n')"),
    ("bars", "pd.Series(x[:3], list('pqr')).plot.bar(ylabel='n')"),
    ("bars", "[plt.bar(k, v) for k, v in zip('pqr', x)]; plt.ylabel('n')"),
    ("dots", "[plt.plot(x[g == k], y[g == k], 'o') for k in (1, 0)]" + LABELS),
    ("dots", "plt.scatter(x, y, color=np.where(g, 'red', 'blue'), s=5)" + LABELS),
    ("dots", "[plt.scatter(x[g == k], y[g == k], c='k', marker='ox'[k]) for k in (0, 1)]" + LABELS),
    ("line", "plt.plot(range(len(x)), x, 'o--'); plt.suptitle('mine')"),
    ("named", "plt.plot([1, 2, 3], x[:3]); plt.xticks([1, 2, 3], 'QPR')"),
    ("named", "pd.Series(x[:3], list('qpr')).plot()"),
    ("named_dots", "plt.plot(x[2::-1], list('rpq'), 'o')"),
    ("many_names", "pd.Series(x, [f'n{k}' for k in range(40)]).plot()"),
    ("scale", "plt.plot(x, y)"),
]
WRONG = [
    *((name, "print('hi')", "draws nothing") for name in SOLUTIONS),
    ("free", "plt.figure()", "draws nothing"),
    ("free", "plt.hist(y)", "not those of a histogram"),
    ("free", "plt.hist(x, bins=1)", "not those of a histogram"),
    ("free", "plt.hist(x, density=True)", "not those of a histogram"),
    ("free", "plt.bar(range(len(x)), x)", "not those of a histogram"),
    ("free", "plt.plot(x)", "should draw a histogram"),
    ("five", "plt.hist(x)", "other_bins"),
    ("edges", "plt.hist(x, 3)", "other_bins"),
    ("two", "plt.hist(x, 4)", "draws 1 histogram,"),
    ("two", "[plt.hist(x[g == k], 4, label='ba'[k]) for k in (0, 1)]", "legend_mixed_up"),
    ("two", "[plt.hist(x[g == k], 4) for k in (0, 1)]; plt.legend(['b', 'a'])", "legend_mixed_up"),
    ("two", "[plt.hist(x[g == k], 4, label='a') for k in (0, 1)]; plt.legend()", "legend_missing"),
    ("bars", "plt.bar(range(3), x[:3])", "bars_not_named"),
    ("bars", "plt.bar(['p', 'q', 'r'], y[:3])", "the bar for 'p'"),
    ("bars", "plt.bar(['P', 'Q', 'R'], y[:3])", "the bar for 'P'"),
    ("bars", "plt.bar(['p', 'q', 'r'], x[:3])", "axis_not_labelled"),
    ("dots", "plt.scatter(y, x, c=g)", "x_and_y_swapped"),
    ("dots", "plt.plot(x, y)", "line_through_dots"),
    ("dots", "plt.scatter(x, y)", "dots_not_grouped"),
    ("dots", "plt.scatter(x, y, c=g); plt.xlabel('y'); plt.ylabel('x')", "axis_labels_swapped"),
    ("line", "plt.plot(x)", "title_missing"),
    ("line", "plt.plot(y)", "right points"),
    ("named", "plt.plot(x[:3])", "points_not_named"),
    ("named", "plt.plot(list('qps'), x[:3])", "points_not_named"),
    ("named", "plt.plot(list('pqr'), x[:3])", "right points"),
    ("named_dots", "plt.scatter(x[:3], list('pqr'))", "right places"),
]


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    matplotlib.use("agg")
    answers = {n: solution(f"def {n}(x, y, g):", f"    {line}") for n, line in SOLUTIONS.items()}
    declared = (
        "x, y, g = np.random.default_rng(0).random((3, 40))\n"
        f"for name in {list(SOLUTIONS)}:\n    Exercise(name, examples=[(x, y, g.round())])"
    )
    setup = "import matplotlib.pyplot as plt"
    return loaded_suite(tmp_path_factory.mktemp("plots"), answers, declared, setup)


def objection_to(suite, name, line):
    [case] = suite.key(name, None).cases
    function = suite.function(name, f"def {name}(x, y, g):\n    {line}")
    return objection(case, [Outcome.deserialized(probe(function, case.calls[0]))])


@pytest.mark.parametrize(("name", "line"), RIGHT)
def test_a_right_way_of_drawing_passes(suite, name, line):
    assert objection_to(suite, name, line) is None


@pytest.mark.parametrize(("name", "line", "said"), WRONG)
def test_a_wrong_plot_fails_for_its_own_reason(suite, name, line, said):
    wrong = objection_to(suite, name, line)
    assert said in (wrong.mistake or wrong.message)
