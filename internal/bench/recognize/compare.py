"""Puts `lrrlab run recognize` beside the nearest neighbour, with a few known samples of each name.

    python compare.py LRRLAB INPUT [--each 4] [--draws 5] [FLAG...]

INPUT has a folder a name, of which `outlier` is left out; or is a .mat with `fea` and `gnd`, or `X` and `Y`. FLAGs go
to lrrlab. Accuracy is with all names known. The other figures are with a third of the names left out, as strangers.
The nearest neighbour is by correlation, of a matrix's values or of 32 x 32 grey pixels.
"""

import argparse
import csv
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.io import loadmat
from sklearn.metrics import roc_auc_score


def read(path: Path) -> tuple[list[Path], NDArray, NDArray]:
    """Returns the pictures' files, if there are any, a row of values for each sample, and the labels."""
    if path.is_dir():
        files = sorted(file for file in path.resolve().glob("*/*") if file.parent.name != "outlier")
        pixels = [np.asarray(Image.open(file).convert("L").resize((32, 32))).ravel() for file in files]
        return files, np.array(pixels, float), np.array([file.parent.name for file in files])
    mat = loadmat(path)
    values, labels = mat.get("fea", mat.get("X")).astype(float), mat.get("gnd", mat.get("Y"))
    labels = labels.toarray() if hasattr(labels, "toarray") else labels
    labels = labels.ravel() if 1 in labels.shape else labels.argmax(axis=int(labels.shape[1] < labels.shape[0]))
    return [], values if len(values) == len(labels) else values.T, labels.astype(str)


def main() -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("lrrlab")
    parser.add_argument("input", type=Path)
    parser.add_argument("--each", type=int, default=4)
    parser.add_argument("--draws", type=int, default=5)
    args, flags = parser.parse_known_args()
    files, values, labels = read(args.input)
    unit = values - values.mean(axis=1, keepdims=True)
    unit /= np.maximum(1e-12, np.linalg.norm(unit, axis=1, keepdims=True))

    def write(file: Path, rows: NDArray) -> Path:
        with file.open("w", newline="") as opened:
            headings = ["path"] if files else [f"x{j}" for j in range(values.shape[1])]
            cells = ([*([files[i]] if files else values[i]), labels[i]] for i in rows)
            csv.writer(opened).writerows([[*headings, "label"], *cells])
        return file

    def recognize(known: NDArray, new: NDArray) -> dict[str, NDArray]:
        with tempfile.TemporaryDirectory() as name:
            inputs = [write(Path(name, "new.csv"), new), "--known", write(Path(name, "known.csv"), known)]
            command = [args.lrrlab, "run", "recognize", *inputs, "--out", Path(name, "out"), *flags]
            subprocess.run(list(map(str, command)), check=True, capture_output=True)
            with Path(name, "out", "results.csv").open() as opened:
                return {column[0]: np.array(column[1:]) for column in zip(*csv.reader(opened), strict=True)}

    figures: dict[str, list[float]] = {}
    for draw in range(args.draws):
        random = np.random.default_rng(100 + draw)
        names = random.permutation(np.unique(labels))
        for kept in names, names[len(names) // 3 :]:
            known = np.concatenate([random.permutation(np.flatnonzero(labels == name))[: args.each] for name in kept])
            new = np.setdiff1d(np.arange(len(labels)), known)
            found, likeness, strange = recognize(known, new), unit[new] @ unit[known].T, ~np.isin(labels[new], kept)
            flagged, nearest = found["outlier"] == "true", labels[known][likeness.argmax(axis=1)]
            if strange.any():
                measured = {
                    "AUC": roc_auc_score(strange, found["score"].astype(float)),
                    "neighbour's AUC": roc_auc_score(strange, -likeness.max(axis=1)),
                    "strangers flagged": flagged[strange].mean(),
                    "members flagged": flagged[~strange].mean(),
                }
            else:
                measured = {
                    "accuracy": np.mean(found["predicted"] == labels[new]),
                    "neighbour's accuracy": np.mean(nearest == labels[new]),
                }
            for name, value in measured.items():
                figures.setdefault(name, []).append(value)
    print(args.input.name, *(f"{name} {np.mean(drawn):.3f}" for name, drawn in figures.items()), sep="; ")


if __name__ == "__main__":
    main()
