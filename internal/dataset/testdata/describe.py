"""Prints as JSON the arrays that NumPy and SciPy find in each file given."""
import json
import sys

import numpy as np
import scipy.io
import scipy.sparse


def leaves(name, a):
    if scipy.sparse.issparse(a):
        a = a.toarray()
    if type(a) is not np.ndarray or a.dtype.kind == "c":
        yield name, {}
    elif a.dtype.names:
        for i, item in enumerate(a.ravel("F"), 1):
            for field in a.dtype.names:
                yield from leaves(f"{name}.{field}" if a.size == 1 else f"{name}({i}).{field}", item[field])
    elif a.dtype.kind == "O":
        items = [item for item in a.ravel("F") if item is not None]
        if items and all(item.dtype.kind == "U" and item.size <= 1 for item in items):
            yield name, {"Text": ["".join(item) for item in items]}
        elif items and all(item.dtype.kind in "fiu" and item.size == 1 for item in items):
            yield from leaves(name, np.array([item.item() for item in a.flat]).reshape(a.shape))
        else:
            for i, item in enumerate(items, 1):
                yield from leaves(f"{name}{{{i}}}", item)
    elif a.dtype.kind == "U":
        yield name, {"Text": [text.rstrip() for text in a.flat]}
    else:
        yield name, {"Shape": a.shape, "Numbers": a.astype(float).ravel().tolist()}


def describe(path):
    if path.endswith(".npy"):
        variables = {"": np.load(path)}
    elif path.endswith(".npz"):
        variables = np.load(path)
    elif scipy.io.matlab.matfile_version(path)[0] == 2:
        return None
    else:
        variables = scipy.io.loadmat(path)
    names = [name for name in variables if not name.startswith("__") and name != "None"]
    return dict(leaf for name in names for leaf in leaves(name, variables[name]))


print(json.dumps([describe(path) for path in sys.argv[1:]]).replace("NaN", "null").replace("Infinity", "1e999"))
