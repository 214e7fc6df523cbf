"""Saves the test files beside it. Needs NumPy, SciPy and octave-cli."""
import subprocess

import numpy as np
import scipy.io
import scipy.sparse

x = np.arange(1, 7).reshape(3, 2)
np.savez_compressed(
    "types.npz",
    half=np.array([[2.0**-24, -2.5], [65504, 0]], "f2"),
    big=x.astype(">i2"),
    fortran=np.asfortranarray(x, "f4"),
    stack=np.asfortranarray(np.arange(12).reshape(2, 2, 3), "u8"),
    square=np.ones((3, 3)),
    gap=np.array([[1, 2], [np.nan, 4]]),
    complex=x * 1j,
    objects=x.astype(object),
    words=np.array(["é", "bb", "é"]),
    flags=np.array([True, False, True]),
)
with open("version3.npy", "wb") as file:
    np.lib.format.write_array(file, x.astype("i1"), (3, 0))
scipy.io.savemat("sparse.mat", {"fea": scipy.sparse.csc_matrix([[0, 2.0], [0, 0], [5, 0]]), "Y": np.eye(2)[[1, 0, 1]]})
scipy.io.savemat("version4.mat", {"X": x.astype("u1"), "gnd": ["ab", "c ", "ab"]}, format="4")
subprocess.run(["octave-cli", "--eval", """
    obj = struct('X', [1 3 5; 2 4 6], 'labels', {{'cat', 'döner', 'cat'}}, 'extra', {{1, 'a', struct('b', 2)}});
    names = {'p'; 'q'; 'r'};
    save -v7 struct.mat obj names"""], check=True)
