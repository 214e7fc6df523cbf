"""Puts `lrrlab run defects` beside the nearest-patch method and anomalib's PatchCore.

    python compare.py LRRLAB COUNT METHOD,... SET...

A SET is a folder with good/, test/good/ and test/bad/. A METHOD is plain, dino, nearest-plain, nearest-dino or
patchcore. It learns from COUNT good pictures, evenly spread, or from `all`. Up to 5 are drawn three times, and the
figures are means. For times, set LRRLAB_CACHE_SIZE=0 and OMP_NUM_THREADS=1.

The nearest-patch method is that of Damm et al. 2025 on lrrlab's features, without its masks: the mean of the top 1% of
the distances, with eight turns of each good screw. PatchCore has its defaults on ResNet-50. With glibc, set
MALLOC_MMAP_MAX_=0 and MALLOC_TRIM_THRESHOLD_=8000000000, or its coreset spends most of its time in page faults.
"""

import csv
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage
from sklearn.metrics import roc_auc_score

BATCH = 8
CHAINS = {"plain": "derivatives:relative=true", "dino": "dino"}


def listed(paths: list[Path], name: Path) -> Path:
    with name.open("w", newline="") as file:
        csv.writer(file).writerows([["path"], *([path.resolve()] for path in paths)])
    return name


def run(program: str, *arguments: str | Path) -> None:
    subprocess.run([program, "run", *arguments, "--threads", "1"], check=True, capture_output=True)


def run_lrrlab(program: str, chain: str, good: list[Path], test: list[Path], work: Path) -> np.ndarray:
    inputs = listed(test, work / "test.csv"), "--good", listed(good, work / "good.csv")
    run(program, "defects", *inputs, "--features", chain, "--out", work / "out")
    with (work / "out/results.csv").open(encoding="utf-8-sig") as file:
        return np.array([(float(row["score"]), row["outlier"] == "true") for row in csv.DictReader(file)]).T


def run_nearest(program: str, chain: str, good: list[Path], test: list[Path], work: Path) -> np.ndarray:
    if good[0].parents[1].name == "screw":
        pictures = [np.asarray(Image.open(path)) for path in good]
        good = [work / f"{k}.png" for k in range(8 * len(good))]
        for k, path in enumerate(good):
            Image.fromarray(ndimage.rotate(pictures[k // 8], 45 * k, reshape=False, mode="nearest")).save(path)
    script, ranged = Path(__file__).with_name("extract.lua"), chain + ("," if ":" in chain else ":") + "min=0,max=1"
    run(program, script, listed(good + test, work / "all.csv"), "--features", ranged, "--out", work / "out")
    patches = [np.load(work / f"out/{k + 1}.npy").T.astype("f4") for k in range(len(good + test))]
    if chain == "dino":
        patches = [own / np.linalg.norm(own, axis=1, keepdims=True) for own in patches]
    known = np.concatenate(patches[: len(good)])
    halves = (known**2).sum(1) / 2
    distances = ((own**2).sum(1) / 2 + (halves - own @ known.T).min(1) for own in patches[len(good) :])
    return np.array([np.sort(own)[-8:].mean() for own in distances])


def run_patchcore(good: list[Path], test: list[Path]) -> np.ndarray:
    import torch
    from anomalib.models import Patchcore
    from torchvision.transforms.v2.functional import pil_to_tensor

    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    peer = Patchcore(backbone="resnet50")

    def batch(paths: list[Path]) -> torch.Tensor:
        tensors = (pil_to_tensor(Image.open(path).convert("RGB")) / 255 for path in paths[:BATCH])
        return torch.stack([peer.pre_processor.transform(tensor) for tensor in tensors])

    peer.model.train()
    for first in range(0, len(good), BATCH):
        peer.model(batch(good[first:]))
    peer.model.subsample_embedding(peer.coreset_sampling_ratio)
    peer.model.eval()
    return np.concatenate([peer.model(batch(test[k:])).pred_score.flatten() for k in range(0, len(test), BATCH)])


def measure(program: str, method: str, good: list[Path], test: list[Path]) -> list[float]:
    bad, flags = np.array([path.parent.name == "bad" for path in test]), np.full(len(test), np.nan)
    start = sum(os.times()[:4])
    with tempfile.TemporaryDirectory() as work:
        if method == "patchcore":
            scores = run_patchcore(good, test)
        elif method in CHAINS:
            scores, flags = run_lrrlab(program, CHAINS[method], good, test, Path(work))
        else:
            scores = run_nearest(program, CHAINS[method.removeprefix("nearest-")], good, test, Path(work))
    return [roc_auc_score(bad, scores), flags[bad].mean(), flags[~bad].mean(), sum(os.times()[:4]) - start]


def main(program: str, count: str, methods: str, *sets: str) -> None:
    line = "{:28}{:8.3f}{:8.3f}{:14.3f}{:8.0f}"
    print(f"{'':28}{'AUC':>8}{'caught':>8}{'false alarms':>14}{'CPU s':>8}")
    for method in methods.split(","):
        rows = []
        for folder in map(Path, sets):
            good, test = sorted((folder / "good").iterdir()), sorted(folder.glob("test/*/*"))
            n = len(good) if count == "all" else min(int(count), len(good))
            step = len(good) // n
            draws = [good[k * step // 3 :: step][:n] for k in range(3 if n <= 5 else 1)]
            rows.append(np.mean([measure(program, method, draw, test) for draw in draws], 0))
            print(line.format(f"{method}: {folder.name}", *rows[-1]), flush=True)
        print(line.format(f"{method}: mean", *np.mean(rows, 0)))


if __name__ == "__main__":
    main(*sys.argv[1:])
