"""`linear_backward_function`: its known mistakes."""

from typing import Any

from autograder.declare import Array

from .linear_backward import exercise


@exercise.mistake(
    "`dW` and `db` are m times too large, where m is the number of samples.\n"
    "Did you average over the samples, or only add them up?",
    credit=0.6,
)
def not_averaged(dZ: Array, cache: Any) -> Any:
    A, W, _ = cache
    return W.T @ dZ, dZ @ A.T, dZ.sum(axis=1, keepdims=True)


@exercise.mistake(
    "`db` is right, but `dW` is m times too large.\n"
    "The matrix product adds up over the m samples. What makes that an average?",
    credit=0.7,
)
def dw_not_averaged(dZ: Array, cache: Any) -> Any:
    A, W, _ = cache
    return W.T @ dZ, dZ @ A.T, dZ.mean(axis=1, keepdims=True)


@exercise.mistake(
    "`dW` is right, but `db` is m times too large.\nIt is an average over the m samples too.",
    credit=0.7,
)
def db_not_averaged(dZ: Array, cache: Any) -> Any:
    A, W, _ = cache
    return W.T @ dZ, dZ @ A.T / A.shape[1], dZ.sum(axis=1, keepdims=True)


@exercise.mistake(
    "`db` is m times too small, where m is the number of samples.\n"
    "A mean has divided by m already.",
    credit=0.7,
)
def db_averaged_twice(dZ: Array, cache: Any) -> Any:
    A, W, _ = cache
    return W.T @ dZ, dZ @ A.T / A.shape[1], dZ.mean(axis=1, keepdims=True) / A.shape[1]


@exercise.mistake(
    "`dW` and `db` are m times too small, where m is the number of samples.\n"
    "Is there a second division by m?",
    credit=0.6,
)
def both_averaged_twice(dZ: Array, cache: Any) -> Any:
    A, W, _ = cache
    return W.T @ dZ, dZ @ A.T / A.shape[1] ** 2, dZ.mean(axis=1, keepdims=True) / A.shape[1]


@exercise.mistake(
    "`dA_prev` is divided by the number of samples.\n"
    "It keeps a column for each sample, so there is nothing to average. Every lower layer would "
    "be divided again.",
    credit=0.6,
)
def da_averaged(dZ: Array, cache: Any) -> Any:
    A, W, _ = cache
    return W.T @ dZ / A.shape[1], dZ @ A.T / A.shape[1], dZ.mean(axis=1, keepdims=True)


@exercise.mistake(
    "it divides by the number of inputs, not of samples.\n"
    "Samples are columns here. Which entry of `.shape` counts columns?",
    credit=0.6,
)
def m_counts_inputs(dZ: Array, cache: Any) -> Any:
    A, W, _ = cache
    return W.T @ dZ, dZ @ A.T / len(A), dZ.sum(axis=1, keepdims=True) / len(A)


@exercise.mistake(
    "it divides by the number of units, not of samples.\n"
    "`len` and `.shape[0]` count rows, and samples are columns.",
    credit=0.6,
)
def m_counts_units(dZ: Array, cache: Any) -> Any:
    A, W, _ = cache
    return W.T @ dZ, dZ @ A.T / len(dZ), dZ.sum(axis=1, keepdims=True) / len(dZ)


@exercise.mistake(
    "`db` has the right numbers, but shape (units,) in place of (units, 1).\n"
    "Subtracted from the column `b`, it would stretch into a square. Look up `keepdims`.",
    credit=0.7,
)
def db_flat(dZ: Array, cache: Any) -> Any:
    A, W, _ = cache
    return W.T @ dZ, dZ @ A.T / A.shape[1], dZ.mean(axis=1)


@exercise.mistake(
    "`db` is one number for the whole layer.\n"
    "Each unit has its own bias, so average each row by itself.",
    credit=0.5,
)
def db_one_number(dZ: Array, cache: Any) -> Any:
    A, W, _ = cache
    return W.T @ dZ, dZ @ A.T / A.shape[1], dZ.sum() / A.shape[1]


@exercise.mistake(
    "`db` is the mean of all of `dZ`.\nGive the mean an `axis`, so that each unit gets its own.",
    credit=0.5,
)
def db_mean_of_everything(dZ: Array, cache: Any) -> Any:
    A, W, _ = cache
    return W.T @ dZ, dZ @ A.T / A.shape[1], dZ.mean()


@exercise.mistake(
    "`db` averages over the units, and leaves a number for each sample.\n"
    "It should be the other way round: try the other axis.",
    credit=0.5,
)
def db_along_units(dZ: Array, cache: Any) -> Any:
    A, W, _ = cache
    return W.T @ dZ, dZ @ A.T / A.shape[1], dZ.mean(axis=0, keepdims=True)


@exercise.mistake(
    "the product for `dW` lacks its transpose.\n"
    "It must add up over the samples, so m has to be the inner size of both arrays.",
    credit=0.4,
)
def dw_without_transpose(dZ: Array, cache: Any) -> Any:
    A, W, _ = cache
    return W.T @ dZ, dZ @ A / A.shape[1], dZ.mean(axis=1, keepdims=True)


@exercise.mistake(
    "the product for `dA_prev` lacks its transpose.\n"
    "The way back leads from units to inputs, so `W` has to be turned round.",
    credit=0.4,
)
def da_without_transpose(dZ: Array, cache: Any) -> Any:
    A, W, _ = cache
    return W @ dZ, dZ @ A.T / A.shape[1], dZ.mean(axis=1, keepdims=True)


@exercise.mistake(
    "`dW` is the wrong way round.\nIt must have the shape of `W`: (units, inputs).", credit=0.5
)
def dw_transposed(dZ: Array, cache: Any) -> Any:
    A, W, _ = cache
    return W.T @ dZ, A @ dZ.T / A.shape[1], dZ.mean(axis=1, keepdims=True)


@exercise.mistake(
    "`*` multiplies entry by entry, and adds nothing up.\n`dW` and `dA_prev` are matrix products."
)
def elementwise_products(dZ: Array, cache: Any) -> Any:
    A, W, _ = cache
    return W.T * dZ, dZ * A.T / A.shape[1], dZ.mean(axis=1, keepdims=True)


@exercise.mistake(
    "the three gradients are right, but in another order.\n"
    "`dA_prev` comes first, as `A` does in the cache.",
    credit=0.7,
)
def gradients_out_of_order(dZ: Array, cache: Any) -> Any:
    A, W, _ = cache
    return dZ @ A.T / A.shape[1], dZ.mean(axis=1, keepdims=True), W.T @ dZ


@exercise.mistake(
    "`A_prev` and `W` have changed places.\n"
    "The cache holds the layer's input first, then its weights.",
    credit=0.4,
)
def cache_read_out_of_order(dZ: Array, cache: Any) -> Any:
    W, A, _ = cache
    return W.T @ dZ, dZ @ A.T / A.shape[1], dZ.mean(axis=1, keepdims=True)


@exercise.mistake(
    "`db` is right, but `dW` is divided by the number of inputs.\n"
    "m counts samples, which are the columns.",
    credit=0.7,
)
def dw_divided_by_inputs(dZ: Array, cache: Any) -> Any:
    A, W, _ = cache
    return W.T @ dZ, dZ @ A.T / A.shape[0], dZ.mean(axis=1, keepdims=True)


@exercise.mistake(
    "`db` is right, but `dW` is divided by the number of units.\n"
    "m counts samples, which are the columns.",
    credit=0.7,
)
def dw_divided_by_units(dZ: Array, cache: Any) -> Any:
    A, W, _ = cache
    return W.T @ dZ, dZ @ A.T / dZ.shape[0], dZ.mean(axis=1, keepdims=True)
