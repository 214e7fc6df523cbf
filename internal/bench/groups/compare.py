"""Compares cluster with HDBSCAN, Leiden and Chinese whispers, on the same features and without k.

    python compare.py LRRLAB people|dino|many

people and dino need LRRLAB_DATA. The peers are those of scikit-learn, leidenalg and dlib.
"""

import csv
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import igraph
import leidenalg
import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import HDBSCAN
from sklearn.metrics.cluster import contingency_matrix, pair_confusion_matrix
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

EXTRACT = Path(__file__).parent.parent / "dino/extract.lua"


def run(*arguments: str | Path) -> None:
    subprocess.run([sys.argv[1], "run", *arguments, "--out", WORK / "out"], check=True, capture_output=True)


def columns(name: str) -> dict[str, np.ndarray]:
    headings, *rows = csv.reader((WORK / "out" / name).read_text("utf-8-sig").splitlines())
    return dict(zip(headings, np.array(rows).T, strict=True))


def cluster(x: np.ndarray) -> np.ndarray:
    np.save(WORK / "x.npy", x)
    run("cluster", WORK / "x.npy", "--samples", "rows")
    return columns("results.csv")["cluster"]


def peers(x: np.ndarray, least: int) -> Iterator[tuple[str, np.ndarray]]:
    """HDBSCAN's noise stays alone. Leiden takes 15 neighbours, weighted by the share held in common."""
    groups = HDBSCAN(min_cluster_size=least, copy=True).fit_predict(x)
    yield "HDBSCAN", np.where(groups < 0, -1 - np.arange(len(x)), groups)
    near = kneighbors_graph(x, 15, include_self=True)
    shared = (near @ near.T).multiply(near + near.T > 0).tocoo()
    edges = shared.row < shared.col
    graph = igraph.Graph(len(x), np.c_[shared.row, shared.col][edges].tolist())
    weights = (shared.data / (30 - shared.data))[edges].tolist()
    found = leidenalg.find_partition(graph, leidenalg.ModularityVertexPartition, weights=weights, seed=0)
    yield "Leiden", np.array(found.membership)


def pair_f(labels: np.ndarray, groups: np.ndarray) -> float:
    (_, extra), (missed, both) = pair_confusion_matrix(labels, groups)
    return float(2 * both / (2 * both + extra + missed))


def accuracy(labels: np.ndarray, groups: np.ndarray) -> float:
    counts = contingency_matrix(labels, groups)
    return float(counts[linear_sum_assignment(-counts)].sum() / len(labels))


def people() -> None:
    import dlib

    stored = np.load(Path(os.environ["LRRLAB_DATA"], "people/embeddings.npz"))
    _, labels, sizes = np.unique(stored["labels"], return_inverse=True, return_counts=True)
    for least in (1, 3, 10):
        x, own = stored["X"][sizes[labels] >= least], labels[sizes[labels] >= least]
        whispers = np.array(dlib.chinese_whispers_clustering([dlib.vector(row) for row in x.tolist()], 0.5))
        found = [("lrrlab", cluster(x)), *peers(x, 2), ("Chinese whispers", whispers)]
        print(f"at least {least}, F:", *(f"{name} {pair_f(own, groups):.3f};" for name, groups in found))


def dino() -> None:
    for name in ("steel", "aerial", "things", "letters", "signs", "photos"):
        folder = Path(os.environ["LRRLAB_DATA"], "groups", name)
        run("cluster", folder, "--features", "dino")
        rows, levels = columns("results.csv"), list(columns("levels.csv").values())[1:]
        labels = rows["label"]
        found = [("lrrlab", rows["cluster"]), ("best level", max(levels, key=lambda groups: accuracy(labels, groups)))]
        run(EXTRACT, folder)
        found += peers(normalize(np.load(WORK / "out/X.npy").T), 5)
        print(f"{name}, accuracy:", *(f"{method} {accuracy(labels, groups):.1%};" for method, groups in found))


def measured(*arguments: str | Path) -> str:
    process = subprocess.Popen([sys.argv[1], "run", *arguments, "--out", WORK / "out"], stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit("the run failed")
    return f"{used.ru_utime + used.ru_stime:.0f} CPU s, {used.ru_maxrss / 2**20:.2f} GiB"


def many() -> None:
    """Groups have sizes by Zipf's law, and are about as compact as dlib's faces. They share 100 labels."""
    for samples in (100_000, 1_000_000):
        groups = samples // 5
        random, weights = np.random.default_rng(0), 1 / np.arange(10, groups + 10)
        drawn = random.choice(groups, samples - groups, p=weights / weights.sum())
        labels = random.permutation(np.r_[:groups, drawn])
        x = random.standard_normal((groups, 128), "f4")[labels] + 0.65 * random.standard_normal((samples, 128), "f4")
        np.savez(WORK / "x.npz", X=x, labels=labels % 100)
        del x
        cost = measured("cluster", WORK / "x.npz")
        print(f"{samples}, cluster: F {pair_f(labels, columns('results.csv')['cluster']):.3f}, {cost}")
        print(f"{samples}, audit: {measured('audit', WORK / 'x.npz')}", flush=True)


with tempfile.TemporaryDirectory() as work:
    WORK = Path(work)
    {"people": people, "dino": dino, "many": many}[sys.argv[2]]()
