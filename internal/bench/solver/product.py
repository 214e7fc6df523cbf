"""Prints the least seconds that NumPy takes for each form of an m x n x k product."""

import json
import sys
import time

import numpy as np

m, n, k = map(int, sys.argv[1:4])
budget = float(sys.argv[4])
normal = np.random.default_rng(0).standard_normal
forms = {
    "AB": (normal((m, k)), normal((k, n))),
    "A'B": (normal((k, m)).T, normal((k, n))),
    "AB'": (normal((m, k)), normal((n, k)).T),
}
out, least = np.empty((m, n)), {}
for form, (a, b) in forms.items():
    times, begun = [], time.perf_counter()
    while time.perf_counter() - begun < budget:
        start = time.perf_counter()
        np.matmul(a, b, out=out)
        times.append(time.perf_counter() - start)
    least[form] = min(times)
print(json.dumps(least))
