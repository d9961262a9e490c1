"""SciPy: DOP853 on the full weights. Ensembles are split between processes."""

import multiprocessing

import numpy as np
from scipy.integrate import solve_ivp

from problem import CORES, SAMPLES, Array, Problem, Solver


def integrate(targets: Array, w1: Array, w2: Array, end: float, tolerance: float) -> Array:
    def layers(state: Array) -> tuple[Array, Array]:
        return state[: w1.size].reshape(w1.shape), state[w1.size :].reshape(w2.shape)

    def velocity(_: float, state: Array) -> Array:
        first, second = layers(state)
        miss = targets - second @ first
        return np.concatenate([(second.T @ miss).ravel(), (miss @ first.T).ravel()])

    start = np.concatenate([w1.ravel(), w2.ravel()])
    # The absolute tolerance must follow the small starting weights, or the modes' onsets are wrong.
    solution = solve_ivp(
        velocity,
        (0, end),
        start,
        method="DOP853",
        t_eval=np.linspace(0, end, SAMPLES + 1),
        rtol=tolerance,
        atol=tolerance * np.abs(start).max(),
    )
    return np.array(
        [((targets - second @ first) ** 2).sum() for first, second in map(layers, solution.y.T.copy())]
    )


def flow(problem: Problem) -> Solver:
    end = problem.learning_rate * problem.epochs
    pairs = zip(problem.weights["w1"], problem.weights["w2"], strict=True)
    jobs = [(problem.targets, w1, w2, end, problem.tolerance) for w1, w2 in pairs]
    if len(jobs) == 1:
        return lambda: integrate(*jobs[0])[None]
    pool = multiprocessing.Pool(CORES)
    return lambda: np.stack(pool.starmap(integrate, jobs))
