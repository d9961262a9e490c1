"""The package as a guest in someone's process."""

import ast
import ctypes
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import modeflow
from modeflow import _core

# Each would take hours.
ENDLESS = {"data": "builtin:hierarchy", "activation": "tanh", "epochs": 10**9, "intervals": 1}


@pytest.mark.parametrize(
    "settings", [{"engines": "descent", "seeds": 4}, {"engines": "ode", "stepper": "rk4"}]
)
def test_ctrl_c_stops_the_work(settings):
    # The timer's thread runs only if the GIL has been released.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        modeflow.run(**ENDLESS, **settings)
    signal.signal(signal.SIGINT, previous)
    assert modeflow.modes([[2]]).rank == 1


def test_calls_from_many_threads_give_the_same_numbers():
    def summary(job):
        return modeflow.run(data="builtin:hierarchy", time=2, seed=job % 4, threads=1 + job % 2).summary

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(summary, range(12)))
    assert together == [summary(job) for job in range(4)] * 3


def test_the_modules_blas_is_its_own():
    # dlsym searches the module and all that it links, so this finds a shared BLAS too.
    module = ctypes.CDLL(_core.__file__)
    assert not hasattr(module, "dgemm_")
    assert not hasattr(module, "openblas_set_num_threads")
    table = np.random.default_rng(1).normal(size=(150, 200))
    np.testing.assert_allclose(modeflow.modes(table).singular_values, np.linalg.svd(table)[1])


def test_the_stub_describes_the_module():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    def declared(body):
        return public(
            node.target.id if isinstance(node, ast.AnnAssign) else getattr(node, "name", "_") for node in body
        )

    package = Path(modeflow.__file__).parent
    assert (package / "py.typed").exists()
    stub = ast.parse((package / "_core.pyi").read_text()).body
    assert declared(stub) == public(dir(_core))
    for node in stub:
        if isinstance(node, ast.ClassDef):
            assert declared(node.body) == public(dir(getattr(_core, node.name)))
