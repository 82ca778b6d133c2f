"""Notebook 1: honest evaluation."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Array, Case, Exercise, MultipleChoice, Rng, ShortAnswer

from . import rules
from .own_arrays import OVERWRITES, arrays_kept

MultipleChoice(
    "winner_on_new_data",
    {
        "a": "It did not train on those biopsies, but it was chosen on them. What can a coin know?",
        "b": "That would be right if part of its lead were skill. How much skill has a coin?",
        "d": "A coin has no memory. Its earlier luck does not change the next toss.",
    },
    explanation="Its lead was all luck, and luck does not come along to new data.",
)
ShortAnswer(
    "rare_precision",
    {
        0.9: "That is the recall. For the precision, count the true and the false alarms.",
        0.5: "The two groups are not equally large. What is 10% of the 990 healthy people?",
        0.09: "That is close, but did you divide by the 99 false alarms alone? Divide by all the "
        "alarms, true and false.",
        0.1: "That is the share of healthy people who get an alarm. Count all the alarms.",
        8.3: "That is the percentage. Give it as a number from 0 to 1.",
    },
    tolerance=0.005,
    explanation="It raises 9 true alarms and 99 false ones, and 9 / 108 is 0.083. Precision "
    "depends on how common the disease is, and not only on the model.",
)

folds = Exercise(
    "make_folds",
    rule=rules.fair_folds,
    hints=[
        "Give a fold to each patient first. Then each row looks up its patient's fold.",
        "Number the different patients 0, 1, 2, … as you meet them. That number `% k` is the fold.",
        "Start with `fold_of = {}`. For a patient who is not in it yet, set\n"
        "`fold_of[patient] = len(fold_of) % ____`. Then make an array with an entry for each row.",
    ],
    explanation="The dictionary's length counts the patients met so far, so it deals them in turn. "
    "If a table is sorted in some meaningful way, shuffle the patients first.",
    examples=[Case("the lesson's example", np.array([70, 31, 70, 50, 90, 31]), 2)],
)


@folds.cases
def patients(rng: Rng, hidden: bool) -> Iterator[Case]:
    for count, k in [(17, 4), (27, 10)] if hidden else [(11, 3), (41, 12)]:
        codes = rng.permutation(np.arange(100, 900) if hidden else np.arange(0, 1000, 20))[:count]
        codes = k * codes + np.arange(count) % 2  # so that `code % k` leaves folds empty
        rows = rng.permutation(np.repeat(codes, np.arange(count) % 3 + 1))
        yield Case("patients with one, two or three rows", rows, k)
    yield Case("the same patients in fewer folds", rows, 5)
    four = 4 * codes[[0, 0, 1, 2, 3]] + [1, 1, 0, 1, 0]
    yield Case("as many folds as patients", rng.permutation(four), 4)


@folds.right
def shuffled(patients: Array, k: int) -> Any:
    people, whose = np.unique(patients, return_inverse=True)
    return list(np.random.permutation(len(people))[whose] % k)


@folds.right
def by_rows(patients: Array, k: int) -> Any:
    result = np.full(len(patients), -1.0)
    for patient in set(patients):
        result[patients == patient] = np.argmin([np.sum(result == fold) for fold in range(k)])
    return result


@folds.mistake(
    "one patient's rows are in different folds, which is a leak.\n"
    "Deal out the patients, not the rows. A patient's rows may be far apart.",
    credit=0.35,
)
def deals_rows(patients: Array, k: int) -> Any:
    return np.arange(len(patients)) % k


@folds.mistake(
    "each patient stays in one fold, but the folds are not about equal in size.\n"
    "Deal the patients in turn: 0, 1, …, k - 1, and then 0 again.",
    credit=0.6,
)
def uneven_folds(patients: Array, k: int) -> Any:
    return np.minimum(np.unique(patients, return_inverse=True)[1], k - 1)


folds.edit(
    "fold_from_the_code_number",
    {"len(fold_of) % k": "patient % k"},
    "the fold is the patient's code number `% k`. Code numbers can be anything, so the folds are "
    "unequal, and some may be empty.\n"
    "Count the different patients 0, 1, 2, … as you meet them, and use that count `% k`.",
)


def mean_label(X: Array, y: Array) -> Any:
    return lambda rows: np.full(len(rows), np.mean(y))


def nearness(X: Array, y: Array) -> Any:
    centre = np.mean(np.transpose(X) * y, axis=1)
    return lambda rows: 2 - np.abs(rows - centre).sum(axis=1) ** 2


LABELS, FOLDS = np.array([1, 0, 1, 1]), np.array([0, 1, 1, 0])
validate = Exercise(
    "cross_validate",
    hints=[
        "Make an array for all the scores first. Each round fills in the places of one fold.",
        "Loop over `np.unique(folds)`. `folds == fold` is the mask of the rows to score, and "
        "`folds != fold` is the mask of the rows to train on.",
        "Start with `scores = np.zeros(len(y))`. In the loop:\n"
        "`model = train(X[____], y[____])`, and then `scores[____] = model(X[____])`.",
    ],
    explanation="Writing through the mask puts each score beside its own label. Anything that "
    "learns from data, such as scaling, belongs inside `train`, or it would leak.",
    examples=[Case("the lesson's example", mean_label, np.ones((4, 3)), LABELS, FOLDS)],
)


def counting(cross_validate: Any, train: Any, X: Array, y: Array, folds: Array) -> Iterator[Any]:
    number_of_models_trained = 0

    def counted(X: Array, y: Array) -> Any:
        nonlocal number_of_models_trained
        number_of_models_trained += 1
        return train(X, y)

    cross_validate(counted, X, y, folds)
    yield number_of_models_trained


@validate.cases
def tables(rng: Rng, hidden: bool) -> Iterator[Case]:
    for n, k in [(13, 4), (21, 10)] if hidden else [(8, 3), (30, 12)]:
        X = rng.uniform(-1, 1, (n, 2)).round(2) * (1 if hidden else 3)
        y, dealt = rng.permutation(np.arange(n) % 2), rng.permutation(np.arange(n) % k)
        yield Case("a model that uses the features", nearness, X, y, dealt)
        yield Case("one model for each fold", nearness, X, y, dealt, steps=counting)
    yield Case("labels that are floats", nearness, X, y.astype(float), dealt)
    yield Case("features that are whole numbers", nearness, (3 * X).astype(int), y, dealt)


@validate.right
def row_by_row(train: Any, X: Array, y: Array, folds: Array) -> Any:
    models = [train(X[folds != fold], y[folds != fold]) for fold in range(max(folds) + 1)]
    return [models[fold](X[[row]])[0] for row, fold in enumerate(folds)]


@validate.right
def scores_all(train: Any, X: Array, y: Array, folds: Array) -> Any:
    return sum((folds == f) * train(X[folds != f], y[folds != f])(X) for f in set(folds))


validate.edit(
    "trains_on_everything",
    {"X[~held_out], y[~held_out]": "X, y"},
    "each model trains on all the rows, so it has seen the ones that it scores.\n"
    "Leave the fold's own rows out of its training.",
    credit=0.35,
)
validate.edit(
    "trains_on_the_fold",
    {"~held_out": "held_out"},
    "each model trains on the same fold that it scores. Train it on all the other folds.",
    credit=0.45,
)
validate.edit(
    "one_model_for_each_row",
    {"np.unique(folds)": "folds"},
    "the scores are right, but it trains one model for each row, which is far too slow.\n"
    "`folds` has an entry for every row. Loop over `np.unique(folds)`, which has each fold once.",
    credit=0.8,
)
validate.edit(
    "always_five_folds",
    {"np.unique(folds)": "range(5)"},
    "it always plays five rounds, but there may be any number of folds.\n"
    "`np.unique(folds)` lists the ones that there are.",
    credit=0.75,
)
validate.edit(
    "always_the_neuron",
    {"= train(": "= train_neuron("},
    "it always trains the lesson's neuron, but it must work for any kind of model.\n"
    "Call the argument `train` in place of `train_neuron`.",
    credit=0.7,
    sign="solver needs samples of at least 2 classes|'train_neuron' is not defined",
)
validate.edit(
    "whole_number_scores",
    {"np.zeros(len(y))": "np.zeros_like(y)"},
    "the scores lose their decimals, because they are stored in an array of whole numbers.\n"
    "An array made from `y` is like that. `np.zeros(len(y))` holds decimals.",
    credit=0.75,
)
validate.edit(
    "scores_like_the_features",
    {"np.zeros(len(y))": "np.zeros_like(X[:, 0])"},
    "the scores lose their decimals when the features are whole numbers.\n"
    "An array made from `X` holds the same kind of number. `np.zeros(len(y))` holds decimals.",
    credit=0.8,
)


@validate.mistake(
    "the scores are right, but they come fold by fold, so they no longer match the labels.\n"
    "Write each fold's scores into the places of its own rows.",
    credit=0.6,
)
def in_fold_order(train: Any, X: Array, y: Array, folds: Array) -> Any:
    found = [train(X[folds != f], y[folds != f])(X[folds == f]) for f in np.unique(folds)]
    return np.concatenate(found)


def outcomes(*counts: int) -> Array:
    """A row of predictions and a row of labels, with these numbers of TP, FP, FN and TN."""
    return np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], counts, axis=1)


def decisions(rng: Rng, hidden: bool) -> Iterator[Case]:
    if not hidden:
        yield Case("the lesson's example", *outcomes(3, 2, 1, 4))
    a, b, c, d = rng.permutation(np.arange(2, 20))[:4] if hidden else (21, 34, 25, 40)
    predictions, labels = rng.permutation(outcomes(a, b, c, d), axis=1)
    yield Case("predictions that are True and False", predictions == 1, labels)
    yield Case("no alarms", *outcomes(0, 0, c, d))
    yield Case("no cancers", *outcomes(0, b, 0, d))
    yield Case("no alarms and no cancers", *outcomes(0, 0, 0, d))
    yield Case("no errors", *outcomes(a, 0, 0, d))
    yield Case("only errors", *outcomes(0, b, c, 0))
    yield Case("one alarm, for the only cancer", *outcomes(1, 0, 0, d if hidden else 0))
    yield Case("as many of each outcome", *outcomes(a, a, a, a))


counts = Exercise(
    "confusion_counts",
    hints=[
        "Each outcome is two conditions at once: one on the prediction, and one on the label.",
        "A false positive has the prediction 1 and the label 0. Make that mask, and count it.",
        "`tp = np.sum((predictions == 1) & (labels == ____))`, and three more lines like it.",
    ],
    explanation="Comparing with `== 1` makes a mask, which `~` can then turn round. "
    "The four counts must add up to the number of samples, which is a quick test.",
)


@counts.cases
def decisions_to_count(rng: Rng, hidden: bool) -> Iterator[Case]:
    yield from decisions(rng, hidden)
    yield arrays_kept(*outcomes(3, 2, 1, 5 if hidden else 4))


@counts.right
def by_pairs(predictions: Array, labels: Array) -> Any:
    pairs = list(zip(predictions, labels, strict=True))
    return [pairs.count(pair) for pair in [(1, 1), (1, 0), (0, 1), (0, 0)]]


@counts.right
def by_number(predictions: Array, labels: Array) -> Any:
    return np.bincount(2 * predictions + labels, minlength=4)[::-1]


counts.edit(
    "errors_exchanged",
    {"tp, fp, fn, tn": "tp, fn, fp, tn"},
    "the false positives and the false negatives have changed places.\n"
    '"Positive" is what the model said: a false positive has the prediction 1 and the label 0.',
)
counts.edit(
    "not_of_a_number",
    {"predictions == 1, labels == 1": "predictions, labels"},
    '`~` means "not" only for `True` and `False`. For numbers, `~0` is -1 and `~1` is -2.\n'
    "Make a mask first, as in `labels == 0`.",
    credit=0.75,
)


@counts.mistake(OVERWRITES, credit=0.8)
def overwrites(predictions: Array, labels: Array) -> Any:
    labels += 2 * predictions
    return [np.sum(labels == code) for code in (3, 2, 1, 0)]


shares = Exercise(
    "precision_recall",
    hints=[
        "Both have TP on top. Precision divides by all the alarms, and recall by all the cancers.",
        "Start with `tp, fp, fn, tn = confusion_counts(predictions, labels)`. Before you divide, "
        "test whether the number below the line is 0.",
        "`precision = tp / (____) if ____ > 0 else 0`, and the same for the recall.",
    ],
    explanation="TN is in neither share. So a crowd of healthy people cannot make them look good, "
    "as it does with accuracy.",
)
shares.cases(decisions)


@shares.right
def by_means(predictions: Array, labels: Array) -> Any:
    groups = labels[predictions == 1], predictions[labels == 1]
    return [np.mean(group) if len(group) else 0.0 for group in groups]


@shares.right
def at_least_one(predictions: Array, labels: Array) -> Any:
    caught = np.sum(predictions * labels)
    return caught / max(1, sum(predictions)), caught / max(1, sum(labels))


shares.edit(
    "shares_exchanged",
    {"return precision, recall": "return recall, precision"},
    "precision and recall have changed places.\n"
    "Precision comes first, and it divides by the alarms, TP + FP.",
)
shares.edit(
    "divides_by_zero",
    {" if tp + fp else 0": "", " if tp + fn else 0": ""},
    "it divides by zero when there are no alarms or no cancers. Return 0 for that share.",
    credit=0.75,
)
shares.edit(
    "recall_divides_by_zero",
    {" if tp + fn else 0": ""},
    "the recall divides by zero when there are no cancers. Return 0 for it then.",
    credit=0.85,
)
shares.edit(
    "precision_divides_by_zero",
    {" if tp + fp else 0": ""},
    "the precision divides by zero when there are no alarms. Return 0 for it then.",
    credit=0.85,
)


def scored(rng: Rng, n: int) -> tuple[Array, Array]:
    """Scores and labels of two classes that overlap."""
    labels = rng.permutation(np.arange(n) % 2)
    return rng.uniform(0.05, 0.65, n) + 0.3 * labels, labels


plot = Exercise(
    "plot_scores",
    hints=[
        "Call `plt.hist` twice, once for each class. Both land in the same plot.",
        "`scores[labels == 0]` holds the benign samples' scores. Give both calls `bins=edges`.",
        '`plt.hist(scores[____], bins=____, alpha=0.6, label="benign")`, and again for '
        "the other class. Then `plt.xlabel`, `plt.ylabel` and `plt.legend()`.",
    ],
    explanation="Without `bins=edges`, each histogram would choose its own bins, and bars of "
    'unequal widths cannot be compared. Add `plt.yscale("log")` to see the low bars.',
)


@plot.cases
def histograms(rng: Rng, hidden: bool) -> Iterator[Case]:
    scores, labels = scored(rng, 40 if hidden else 60)
    if not hidden:
        scores[:2] = 0.004, 0.996
    yield Case("two classes that overlap", scores, labels, np.linspace(0, 1, 5 if hidden else 6))
    edges = np.array([0.15, 0.3, 0.6, 0.8] if hidden else [0.1, 0.2, 0.5, 0.65, 0.9])
    yield Case(
        "uneven bins that leave some scores out", scores, labels, edges, rule=rules.named_histograms
    )


@plot.right
def side_by_side(scores: Array, labels: Array, edges: Any) -> None:
    import matplotlib.pyplot as plt

    _, axes = plt.subplots()
    axes.hist([scores[labels == 1], scores[labels == 0]], edges, log=True)
    axes.set(xlabel="probability", ylabel="count")
    axes.legend(["malignant", "benign"])


@plot.right
def outlines(scores: Array, labels: Array, edges: Array) -> None:
    import matplotlib.pyplot as plt

    for label, name in enumerate(["Benign", "Malignant"]):
        plt.stairs(*np.histogram(scores[labels == label], edges), label=name)
    plt.gca().set(xlabel="Score", ylabel="Samples")
    plt.legend()


plot.edit(
    "split_by_prediction",
    {"labels == 0": "scores < 0.5", "labels == 1": "scores >= 0.5"},
    "the scores are split at 0.5, so the two groups can never overlap.\n"
    "Split them by `labels`: what each sample really is.",
    credit=0.5,
)

EXAMPLE = np.array([0.9, 0.8, 0.7, 0.6, 0.4, 0.2, 0.1]), np.array([1, 1, 0, 1, 0, 1, 0])
threshold = Exercise(
    "choose_threshold",
    hints=[
        "Lowering the threshold never lowers the recall. So start at the top, and stop at the "
        "first threshold that is good enough.",
        "For one threshold, the predictions are `scores >= threshold`. Your `precision_recall` "
        "gives their recall as its second result.",
        "`for threshold in sorted(scores, reverse=True):` find the recall, and\n"
        "`if recall >= ____: return ____`",
    ],
    explanation="Between two neighbouring scores no prediction changes, so the scores are the only "
    "thresholds worth trying. The lowest has a recall of 1, so the loop always finds one.",
    examples=[Case("the lesson's example", *EXAMPLE, target) for target in (0.75, 0.8)],
)


@threshold.cases
def targets(rng: Rng, hidden: bool) -> Iterator[Case]:
    scores, labels = scored(rng, 30 if hidden else 60)
    if not hidden:
        scores[[labels.argmax(), -1 - labels[::-1].argmax()]] = 0.004, 0.996
    for target in (0.57, 0.87, 1.0) if hidden else (0.02, 0.62, 1.0):
        yield Case("scores that are not sorted", scores, labels, target)
    for target in 0.332, 0.668:
        yield Case("a target very near a recall that is possible", scores, labels, target)
    tied = np.minimum(scores, np.median(scores[labels == 1]))
    for target in 0.3, 0.7:
        yield Case("many samples with the same score", tied, labels, target)


@threshold.right
def by_rank(scores: Array, labels: Array, target: float) -> Any:
    malignant = np.sort(scores[labels == 1])
    return malignant[-int(np.ceil(target * len(malignant)))]


@threshold.right
def highest(scores: Array, labels: Array, target: float) -> Any:
    return max(each for each in scores if np.mean(scores[labels == 1] >= each) >= target)


threshold.edit(
    "lowest_threshold",
    {", reverse=True": ""},
    "it returns the lowest score. That meets any target, but it alarms everyone.\n"
    "Of the thresholds that meet the target, return the highest.",
    credit=0.5,
)
threshold.edit(
    "precision_for_recall",
    {"_, recall": "recall, _"},
    "it compares the precision with the target, where it needs the recall.\n"
    "`precision_recall(predictions, labels)` returns the precision first, and the recall second.",
    credit=0.65,
)
threshold.edit(
    "not_sorted",
    {"sorted(scores, reverse=True)": "scores"},
    "it returns the first threshold that meets the target, but the scores are not sorted.\n"
    "Try them from the highest to the lowest.",
)
threshold.edit(
    "sorted_without_labels",
    {"(scores >= threshold": "(np.sort(scores)[::-1] >= threshold"},
    "the scores are sorted but the labels are not, so they no longer belong together.\n"
    "Sort only the thresholds that you try, and compare the scores as they came.",
)
threshold.edit(
    "strictly_above",
    {"scores >= threshold": "scores > threshold"},
    "a score that equals the threshold is called benign. It should be called malignant.",
    credit=0.75,
)
