"""Numba: a network per iteration of a parallel loop, with no allocation inside an epoch."""

import numpy as np
from numba import njit, prange

from problem import SAMPLES, Array, Problem, Solver


@njit(fastmath=True)
def train_linear(targets: Array, w1: Array, w2: Array, rate: float, epochs: int, errors: Array) -> None:
    miss, step1, step2 = np.empty_like(targets), np.empty_like(w1), np.empty_like(w2)
    flat_targets, flat_miss = targets.ravel(), miss.ravel()
    errors[0] = ((targets - w2 @ w1) ** 2).sum()
    for sample in range(SAMPLES):
        for _ in range(epochs):
            np.dot(w2, w1, miss)
            for i in range(flat_miss.size):
                flat_miss[i] = rate * (flat_targets[i] - flat_miss[i])
            np.dot(w2.T, miss, step1)
            np.dot(miss, w1.T, step2)
            for weights, step in ((w1.ravel(), step1.ravel()), (w2.ravel(), step2.ravel())):
                for i in range(weights.size):
                    weights[i] += step[i]
        errors[sample + 1] = ((targets - w2 @ w1) ** 2).sum()


@njit(parallel=True)
def train_linear_ensemble(targets: Array, w1: Array, w2: Array, rate: float, epochs: int) -> Array:
    errors = np.empty((len(w1), SAMPLES + 1))
    for k in prange(len(w1)):
        train_linear(targets, w1[k].copy(), w2[k].copy(), rate, epochs, errors[k])
    return errors


def descent(problem: Problem) -> Solver:
    w1, w2 = problem.weights["w1"], problem.weights["w2"]
    return lambda: train_linear_ensemble(
        problem.targets, w1, w2, problem.learning_rate, problem.epochs_per_sample
    )


# The Rumelhart network's matrices are stored inputs × outputs, so that the inner loops are contiguous.


@njit(fastmath=True, inline="always")
def squash_layer(below: Array, weights: Array, activity: Array) -> None:
    for i in range(below.size):
        for j in range(activity.size):
            activity[j] += below[i] * weights[i, j]
    for j in range(activity.size):
        activity[j] = 1 / (1 + np.exp(-activity[j]))


@njit(fastmath=True, inline="always")
def learn_layer(below: Array, weights: Array, delta: Array, delta_below: Array) -> None:
    for i in range(below.size):
        total = 0.0
        for j in range(delta.size):
            total += weights[i, j] * delta[j]
            weights[i, j] += below[i] * delta[j]
        delta_below[i] = total * below[i] * (1 - below[i])


@njit(fastmath=True)
def train_rumelhart(
    targets: Array, weights: tuple[Array, ...], rate: float, epochs: int, errors: Array
) -> None:
    item, representation, output, relation, bias1, bias2 = weights
    first, second, third = np.empty(item.shape[1]), np.empty(output.shape[0]), np.empty(output.shape[1])
    delta1, delta2, delta3 = np.empty_like(first), np.empty_like(second), np.empty_like(third)
    order = np.arange(len(targets))
    for sample in range(SAMPLES + 1):
        for epoch in range(epochs + 1 if sample < SAMPLES else 1):
            np.random.shuffle(order)
            for pattern in order:
                shown, asked = divmod(pattern, len(relation))
                for j in range(first.size):
                    first[j] = 1 / (1 + np.exp(-item[shown, j] - bias1[0, j]))
                for j in range(second.size):
                    second[j] = relation[asked, j] + bias2[0, j]
                squash_layer(first, representation, second)
                third[:] = -2
                squash_layer(second, output, third)
                if epoch == 0:  # a pass that only measures
                    errors[sample] += ((targets[pattern] - third) ** 2).sum()
                    continue
                for j in range(third.size):
                    delta3[j] = rate * (targets[pattern, j] - third[j]) * third[j] * (1 - third[j])
                learn_layer(second, output, delta3, delta2)
                learn_layer(first, representation, delta2, delta1)
                for j in range(second.size):
                    relation[asked, j] += delta2[j]
                    bias2[0, j] += delta2[j]
                for j in range(first.size):
                    item[shown, j] += delta1[j]
                    bias1[0, j] += delta1[j]


@njit(parallel=True)
def train_rumelhart_ensemble(
    targets: Array, a: Array, b: Array, c: Array, d: Array, e: Array, f: Array, rate: float, epochs: int
) -> Array:
    errors = np.zeros((len(a), SAMPLES + 1))
    for k in prange(len(a)):
        weights = (a[k].T.copy(), b[k].T.copy(), c[k].T.copy(), d[k].T.copy(), e[k].T.copy(), f[k].T.copy())
        train_rumelhart(targets, weights, rate, epochs, errors[k])
    return errors


def rumelhart(problem: Problem) -> Solver:
    names = ("item", "representation", "output", "relation", "representation_bias", "hidden_bias")
    a, b, c, d, e, f = (problem.weights[name] for name in names)
    return lambda: train_rumelhart_ensemble(
        problem.targets, a, b, c, d, e, f, problem.learning_rate, problem.epochs_per_sample
    )
