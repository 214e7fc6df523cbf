"""Compares audit with cleanlab on wrong labels, and with cleanvision and imagededup's perceptual hash on copies.

    python compare.py LRRLAB labels|copies

Needs LRRLAB_DATA, the weights of dino, cleanlab, cleanvision and imagededup, whose network is not used.
"""

import csv
import itertools
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

DATA = Path(os.environ["LRRLAB_DATA"])
Pairs = set[frozenset[str]]
draw = random.Random(7)


def read(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines()))


def lrrlab(out: Path, *arguments: str | Path) -> Path:
    subprocess.run([sys.argv[1], "run", *arguments, "--out", out], check=True, capture_output=True)
    return out


def labels(work: Path) -> None:
    from cleanlab.rank import get_label_quality_scores
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import average_precision_score
    from sklearn.model_selection import cross_val_predict

    for name, features in (("audit/labels/pictures", "dino"), ("groups/things", "dino"), ("groups/mnist", "hog")):
        embedded = np.load(lrrlab(work / "embedded", "embed", DATA / name, "--features", features) / "embeddings.npz")
        given, true = embedded["labels"], embedded["labels"].copy()
        if name.startswith("audit"):
            truth = {row["sample"]: row["true"] for row in read(DATA / "audit/labels/truth.csv")}
            true = np.array([truth[sample] for sample in embedded["names"]])
        else:
            for i in draw.sample(range(len(given)), len(given) // 10):
                given[i] = draw.choice(sorted(set(true) - {true[i]}))
        np.savez(work / "given.npz", X=embedded["X"], labels=given)
        rows = read(lrrlab(work / "audited", "audit", work / "given.npz") / "results.csv")
        classes, precisions = np.unique(given, return_inverse=True)[1], []
        for strength in (0.001, 0.01, 0.1, 1):
            classifier = LogisticRegression(C=strength, max_iter=1000)
            chances = cross_val_predict(classifier, embedded["X"], classes, method="predict_proba")
            precisions.append(average_precision_score(given != true, -get_label_quality_scores(classes, chances)))
        own = average_precision_score(given != true, [float(row["label_score"]) for row in rows])
        print(f"{name}: average precision {own:.3f}; cleanlab {precisions[-1]:.3f}, at best {max(precisions):.3f}")


def crop(picture: Image.Image) -> Image.Image:
    wide, high = (round(side * draw.uniform(0.6, 0.95)) for side in picture.size)
    left, top = draw.randint(0, picture.width - wide), draw.randint(0, picture.height - high)
    return picture.crop((left, top, left + wide, top + high))


def recolour(picture: Image.Image) -> Image.Image:
    hue, *rest = picture.convert("HSV").split()
    turn, brighter = draw.randrange(30, 220), ImageEnhance.Brightness(picture).enhance(draw.uniform(0.6, 1.4))
    shifted = Image.merge("HSV", (hue.point(lambda level: (level + turn) % 256), *rest)).convert("RGB")
    return draw.choice([picture.convert("L"), shifted, brighter])


CHANGES: dict[str, Callable[[Image.Image], Image.Image]] = {
    "exact": lambda picture: picture,
    "resized": lambda picture: ImageOps.scale(picture, draw.uniform(0.25, 0.8)),
    "recompressed": lambda picture: picture,
    "recoloured": recolour,
    "cropped": crop,
    "mirrored": ImageOps.mirror,
    "turned": lambda picture: picture.rotate(draw.choice([90, 180, 270]), expand=True),
    "tilted": lambda picture: picture.rotate(draw.choice([-1, 1]) * draw.uniform(3, 20), Image.Resampling.BICUBIC),
}


def found_by_each(folder: Path, work: Path, *options: str) -> dict[str, Pairs]:
    for needs_torch in ("imagededup.methods.cnn", "imagededup.utils.models"):
        sys.modules[needs_torch] = mock.MagicMock()
    from cleanvision import Imagelab
    from imagededup.methods import PHash

    own = read(lrrlab(work / "audited", "audit", folder, *options) / "pairs.csv")
    lab, kinds = Imagelab(data_path=str(folder), verbose=False), ("exact_duplicates", "near_duplicates")
    lab.find_issues({kind: {} for kind in kinds}, n_jobs=1, verbose=False)
    sets = [[os.path.relpath(path, folder) for path in same] for kind in kinds for same in lab.info[kind]["sets"]]
    hashed = PHash(verbose=False).find_duplicates(folder, recursive=True, num_enc_workers=1, num_dist_workers=1)
    return {
        "lrrlab": {frozenset((row["a"], row["b"])) for row in own},
        "cleanvision": {frozenset(pair) for same in sets for pair in itertools.combinations(same, 2)},
        "imagededup": {frozenset((a, b)) for a, others in hashed.items() for b in others},
    }


def copies(work: Path) -> None:
    truth = {frozenset(row.values()) for row in read(DATA / "audit/leaks/pairs.csv")}
    for tool, pairs in found_by_each(DATA / "audit/leaks/pictures", work, "--features", "dino").items():
        print(f"leaks, {tool}: F1 {2 * len(pairs & truth) / (len(pairs) + len(truth)):.3f}")
    for part in ("bottle", "screw"):
        print(part, {tool: len(pairs) for tool, pairs in found_by_each(DATA / "defects" / part / "good", work).items()})
    planted, photographs = work / "planted", sorted(DATA.glob("[bop]*/images/*.jpg"))
    planted.mkdir()
    for number, path in enumerate(photographs):
        picture = Image.open(path).convert("RGB")
        picture.save(planted / f"{number}-original.jpg", quality=90)
        for kind in list(CHANGES)[number % 2 :: 2]:
            quality = draw.randrange(15, 50) if kind == "recompressed" else 90
            CHANGES[kind](picture).save(planted / f"{number}-{kind}.jpg", quality=quality)
    for tool, pairs in found_by_each(planted, work).items():
        for kind in CHANGES:
            names = [path.name for path in planted.glob(f"*-{kind}.jpg")]
            hits = sum(frozenset((name, name.replace(kind, "original"))) in pairs for name in names)
            print(f"{kind}, {tool}: {hits} of {len(names)}")
        print(f"false pairs, {tool}:", sum(len({name.split("-")[0] for name in pair}) > 1 for pair in pairs))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"labels": labels, "copies": copies}[sys.argv[2]](Path(scratch))
