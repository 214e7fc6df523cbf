"""Times LRR(lam=0.2).fit beside the same solve in Lua: python internal/bench/python/overhead.py yale-caltech-X.npy"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from lrrlab import LRR
from lrrlab.__main__ import PROGRAM

RUNS = 20


def clock() -> np.ndarray:
    """Returns the wall time, and the CPU time of this process and its children."""
    times = os.times()
    return np.array([times.elapsed, sum(times[:4])])


X = np.ascontiguousarray(np.load(sys.argv[1]).T)
with tempfile.TemporaryDirectory() as folder:
    script = Path(folder, "solve.lua")
    script.write_text("print(lab.lrr(lab.matrix.read(...), { lambda = 0.2 }).objective)")
    command = [PROGRAM, "run", str(script), sys.argv[1], "--out", f"{folder}/out"]
    jobs: dict[str, Callable[[], float]] = {
        "Lua": lambda: float(subprocess.check_output(command)),
        "Python": lambda: LRR(lam=0.2).fit(X).objective_,
    }
    spent, objectives = {name: np.zeros(2) for name in jobs}, {}
    for _ in range(RUNS):
        for name, job in jobs.items():
            start = clock()
            objectives[name] = job()
            spent[name] += (clock() - start) / RUNS
for name, (wall, cpu) in spent.items():
    print(f"{name}: objective {objectives[name]:.4f} in {wall:.3f} s, and {cpu:.3f} s of CPU time")
