import json
import subprocess
import sys

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli():
    """Runs the command line and returns its JSON document, or its message if it refuses."""

    def call(*arguments):
        command = [sys.executable, "-m", "modeflow", *map(str, arguments), "--json"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        return (
            done.stderr.removeprefix("modeflow: ").strip()
            if done.returncode == 2
            else json.loads(done.stdout)
        )

    return call


@pytest.fixture
def targets():
    return np.array([[1, 1, 0, 1, 0], [1, 1, 0, 0, 1], [1, 0, 1, 0, 0], [2, 0, 1, 1, 1]], dtype=float)


@pytest.fixture
def start():
    random = np.random.default_rng(1)
    return [random.normal(0, 0.01, (6, 4)), random.normal(0, 0.01, (5, 6))]


@pytest.fixture
def table_file(tmp_path, targets):
    file = tmp_path / "pets.csv"
    rows = [
        ",".join([name, *map(str, row)])
        for name, row in zip(["cat", "dog", "émeu", "eel"], targets, strict=True)
    ]
    file.write_text("\n".join(["name,a,b,c,d,e", *rows]), encoding="utf-8")
    return file


@pytest.fixture
def descend(targets, start):
    """The losses of plain gradient descent, in NumPy."""

    def losses(learning_rate=0.02, epochs=300, momentum=0.0):
        w1, w2 = start
        step1 = step2 = 0
        logged = []
        for _ in range(epochs + 1):
            miss = w2 @ w1 - targets.T
            logged.append(0.5 * np.sum(miss**2))
            step1, step2 = momentum * step1 + w2.T @ miss, momentum * step2 + miss @ w1.T
            w1, w2 = w1 - learning_rate * step1, w2 - learning_rate * step2
        return np.array(logged)

    return losses
