"""Scores lrrlab's defaults beside scikit-learn on data that need not suit LRR.

    python compare.py LRRLAB MATRICES

MATRICES is the folder of umist.mat, warpPIE10P.mat, USPS.mat, musk.mat, optdigits.mat and arrhythmia.mat.
Every method gets the same stored numbers and, for grouping, the true k. Nothing is tuned. Prints two tables.
"""
import csv
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.neighbors import NearestNeighbors

# Each reader returns a sample a row, and the labels.
GROUPED = {
    "umist": lambda m: (m["X"].T, m["Y"].toarray().argmax(axis=1)),
    "warpPIE10P": lambda m: (m["X"], m["Y"].ravel()),
    "USPS": lambda m: (m["DAT"].T, m["labels"].ravel()),
}
CONTAMINATED = ["musk", "optdigits", "arrhythmia"]


def lrrlab(program, recipe, x, column, *flags):
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/x.npy", x)
        subprocess.run([program, "run", recipe, f"{folder}/x.npy", "--samples", "rows", "--out", f"{folder}/out", *flags],
                       check=True, capture_output=True)
        with open(f"{folder}/out/results.csv", encoding="utf-8-sig") as results:
            return np.array([float(row[column]) for row in csv.DictReader(results)])


def accuracy(labels, groups):
    counts = contingency_matrix(labels, groups)
    return counts[linear_sum_assignment(counts, maximize=True)].sum() / len(labels)


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def main(program, matrices):
    warnings.filterwarnings("ignore", "Graph is not fully connected")
    warnings.filterwarnings("ignore", category=DeprecationWarning)
    print_row("Accuracy, %", "`cluster`", "Spectral, 10 neighbours", "k-means")
    for name, read in GROUPED.items():
        x, labels = read(loadmat(Path(matrices, f"{name}.mat")))
        x, k = x.astype(float), len(np.unique(labels))
        found = [
            lrrlab(program, "cluster", x, "cluster", "--k", str(k)),
            SpectralClustering(k, affinity="nearest_neighbors", eigen_solver="lobpcg", random_state=0).fit_predict(x),
            KMeans(k, n_init=10, random_state=0).fit_predict(x),
        ]
        print_row(name, *(f"{100 * accuracy(labels, groups):.1f}" for groups in found))

    print()
    print_row("AUC", "`outliers`", "Isolation forest", "Distance to 5th neighbour")
    for name in CONTAMINATED:
        stored = loadmat(Path(matrices, f"{name}.mat"))
        x, truth = stored["X"].astype(float), stored["y"].ravel()
        found = [
            lrrlab(program, "outliers", x, "score"),
            -IsolationForest(random_state=0).fit(x).score_samples(x),
            NearestNeighbors(n_neighbors=5).fit(x).kneighbors()[0][:, -1],
        ]
        print_row(name, *(f"{roc_auc_score(truth, scores):.3f}" for scores in found))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
