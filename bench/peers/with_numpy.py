"""NumPy: stacked products into preallocated arrays. Ensembles are split between processes."""

import multiprocessing

import numpy as np

from problem import CORES, SAMPLES, Array, Problem, Solver

CHUNK = 16  # networks that stay in the cache together


def train(targets: Array, w1: Array, w2: Array, learning_rate: float, epochs: int) -> Array:
    w1, w2 = w1.copy(), w2.copy()
    miss = np.empty((len(w1), *targets.shape))
    step1, step2 = np.empty_like(w1), np.empty_like(w2)
    errors = [((targets - w2 @ w1) ** 2).sum(axis=(1, 2))]
    for _ in range(SAMPLES):
        for _ in range(epochs):
            np.matmul(w2, w1, out=miss)
            np.subtract(targets, miss, out=miss)
            miss *= learning_rate
            np.matmul(w2.mT, miss, out=step1)
            np.matmul(miss, w1.mT, out=step2)
            w1 += step1
            w2 += step2
        errors.append(((targets - w2 @ w1) ** 2).sum(axis=(1, 2)))
    return np.stack(errors, axis=1)


def descent(problem: Problem) -> Solver:
    w1, w2 = problem.weights["w1"], problem.weights["w2"]
    jobs = [
        (
            problem.targets,
            w1[k : k + CHUNK],
            w2[k : k + CHUNK],
            problem.learning_rate,
            problem.epochs_per_sample,
        )
        for k in range(0, problem.networks, CHUNK)
    ]
    if len(jobs) == 1:
        return lambda: train(*jobs[0])
    pool = multiprocessing.Pool(CORES)
    return lambda: np.concatenate(pool.starmap(train, jobs))
