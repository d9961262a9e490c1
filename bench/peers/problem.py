"""What a peer is asked to solve. Every peer returns total errors, networks × SAMPLES + 1."""

import os
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Solver = Callable[[], Array]

SAMPLES = 10
CORES = len(os.sched_getaffinity(0))


@dataclass
class Problem:
    targets: Array  # features × items; for the Rumelhart network, patterns × attributes
    weights: dict[str, Array]  # by modeflow's names for the projections, each networks × outputs × inputs
    learning_rate: float
    epochs: int
    tolerance: float = 1e-9

    @property
    def networks(self) -> int:
        return len(next(iter(self.weights.values())))

    @property
    def epochs_per_sample(self) -> int:
        return self.epochs // SAMPLES
