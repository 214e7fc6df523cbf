"""Groups photographs and finds outliers by dino's features, beside k-means and HDBSCAN.

Usage: python groups.py LRRLAB PHOTOS OTHERS

PHOTOS has a folder for each class. Each draw mixes in 20 pictures of OTHERS.
Needs scikit-learn, and the weights of "lrrlab fetch dino".
"""

import csv
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import roc_auc_score, silhouette_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import normalize

DRAWS = 5
OUTLIERS = 20


def run(lrrlab: str, recipe: str | Path, folder: Path, out: Path, *flags: str) -> Path:
    subprocess.run(
        [lrrlab, "run", recipe, folder, "--features", "dino", "--out", out, *flags], check=True, capture_output=True
    )
    return out


def results(out: Path) -> list[dict[str, str]]:
    with open(out / "results.csv", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def unit_features(lrrlab: str, folder: Path, out: Path) -> np.ndarray:
    return normalize(np.load(run(lrrlab, Path(__file__).with_name("extract.lua"), folder, out) / "X.npy").T)


def print_groups(name: str, labels: np.ndarray, groups: np.ndarray) -> None:
    """A sample in group -1, which HDBSCAN calls noise, counts as wrong."""
    counts = contingency_matrix(labels[groups >= 0], groups[groups >= 0])
    accuracy = counts[linear_sum_assignment(-counts)].sum() / len(labels)
    print(f"{name:26} accuracy {accuracy:.1%}, {counts.shape[1]} groups")


def main() -> None:
    lrrlab, photos, others = sys.argv[1], Path(sys.argv[2]), sorted(Path(sys.argv[3]).iterdir())
    with tempfile.TemporaryDirectory() as work:
        rows = results(run(lrrlab, "cluster", photos, Path(work, "groups")))
        x = unit_features(lrrlab, photos, Path(work, "features"))
    labels = np.array([row["label"] for row in rows])
    k = len(set(labels))
    by_k = {count: KMeans(count, n_init=10, random_state=0).fit_predict(x) for count in range(2, 3 * k)}
    print_groups("lrrlab, k estimated", labels, np.array([int(row["cluster"]) for row in rows]))
    print_groups("k-means, k given", labels, by_k[k])
    print_groups("k-means, k by silhouette", labels, max(by_k.values(), key=lambda groups: silhouette_score(x, groups)))
    print_groups("HDBSCAN", labels, HDBSCAN(copy=True).fit_predict(x))

    aucs: dict[str, list[float]] = {}
    for draw in range(DRAWS):
        with tempfile.TemporaryDirectory() as work:
            mixed = shutil.copytree(photos, Path(work, "mixed"), copy_function=shutil.copyfile)
            mixed.chmod(0o700)
            (mixed / "outlier").mkdir()
            for path in random.Random(draw).sample(others, OUTLIERS):
                shutil.copy(path, mixed / "outlier")
            rows = results(run(lrrlab, "outliers", mixed, Path(work, "default")))
            lower = results(run(lrrlab, "outliers", mixed, Path(work, "lower"), "--lambda", "0.1"))
            x = unit_features(lrrlab, mixed, Path(work, "features"))
        scores = {
            "lrrlab": [float(row["score"]) for row in rows],
            "lrrlab --lambda 0.1": [float(row["score"]) for row in lower],
            "k-means, nearest centre": KMeans(k, n_init=10, random_state=0).fit_transform(x).min(axis=1),
            "HDBSCAN, membership": -HDBSCAN(copy=True).fit(x).probabilities_,
        }
        for name, score in scores.items():
            aucs.setdefault(name, []).append(roc_auc_score([row["label"] == "outlier" for row in rows], score))
    for name, values in aucs.items():
        print(f"{name:26} outlier AUC {np.mean(values):.4f}, from {min(values):.4f} to {max(values):.4f}")


main()
