"""time_peer.py PEER KIND PROBLEM RESULT REPEATS: times one peer, in a process of its own."""

import importlib
import pickle
import sys
import time
from pathlib import Path


def main() -> None:
    peer, kind, problem_file, result_file, repeats = sys.argv[1:]
    problem = pickle.loads(Path(problem_file).read_bytes())
    solve = getattr(importlib.import_module(f"with_{peer}"), kind)(problem)
    errors = solve()  # compiles, and is not timed
    seconds = []
    for _ in range(int(repeats)):
        began = time.perf_counter()
        solve()
        seconds.append(time.perf_counter() - began)
    Path(result_file).write_bytes(pickle.dumps((min(seconds), errors)))


if __name__ == "__main__":
    main()
