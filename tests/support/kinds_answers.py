"""Sample answers to the guide's example of each kind of exercise."""

MOMENTUM = """class Momentum:
    def __init__(self, rate):
        self.rate = rate
        self.velocity = 0

    def step(self, weights, gradient):
        self.velocity = 0.9 * self.velocity + gradient
        return weights - self.rate * self.velocity"""
HISTOGRAM = """def plot_scores(scores, labels):
    plt.hist([scores[labels == 0], scores[labels == 1]], 7, label=["benign", "malignant"])
    plt.xlabel("how sure")
    plt.legend()"""

ANOTHER_STYLE = {
    "Momentum": MOMENTUM.replace(
        "0.9 * self.velocity + gradient", "gradient + self.velocity * 0.9"
    ),
    "plot_scores": HISTOGRAM,
    "tune_on": 'tune_on = " (B) "',
    "first_cost": "first_cost = -np.log(0.5)",
    "mean_ages": 'mean_ages = {w: patients.age[patients.ward == w].mean() for w in "BA"}',
    "derivative": (
        "def derivative(f, h):\n    def slope(x):\n"
        "        return 0.5 * (f(x + h) - f(x - h)) / h\n    return slope"
    ),
    "error_rate": "def error_rate(model, X, y):\n    return 1 - model.score(X, y)",
    "clip": "def clip(g, limit):\n    g.update({k: limit for k, v in g.items() if v > limit})",
    "rates": (
        "import itertools\n\ndef rates(rate, decay):\n"
        "    return (rate * decay**n for n in itertools.count())"
    ),
    "report": (
        "def report(costs):\n    print()\n"
        "    for n in range(len(costs)):\n        print('epoch ', f'{n + 1}:', '%.2f' % costs[n])"
    ),
    "dropout": (
        "def dropout(A, keep):\n"
        "    return np.random.default_rng().binomial(1, keep, A.shape) * A * (1 / keep)"
    ),
    "outliers": "def outliers(xs, limit):\n    return sorted(x for x in xs if x * x > limit**2)",
}
ONE_SLIP = {
    "Momentum": (  # with the line of spaces that Jupyter's editor leaves
        MOMENTUM.replace("weights - self", "weights + self").replace("\n\n", "\n    \n")
    ),
    "plot_scores": HISTOGRAM.replace("plt.legend()", ""),
    "tune_on": 'tune_on = "c"',
    "first_cost": "first_cost = 0.5",
    "mean_ages": 'wards = patients.groupby("ward")\nmean_ages = wards["Age"].mean()',
    "derivative": "def derivative(f, h):\n    return lambda x: (f(x + h) + f(x - h)) / (2 * h)",
    "error_rate": "def error_rate(model, X, y):\n    return np.mean(model.predict(X) == y)",
    "clip": "def clip(g, limit):\n    return {name: min(g[name], limit) for name in g}",
    "rates": "def rates(rate, decay):\n    while True:\n        yield rate\n        rate /= decay",
    "report": (
        "def report(costs):\n    for epoch, cost in enumerate(costs, 0):\n"
        "        print(f'epoch {epoch}: {cost:.2f}')"
    ),
    "dropout": "def dropout(A, keep):\n    return A * (np.random.random(A.shape) > keep) / keep",
    "outliers": "def outliers(values, limit):\n    return [v for v in values if abs(v) >= limit]",
}
