"""Times Python against the command line on one ensemble.

    PYTHONPATH=build/python /usr/bin/python3 bench/python_speed.py

Both read the same file and write the same folder, with no report. They take turns, and the median counts. The
command line's time includes its start; Python's leaves out the import.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import modeflow

EXPERIMENT = """
[data]
file = "builtin:hierarchy"
[run]
seeds = {seeds}
per_seed = false
[[phase]]
time = 12
"""


def seconds(work: Callable[[], object]) -> tuple[float, float]:
    """On the clock, and of all cores together."""
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    work()
    return time.perf_counter() - wall, sum(os.times()[:4]) - cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=500)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    program = Path(modeflow.__file__).parent / "bin" / "modeflow"

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        file = folder / "ensemble.toml"
        file.write_text(EXPERIMENT.format(seeds=options.seeds))
        command = [str(program), "run", str(file), "--no-report", "--out", str(folder / "cli")]
        ways: dict[str, Callable[[], object]] = {
            "command line": lambda: subprocess.run(command, check=True, capture_output=True),
            "Python": lambda: modeflow.run(file).save(folder / "python", report=False),
        }
        rounds = [[seconds(work) for work in ways.values()] for _ in range(options.repeats)]
        if (folder / "cli/bands.csv").read_bytes() != (folder / "python/bands.csv").read_bytes():
            raise SystemExit("the two gave different curves")

    for k, clock in enumerate(("wall", "CPU")):
        cli, python = (statistics.median(one[way][k] for one in rounds) for way in (0, 1))
        print(f"{clock:4}  command line {cli:.3f} s, Python {python:.3f} s, ratio {python / cli:.3f}")


if __name__ == "__main__":
    main()
