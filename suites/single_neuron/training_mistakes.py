"""Notebook 4: the mistakes in `train_model`, each as a change to one right loop."""

from autograder.declare import Mistake

from .training import training

LOOP = """\
def train_model(train_inputs, train_labels, test_inputs, test_labels, weights, iterations):
    {start}
    losses, accuracies = [], []
    for _ in range({rounds}):
        {outputs}
        {update}
        losses.append({loss})
        accuracies.append({score})
    {end}"""
RIGHT = {
    "start": "",
    "rounds": "iterations",
    "outputs": "outputs = forward(train_inputs, weights)",
    "update": "weights = backward(train_inputs, train_labels, outputs, weights)",
    "loss": "np.mean(train_labels - outputs)",
    "score": "accuracy(predict(test_inputs, weights), test_labels)",
    "end": "return weights, losses, accuracies",
}


def mistake(name: str, says: str, credit: float, sign: str = "", **changes: str) -> None:
    source = "\n".join(filter(str.strip, LOOP.format(**RIGHT | changes).splitlines()))
    training.mistakes.append(Mistake(name, source, says, credit, sign))


mistake(
    "iterations_typed_in",
    "it always runs 2,500 iterations. Run as many as `iterations` says.",
    0.7,
    rounds="2500",
)
mistake(
    "one_iteration_off",
    "the history is one entry short, or one too long. `range(n)` counts exactly n times;\n"
    "add one entry to each list in every round, and none outside the loop.",
    0.7,
    rounds="1, iterations",
)
mistake(
    "returns_inside_the_loop",
    "it stops after the first iteration. Is `return` indented so far that it is inside the loop?",
    0.5,
    end="    return weights, losses, accuracies",
)
mistake(
    "keeps_the_last_entry",
    "the weights are right, but the history has a single entry.\n"
    "Make the lists before the loop, and append to them inside it.",
    0.6,
    end="return weights, losses[-1:], accuracies[-1:]",
)
mistake(
    "results_in_another_order",
    "the three results are in another order. Return `weights, losses, accuracies`.",
    0.7,
    end="return weights, accuracies, losses",
)
mistake(
    "never_updates",
    "the weights never change. `backward` returns the new ones: do you store them in `weights`?\n"
    "And does it get its arguments in the order of its `def` line?",
    0.25,
    update="backward(train_inputs, train_labels, outputs, weights.copy())",
)
mistake(
    "returns_the_starting_weights",
    "it trains, but returns the weights that it started from. Return the last ones.",
    0.7,
    start="first = weights.copy()",
    end="return first, losses, accuracies",
)
mistake(
    "restarts_every_iteration",
    "every iteration starts again from the first weights, so only one step is ever taken.\n"
    "The next round must use what `backward` returned.",
    0.4,
    update="new = backward(train_inputs, train_labels, outputs, weights.copy())",
    end="return new, losses, accuracies",
)
mistake(
    "outputs_never_renewed",
    "the outputs are computed only once. New weights give new outputs,\n"
    "so `forward` belongs inside the loop.",
    0.4,
    start="outputs = forward(train_inputs, weights)",
    outputs="",
)
mistake(
    "own_starting_weights",
    "it starts from weights of its own. Start from the `weights` that it is given.",
    0.6,
    start="weights = 2 * np.random.random(weights.shape) - 1",
)
mistake(
    "trains_on_the_test_rows",
    "the neuron learns from the test rows. `backward` must see only the training rows.",
    0.25,
    start="train_inputs, train_labels = test_inputs, test_labels",
)
mistake(
    "trains_on_all_rows",
    "the neuron learns from the test rows as well as the training rows, so its test is not fair.",
    0.25,
    start="train_inputs = np.vstack([train_inputs, test_inputs])\n"
    "    train_labels = np.vstack([train_labels, test_labels])",
)
mistake(
    "other_steps",
    "the weights move about the right way, but not by the right amount.\n"
    "Each iteration should call `backward` exactly once, and keep its result as it is.",
    0.4,
    update="weights = weights + backward(train_inputs, train_labels, outputs, 0 * weights) / 2",
)
mistake(
    "loss_of_every_sample",
    "each entry of `losses` is a whole column. Record one number an iteration: its mean.",
    0.6,
    sign="(?!)",  # matches nothing: the rule names this one, so its huge outputs need not ship
    loss="train_labels - outputs",
)
mistake(
    "loss_summed",
    "the training is right, but each loss is the sum over the samples. Record the mean.",
    0.7,
    loss="np.sum(train_labels - outputs)",
)
mistake(
    "loss_upside_down",
    "the training is right, but each loss has the opposite sign. It is labels minus outputs.",
    0.8,
    loss="np.mean(outputs - train_labels)",
)
mistake(
    "loss_of_the_test_rows",
    "the training is right, but the loss is measured on the test rows. Use the training rows.",
    0.6,
    loss="np.mean(test_labels - forward(test_inputs, weights))",
)
mistake(
    "loss_squared",
    "the training is right, but the loss is squared. Record its mean, or the mean of its size.",
    0.8,
    loss="np.mean((train_labels - outputs) ** 2)",
)
mistake(
    "another_loss",
    "the weights are right, but `losses` is not the mean of training labels minus outputs.\n"
    "Does it use this iteration's outputs, before they are turned into 0 and 1?",
    0.6,
    loss="np.mean(train_labels - predict(train_inputs, weights))",
)
mistake(
    "accuracy_of_the_training_rows",
    "the accuracy is measured on the training rows, which the neuron has seen. Use the test rows.",
    0.5,
    score="accuracy(predict(train_inputs, weights), train_labels)",
)
mistake(
    "accuracy_in_percent",
    "the accuracies are percentages. Record fractions; a plot may turn them into percent.",
    0.8,
    score="100 * accuracy(predict(test_inputs, weights), test_labels)",
)
mistake(
    "flat_meets_column",
    "every prediction is compared with every label: flat predictions, (n,), met the column of\n"
    "labels, (n, 1). Does your `predict` return a column? `reshape(-1, 1)` makes one.",
    0.7,
    score="accuracy(np.ravel(predict(test_inputs, weights)), test_labels)",
)
mistake(
    "accuracy_of_the_outputs",
    "every accuracy is 0. An output such as 0.93 never equals a label: score the predictions.",
    0.6,
    score="accuracy(forward(test_inputs, weights), test_labels)",
)
mistake(
    "another_accuracy",
    "the weights are right, but `accuracies` is not the test accuracy at each iteration.\n"
    "Do you predict anew in every round, with that round's weights?",
    0.6,
    start="predictions = predict(test_inputs, weights)",
    score="accuracy(predictions, test_labels)",
)
mistake(
    "arrays_do_not_pair_up",
    "two arrays that should pair up have different shapes. Are training and test rows mixed\n"
    "in one call, or are a call's arguments in another order than in its `def` line?",
    0.3,
    sign="could not be broadcast|not aligned|mismatch in its core dimension",
    score="accuracy(predict(test_inputs, weights), train_labels)",
)
mistake(
    "hides_a_function",
    "it gives a function's name, such as `accuracy`, to a variable, and so hides the function.\n"
    "Call the variable something else.",
    0.5,
    sign="UnboundLocalError.*'(accuracy|predict|forward|backward)'",
    outputs="accuracy = accuracy(predict(test_inputs, weights), test_labels)\n"
    "        outputs = forward(train_inputs, weights)",
    score="accuracy",
)
